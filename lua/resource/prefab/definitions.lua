-- Reads a table that has `$prefab`: which prefab it names, and what it overrides.

local access = require "resource.life.access"
local compat = require "resource.compat"
local copying = require "resource.prefab.copying"
local core = require "resource.native"
local errors = require "resource.errors"
local files = require "resource.files"
local jobs = require "resource.patch.jobs"
local merge = require "resource.patch.merge"
local metatables = require "resource.proxy.metatables"
local nodes = require "resource.proxy.nodes"
local values = require "resource.values"

compat.interpret_next()

local definitions = {}

local KEY = "$prefab"
definitions.KEY = KEY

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

---The instance whose overrides `proxy` is a part of, unless it is a whole value among them.
---@param proxy resource.Proxy
---@return resource.Proxy?
local function overridden_by(proxy)
  local parent, key = core.parent_of(proxy)
  if not parent or key == "$set" then
    return nil
  end
  local holder, file, at = access.require(parent[nodes.PROXY])
  if type(key) == "number" and file.source:step(at, 1) then
    return nil
  end
  return file.source:step(at, KEY) and holder or overridden_by(holder)
end

---A copy of a prefab as it is written.
---@param proxy resource.Proxy Its path leads through no reference.
---@return resource.Merge job Its trail leads to the prefab.
---@return table written
function definitions.read(proxy)
  local job, written = jobs.at(proxy), copying.copy(proxy)
  copying.expect_copied(written)
  local owner = written[KEY] == nil and overridden_by(proxy)
  if owner then
    local message = "%s: this is no prefab, but some of the overrides of %s"
    errors.raise(message, nodes.path_of(proxy), nodes.path_of(owner))
  end
  local is_raw = job.trail[1] == nil and next(written) == "bytes" and next(written, "bytes") == nil
  if is_raw and core.is_blob(written.bytes) then
    errors.raise("%s: raw bytes are no prefab; register its type with a syntax", job.file)
  end
  return job, written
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
    errors.raise("%s: bad $prefab: %s", jobs.place(job), errors.without_blame(base))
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
