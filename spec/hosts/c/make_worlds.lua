-- Writes the files that lifecycle.lua reads.
local resource = require "resource"

for world = 1, 2 do
  local folder = "world" .. world
  for chunk = 1, 24 do
    local rows = {}
    for id = 1, 100 do
      rows[id] = { id = id, name = ("thing %d of chunk %d"):format(id, chunk) }
    end
    resource.save(("%s/chunks/%d.chunk.json"):format(folder, chunk), { world = world, rows = rows })
  end
  -- Large enough to be mapped.
  resource.save(folder .. "/big.res", { bytes = resource.blob(tostring(world):rep(1500000)) })
  local malformed = assert(io.open(folder .. "/malformed.json", "w"))
  malformed:write '{ "field": '
  malformed:close()
end
