-- Reads a table that has `$prefab`: which prefab it names, and what it overrides.

local access = require "resource.life.access"
local core = require "resource.native"
local errors = require "resource.errors"
local files = require "resource.files"
local merge = require "resource.patch.merge"
local metatables = require "resource.proxy.metatables"
local values = require "resource.values"

local definitions = {}

local KEY = "$prefab"
definitions.KEY = KEY

---Entities that one prefab, or one call of `instantiate`, may make.
local MAX_ENTITIES = 200000

---@param place string
---@param count number
function definitions.limit_entities(place, count)
  if count > MAX_ENTITIES then
    errors.raise("%s: the prefab expands beyond the limit of %d entities", place, MAX_ENTITIES)
  end
end

---Whether any table in `tree` has `$prefab`. References are not followed.
---@param tree table A fresh copy, in which no table occurs twice.
---@return boolean
function definitions.any_in(tree)
  if tree[KEY] ~= nil then
    return true
  end
  for _, value in next, tree do
    if metatables.is_plain(value) and definitions.any_in(value) then
      return true
    end
  end
  return false
end

---@param manager resource.Manager
---@param named any
---@param relative_to string?
---@return resource.Proxy
local function load_base(manager, named, relative_to)
  if type(named) ~= "string" and not metatables.is_proxy(named) then
    errors.raise("expected a path, not %s", errors.show(named))
  end
  local proxy = files.proxy(manager, KEY, named, relative_to)
  return (access.require(select(2, files.of(manager, KEY, proxy))))
end

---The prefab that `definition` names, loaded.
---@param manager resource.Manager
---@param job resource.Merge Its trail leads to `definition`.
---@param definition table
---@return resource.Proxy
function definitions.base_of(manager, job, definition)
  local is_loaded, base = core.protect(load_base, manager, definition[KEY], job.file)
  if not is_loaded then
    errors.raise("%s: bad $prefab: %s", merge.place(job), errors.without_blame(base))
  end
  return base
end

---Merges the other keys of `definition` into `tree`, which was made from `base`.
---@param job resource.Merge Its trail leads to `definition`.
---@param definition table
---@param base resource.Proxy
---@param tree table
---@return table
function definitions.override(job, definition, base, tree)
  local changes, outer, outer_depth = values.shallow_copy(definition), job.base, job.base_depth
  changes[KEY] = nil
  job.base, job.base_depth = base, #job.trail
  tree = merge.into(job, tree, changes)
  job.base, job.base_depth = outer, outer_depth
  return tree
end

return definitions
