-- Usage: make_items.lua EDITION
-- Replaces the example's items with a binary file that is large enough to be mapped.
local resource = require "resource"

local items = {}
for id = 1, 50000 do
  items[id] = { name = ("item %d of the %s edition"):format(id, arg[1]), price = id * 3 }
end
resource.save("items.res", items)
assert(os.rename("items.res", "assets/items.json"))
