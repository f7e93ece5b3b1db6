-- The objects of a Tiled map that have a class.

local access = require "resource.access"
local core = require "resource.native"
local errors = require "resource.errors"
local iteration = require "resource.iteration"
local proxies = require "resource.proxies"
local tables = require "resource.tables"

local tiled = {}

-- The bits of a tile's id above this one flip and turn it.
local ID_LIMIT = 2 ^ 28

---@param list any
---@return any[]
local function items_of(list)
  return proxies.is_proxy(list) and tables.first_level(list) or {}
end

---@param record table An object or a tile.
---@return string?
local function class_of(record)
  local class = record.type ~= "" and record.type or record.class
  return type(class) == "string" and class ~= "" and class or nil
end

---@param name string
local function refuse_unfilled(name)
  local remedy = 'add a project file, or register its syntax as "tiled"'
  errors.raise("%s: it is read as plain JSON, without its tilesets and templates; %s", name, remedy)
end

---Finds the tile that an object shows, if its tileset says anything of it.
---@param file resource.File
---@return fun(gid: number): table?
local function tile_finder(file)
  local tilesets, tiles = items_of(file.root.tilesets), {}
  return function(gid)
    local id, found = gid % ID_LIMIT, nil
    for _, tileset in ipairs(tilesets) do
      local first = tileset.firstgid or 1
      found = first <= id and (not found or first > (found.firstgid or 1)) and tileset or found
    end
    if found and not tiles[found] then
      if found.source and not found.name then
        refuse_unfilled(file.name)
      end
      tiles[found] = {}
      for _, tile in ipairs(items_of(found.tiles)) do
        tiles[found][(found.firstgid or 1) + (tile.id or 0)] = tile
      end
    end
    local tile = found and tiles[found][id]
    return tile and tables.copy_proxy(tile)
  end
end

---@param property { type: string?, value: any }
---@return any
local function value_of(property)
  if property.type ~= "list" then
    return property.value
  end
  local list = {}
  tables.mark_array(list)
  for position, item in ipairs(property.value) do
    list[position] = value_of(item)
  end
  return list
end

---@param property { type: string?, value: any }
---@return string? kind `"file"` for a list of files too.
local function kind_of(property)
  local items = property.type == "list" and property.value or {}
  for _, item in ipairs(items) do
    if item.type ~= "file" then
      return "list"
    end
  end
  return items[1] and "file" or property.type
end

---@param list resource.Property[]
---@param name string
---@param kind string?
---@param value any
local function add_property(list, name, kind, value)
  if proxies.is_plain(value) and kind ~= "list" and (kind == "class" or value[1] == nil) then
    for _, member in ipairs(iteration.keys(value)) do
      add_property(list, name .. "." .. member, nil, value[member])
    end
  else
    list[#list + 1] = { name = name, value = value, is_path = kind == "file" }
  end
end

---Those of the tile, unless the object has one of the same name, and then the object's.
---@param object table
---@param tile table
---@return resource.Property[]
local function properties_of(object, tile)
  local list = {}
  for _, holder in ipairs({ tile, object }) do
    local all = holder.properties or {}
    for _, property in ipairs(all) do
      add_property(list, property.name, kind_of(property), value_of(property))
    end
    -- Before Tiled 1.2, JSON has them by name.
    for name, value in next, all[1] == nil and all or {} do
      add_property(list, name, (holder.propertytypes or {})[name], value)
    end
  end
  return list
end

---@param proxy resource.Proxy
---@param level table Its first level.
---@return resource.Placed[]? objects In the order of the file, if it is a map or a layer.
function tiled.objects(proxy, level)
  if not (proxies.is_proxy(level.layers) or level.type == "objectgroup") then
    return nil
  end
  local target, file = access.require(proxy)
  local found, tile_of = {}, tile_finder(file)

  ---@param object table
  ---@param layer table
  ---@param x number
  ---@param y number
  local function add_object(object, layer, x, y)
    if object.template and object.visible == nil then
      refuse_unfilled(file.name)
    end
    local tile = object.gid and tile_of(object.gid) or {}
    object.class, object.layer = class_of(object) or class_of(tile), layer.name
    object.x, object.y = (object.x or 0) + x, (object.y or 0) + y
    local name = (object.name or "") ~= "" and " " .. errors.show(object.name) or ""
    found[#found + 1] = object.class
      and {
        object = object,
        file = file.name,
        label = ("%s: object %s%s"):format(file.name, tostring(object.id), name),
        properties = properties_of(object, tile),
      }
  end

  ---@param layer resource.Proxy
  ---@param x number The offset of the groups around it.
  ---@param y number
  local function add_layer(layer, x, y)
    x, y = x + (layer.offsetx or 0), y + (layer.offsety or 0)
    for _, object in ipairs(layer.objects and tables.copy_proxy(layer.objects) or {}) do
      add_object(object, layer, x, y)
    end
    for _, inner in ipairs(items_of(layer.layers)) do
      add_layer(inner, x, y)
    end
  end

  local x, y, outer = 0, 0, core.parent_of(target)
  while outer do
    x, y, outer = x + (outer.offsetx or 0), y + (outer.offsety or 0), core.parent_of(outer)
  end
  add_layer(target, x, y)
  return found
end

return tiled
