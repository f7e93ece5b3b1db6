-- The newest object for each key, held weakly, and what the game has set on it. The settings
-- outlive the object, so that the next one looks the same.

local assets = require "resource.love.assets"

---@class resource.LoveShelf
---@field properties string[] Such as `"Filter"`, for `getFilter` and `setFilter`.
---@field objects table<string, any>
---@field settings table<string, any[][]>
local Shelf = {}
Shelf.__index = Shelf

---@param properties string[]
---@return resource.LoveShelf
function Shelf.new(properties)
  local objects = setmetatable({}, { __mode = "v" })
  return setmetatable({ properties = properties, objects = objects, settings = {} }, Shelf)
end

---Notes the settings of the object for `key`, and returns it, if it is alive.
---@param key string
---@return any
function Shelf:visit(key)
  local object, settings = self.objects[key], {}
  if not assets.is_alive(object) then
    return nil
  end
  for position, property in ipairs(self.properties) do
    settings[position] = { object["get" .. property](object) }
  end
  self.settings[key] = settings
  return object
end

---Gives `object` the settings of the last one for `key`, and its place.
---@generic T
---@param key string
---@param object T
---@return T
function Shelf:put(key, object)
  self:visit(key)
  for position, values in ipairs(self.settings[key] or {}) do
    -- A mipmap filter is refused by an image that has no mipmaps.
    pcall(object["set" .. self.properties[position]], object, unpack(values))
  end
  self.objects[key] = object
  return object
end

return Shelf
