-- An entity as the data that would rebuild it: a tree of the same kind as the resolver's.

local components = require "resource.prefab.components"
local copying = require "resource.prefab.copying"
local definitions = require "resource.prefab.definitions"
local entities = require "resource.entities"
local errors = require "resource.errors"
local expand = require "resource.expand"
local jobs = require "resource.patch.jobs"
local limits = require "resource.prefab.limits"
local tables = require "resource.tables"

---@param proxy resource.Proxy
---@return table|resource.Proxy
local function copy_proxy(proxy)
  local copy = copying.copy(proxy)
  -- Written out, a `$prefab` that was only data would become a child.
  return (copying.fault_of(copy) or not definitions.any_in(copy)) and copy or proxy
end

---@param root table An entity.
---@return table
return function(root)
  local is_open, count = {}, 0

  ---@param entity table
  ---@param above any[] The keys that lead to it.
  ---@return table
  local function take(entity, above)
    local place = jobs.place({ caller = "to_prefab", trail = above })
    if is_open[entity] then
      local advice = "keep a link to an owner in what an init returns, or outside the entity"
      errors.raise("%s: the entity is cyclic: it contains itself; %s", place, advice)
    elseif #above >= jobs.MAX_DEPTH then
      errors.raise("to_prefab: entities nest deeper than the limit of %d", jobs.MAX_DEPTH)
    end
    is_open[entity], count = true, count + 1
    limits.check_entities("to_prefab", count)
    local level = components.unbuilt(entity, place)
    local tree = tables.deep_copy(level, place, copy_proxy, function(inner, below, depth)
      return entities[inner] and take(inner, jobs.join(above, below, depth))
        or expand.target_of(inner)
    end)
    is_open[entity] = nil
    entities[tree] = entities[entity] ~= true and entities[entity] or nil
    return tree
  end

  return take(root, {})
end
