-- One island of the world: a tile map, and entities while the hero is near.
--
-- In a map's rows a space is sea, `=` a bridge, `:` a path and `.` ground. Any other character is
-- ground with the prefab that the map's legend gives for it.

local resource = require "resource"

local Island = {}
Island.__index = Island

function Island.new(place, size)
  return setmetatable({ place = place, size = size, taken = {} }, Island)
end

---The character of the tile at a position in the world.
function Island:tile_at(x, y)
  local row = self.place.map.rows[math.floor(y - self.place.y) + 1] or ""
  local column = math.floor(x - self.place.x) + 1
  return column >= 1 and column <= #row and row:sub(column, column) or " "
end

---How far east or west of the island `x` is, in tiles.
function Island:distance_to(x)
  return math.max(self.place.x - x, x - self.place.x - self.size.width, 0)
end

function Island:populate()
  local place, entities = self.place, {}
  for row, characters in ipairs(place.map.rows) do
    for column, character in characters:gmatch("()(.)") do
      local prefab, home = place.map.legend[character], row .. "," .. column
      if prefab and not self.taken[home] then
        local entity = resource.instantiate(prefab)
        entity.x, entity.y, entity.home = place.x + column - 0.5, place.y + row - 0.3, home
        entities[#entities + 1] = entity
      end
    end
  end
  self.entities = entities
end

---Starts to load the island's files, ahead of their first read.
function Island:wake()
  self.job = self.job
    or resource.request(self.place.map, {
      on_done = function()
        self:populate()
      end,
    })
end

---Forgets the entities. With nothing left to read them, the island's files are free to be evicted.
function Island:sleep()
  if self.job then
    self.job:cancel()
  end
  self.job, self.entities = nil, nil
end

return Island
