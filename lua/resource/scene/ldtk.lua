-- The entities of an LDtk level.

local access = require "resource.access"
local core = require "resource.native"
local errors = require "resource.errors"
local proxies = require "resource.proxies"
local tables = require "resource.tables"

local is_proxy = proxies.is_proxy

local ldtk = {}

---The levels of a project, in all its worlds.
---@param project table Its first level.
---@return resource.Proxy[]
function ldtk.levels(project)
  local found = is_proxy(project.levels) and tables.first_level(project.levels) or {}
  for _, world in ipairs(is_proxy(project.worlds) and tables.first_level(project.worlds) or {}) do
    for _, level in ipairs(ldtk.levels(tables.first_level(world))) do
      found[#found + 1] = level
    end
  end
  return found
end

---@param value any A path, or a list of them.
---@return any
local function from_above(value)
  if not proxies.is_plain(value) then
    return type(value) == "string" and "../" .. value or value
  end
  for position, item in ipairs(value) do
    value[position] = from_above(item)
  end
  return value
end

---@param entity table
---@param is_outside boolean Paths start at the project, one folder above an outside level.
---@return resource.Property[]
local function properties_of(entity, is_outside)
  local list = {}
  for _, field in ipairs(entity.fieldInstances or {}) do
    local value = field.__value
    local is_path = field.__type == "FilePath" or field.__type == "Array<FilePath>"
    if value ~= nil and not rawequal(value, core.null) then
      value = is_path and is_outside and from_above(value) or value
      list[#list + 1] = { name = field.__identifier, value = value, is_path = is_path, dot = "_" }
    end
  end
  return list
end

---@param proxy resource.Proxy
---@param level table Its first level.
---@return resource.Placed[]? objects In the order of the file, if it is a level.
function ldtk.objects(proxy, level)
  if is_proxy(level.level) and level.externalRelPath then
    proxy, level = level.level, tables.first_level(level.level)
  elseif type(level.externalRelPath) == "string" then
    local remedy = 'add a project file, or register its syntax as "ldtk"'
    errors.raise("%s: it is read as plain JSON, without its levels; %s", tostring(proxy), remedy)
  end
  if not is_proxy(level.layerInstances) then
    return nil
  end
  local target, file = access.require(proxy)
  local found, is_outside = {}, core.parent_of(target) == nil
  for _, layer in ipairs(tables.first_level(level.layerInstances)) do
    for _, entity in
      ipairs(layer.entityInstances and tables.copy_proxy(layer.entityInstances) or {})
    do
      entity.id, entity.class, entity.layer = entity.iid, entity.__identifier, layer.__identifier
      entity.x = entity.px[1] + (layer.__pxTotalOffsetX or 0)
      entity.y = entity.px[2] + (layer.__pxTotalOffsetY or 0)
      -- The editor shows places sooner than ids.
      local label = "%s: level %s, entity %s at %s, %s"
      local name = errors.show(level.identifier)
      found[#found + 1] = {
        object = entity,
        file = file.name,
        label = label:format(file.name, name, core.printable(entity.id or "?"), entity.x, entity.y),
        properties = properties_of(entity, is_outside),
      }
    end
  end
  return found
end

return ldtk
