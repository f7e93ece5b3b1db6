-- Goes once through the library's main jobs, for a Lua that has no busted.
-- It writes below ./smoke and needs nothing but the library.
local resource = require "resource"

local function raises(text, action)
  local passed, message = pcall(action)
  assert(not passed and message:find(text, 1, true), message)
end

local function save_items(price)
  local items = {}
  for id = 1, 50000 do
    items[id] = { id = id, name = "item number " .. id, stats = { price = price, weight = 0.5 } }
  end
  resource.save("smoke/items.res", items)
end

save_items(10)
resource.save("smoke/orc.json", { stats = { hp = 30 }, loot = resource.ref "items.res:7" })
resource.save("smoke/odd.lua", { [0.5] = "half", [true] = 1, big = 9007199254740993, one = 1.0 })
resource.install()
resource.mount "smoke"

-- Lazy reads
local items = resource.proxy "items.res"
assert(resource.status(items) == "unloaded")
assert(#items == 50000 and items[41234].name == "item number 41234")
assert(tostring(items[7].stats) == "items.res:7.stats")
raises("patch", function()
  items[1].id = 2
end)
raises("absent.json", function()
  return resource.proxy("absent.json").field
end)

-- Iteration and values
local keys, count = {}, 0
for key in pairs(items[1]) do
  keys[#keys + 1] = key
end
assert(table.concat(keys, " ") == "id name stats")
for id, item in ipairs(items) do
  assert(item.id == id)
  count = count + 1
end
assert(count == 50000)
local odd = resource.proxy "odd.lua"
assert(odd[0.5] == "half" and odd[true] == 1 and odd.big == 9007199254740993)
assert(math.type(odd.one) == "float" and math.type(odd[true]) == "integer")
assert(resource.decode(resource.encode(items[3], "json"), "json").stats.weight == 0.5)
assert(resource.blob("bytes"):string(2, 3) == "yt")

-- Prefabs and patches
local orc = resource.instantiate("orc.json", { stats = { hp = 50 } })
assert(orc.stats.hp == 50 and orc.loot == items[7])
raises("hpp", function()
  resource.patch(orc.stats, { hpp = 1 })
end)

-- Reload, eviction and a background load
save_items(20)
assert(resource.reload(items))
assert(orc.loot.stats.price == 20)
for _ = 1, 1000 do
  resource.update(1)
end
assert(resource.status(items) == "unloaded")
resource.request(items):wait()
assert(resource.status(items) == "loaded" and orc.loot.id == 7)

resource.close()
print("ok: the smoke test passes on " .. _VERSION)
