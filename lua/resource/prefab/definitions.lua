-- Reads a table that has `$prefab`: which prefab it names, and what it overrides.

local access = require "resource.access"
local copying = require "resource.prefab.copying"
local core = require "resource.native"
local errors = require "resource.errors"
local files = require "resource.files"
local jobs = require "resource.patch.jobs"
local merge = require "resource.patch.merge"
local proxies = require "resource.proxies"
local tables = require "resource.tables"
local versions = require "resource.versions"

local definitions = {}

local KEY = "$prefab"
definitions.KEY = KEY

---Whether any table in `tree` has `$prefab`. References are not followed.
---@param tree table A copy, in which no table occurs twice.
---@return boolean
function definitions.any_in(tree)
  if tree[KEY] ~= nil then
    return true
  end
  for _, value in next, tree do
    if proxies.is_plain(value) and definitions.any_in(value) then
      return true
    end
  end
  return false
end

---@param proxy resource.Proxy
---@param key any
---@return boolean
local function has_key(proxy, key)
  return select(2, core.peek(core.child(proxy, key))) ~= "absent"
end

---The instance whose overrides `proxy` is a part of, unless it is a whole value among them.
---@param proxy resource.Proxy
---@return resource.Proxy?
local function overridden_by(proxy)
  local holder, key = core.parent_of(proxy)
  if not holder or key == "$set" or type(key) == "number" and has_key(holder, 1) then
    return nil
  end
  return has_key(holder, KEY) and holder or overridden_by(holder)
end

---@param proxy resource.Proxy
---@return table
local function read(proxy)
  local written = copying.copy(proxy)
  copying.expect_copied(written)
  local owner = written[KEY] == nil and overridden_by(proxy)
  if owner then
    local message = "%s: this is no prefab, but some of the overrides of %s"
    errors.raise(message, proxies.path(proxy), proxies.path(owner))
  end
  local is_raw = next(written) == "bytes" and next(written, "bytes") == nil
  if is_raw and core.is_blob(written.bytes) and not core.parent_of(proxy) then
    errors.raise("%s: raw bytes are no prefab; register its type with a syntax", tostring(proxy))
  end
  return written
end

---A prefab as it is written. It is the same table until its file changes, so none may change it.
---@param proxy resource.Proxy Its path leads through no reference.
---@return resource.Merge job Its trail leads to the prefab.
---@return table written
function definitions.read(proxy)
  local _, file = access.require(proxy)
  local known = versions.cache(file.version or {}, "written")
  known[proxy] = known[proxy] or read(proxy)
  return jobs.at(proxy), known[proxy]
end

---@param manager resource.Manager
---@param named any
---@param relative_to string?
---@return resource.Proxy
local function load_base(manager, named, relative_to)
  if type(named) ~= "string" and not proxies.is_proxy(named) then
    errors.raise("expected a path, not %s", errors.show(named))
  end
  local proxy = files.proxy(manager, KEY, named, relative_to)
  return (access.require(select(2, files.of(manager, KEY, proxy))))
end

---Loads the prefab that a definition names.
---@param manager resource.Manager
---@param job resource.Merge Its trail leads to the definition.
---@param definition table
---@return resource.Proxy
function definitions.base_of(manager, job, definition)
  local is_loaded, base = core.protect(load_base, manager, definition[KEY], job.file)
  if not is_loaded then
    definitions.refuse(job, errors.without_blame(base))
  end
  return base
end

---Merges a definition's other keys into `tree`, which is that of its `base`.
---@param job resource.Merge
---@param base resource.Proxy
---@param tree table
---@param definition table
---@return table
function definitions.override(job, base, tree, definition)
  local changes, outer, outer_depth = tables.shallow_copy(definition), job.base, job.base_depth
  changes[KEY], job.base, job.base_depth = nil, base, #job.trail
  tree = merge.into(job, tree, changes)
  job.base, job.base_depth = outer, outer_depth
  return tree
end

---The `make_child` of a job.
---@param manager resource.Manager
---@param tree_of fun(base: resource.Proxy, definition: table): table
---@return fun(job: resource.Merge, definition: table): table
function definitions.child_maker(manager, tree_of)
  return function(job, definition)
    local base = definitions.base_of(manager, job, definition)
    return definitions.override(job, base, tree_of(base, definition), definition)
  end
end

---@param job resource.Merge Its trail leads to a definition.
---@param cause string Why that has no base.
function definitions.refuse(job, cause)
  errors.raise("%s: bad $prefab: %s", jobs.place(job), cause)
end

return definitions
