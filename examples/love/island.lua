-- One island of the world: a Tiled map, and its entities while the hero is near.

local resource = require "resource"

local Island = {}
Island.__index = Island

---`place` is an entry of the world file: `map`, and its rectangle in pixels.
function Island.new(place)
  return setmetatable({ place = place, taken = {} }, Island)
end

---The tile of a layer at a position in the world, and which of its corners that is near: 0 to 3.
function Island:tile_at(name, x, y)
  local map = self.place.map
  for _, layer in ipairs(map.layers) do
    if layer.name == name then
      local column, right = math.modf((x - self.place.x - (layer.offsetx or 0)) / map.tilewidth)
      local row, down = math.modf((y - self.place.y - (layer.offsety or 0)) / map.tileheight)
      if math.min(column + right, row + down) >= 0 and column < layer.width then
        local corner = (right < 0.5 and 0 or 1) + (down < 0.5 and 0 or 2)
        return layer.data[row * layer.width + column + 1] or 0, corner
      end
    end
  end
  return 0, 0
end

---What can be walked on at a position: `"bridge"`, `"land"` or nothing.
function Island:ground_at(x, y)
  if self:tile_at("bridges", x, y) > 0 then
    return "bridge"
  end
  -- A land tile's number has a bit for each corner that it covers.
  local tile, corner = self:tile_at("land", x, y)
  return tile > 0 and math.floor((tile - 1) / 2 ^ corner) % 2 == 1 and "land" or nil
end

---How far east or west of the island `x` is.
function Island:distance_to(x)
  return math.max(self.place.x - x, x - self.place.x - self.place.width, 0)
end

function Island:title()
  for _, property in ipairs(self.place.map.properties or {}) do
    if property.name == "title" then
      return property.value
    end
  end
  return ""
end

function Island:populate()
  local place, entities = self.place, {}
  local scene = resource.scene(place.map, {
    place = function(object)
      local position = { x = place.x + object.x, y = place.y + object.y }
      return { ["$set"] = { id = object.id, position = position } }
    end,
  })
  for _, entity in ipairs(resource.spawn(scene).children) do
    if not self.taken[entity.id] then
      entities[#entities + 1] = entity
    end
  end
  self.entities = entities
end

---Starts to load the map and its tilesets, ahead of their first read.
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
