-- An entity as the data that would rebuild it: a tree of the same kind as the resolver's.

local components = require "resource.prefab.components"
local deep_copy = require "resource.proxy.deep_copy"
local definitions = require "resource.prefab.definitions"
local entities = require "resource.prefab.entities"
local errors = require "resource.errors"
local merge = require "resource.patch.merge"
local values = require "resource.values"

---The entity's first level, with data in place of what the hooks made.
---@param entity table
---@return table
local function unbuilt(entity)
  local level = values.shallow_copy(entity)
  for _, built in ipairs(components.built(entity)) do
    local key, save = built.component.key, built.component.save
    if level[key] ~= nil and save then
      level[key] = save(level[key])
      if level[key] == nil then
        level[key] = built.data
      end
    elseif rawequal(level[key], built.value) then
      level[key] = built.data
    end
  end
  return level
end

---@param proxy resource.Proxy
---@return table|resource.Proxy
local function copy_proxy(proxy)
  local copy = values.copy_proxy(proxy)
  -- Written out, a `$prefab` that was only data would become a child.
  return definitions.any_in(copy) and proxy or copy
end

---@param root table An entity.
---@return table
return function(root)
  local is_open, count = {}, 0

  ---@param entity table
  ---@param above any[] The keys that lead to it.
  ---@return table
  local function take(entity, above)
    local place = merge.place({ caller = "to_prefab", trail = above })
    if is_open[entity] then
      errors.raise("%s: the entity is cyclic: it contains itself", place)
    elseif #above >= merge.MAX_DEPTH then
      errors.raise("to_prefab: entities nest deeper than the limit of %d", merge.MAX_DEPTH)
    end
    is_open[entity], count = true, count + 1
    definitions.limit_entities("to_prefab", count)
    local tree = deep_copy(unbuilt(entity), place, copy_proxy, function(inner, below, depth)
      return entities[inner] and take(inner, merge.join(above, below, depth))
    end)
    is_open[entity] = nil
    entities[tree] = entities[entity] ~= true and entities[entity] or nil
    return tree
  end

  return take(root, {})
end
