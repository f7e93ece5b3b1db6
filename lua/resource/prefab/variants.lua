-- Writes an entity as a variant: the overrides that turn its prefab into it.

local access = require "resource.access"
local copying = require "resource.prefab.copying"
local core = require "resource.native"
local definitions = require "resource.prefab.definitions"
local entities = require "resource.entities"
local errors = require "resource.errors"
local files = require "resource.files"
local iteration = require "resource.iteration"
local jobs = require "resource.patch.jobs"
local keys = require "resource.patch.keys"
local proxies = require "resource.proxies"
local resolver = require "resource.prefab.resolver"
local snapshot_of = require "resource.prefab.snapshots"
local spelling = require "resource.prefab.spelling"
local tables = require "resource.tables"

local is_plain, is_proxy, PREFAB = proxies.is_plain, proxies.is_proxy, definitions.KEY

local variants = {}

---@class resource.Writer
---@field resolver resource.Resolver
---@field caller string
---@field trail any[] The keys that lead to the value at hand.
---@field target? resource.Proxy What the result will replace.
---@field is_lost table<resource.Resolved, boolean> Whether a prefab needs what will be replaced.
---@field whole? table The snapshot, if it is written out with no base.

local write, difference

---The keys that lead from `outer` to `inner`, if any do.
---@param outer resource.Proxy
---@param inner resource.Proxy
---@return any[]?
local function keys_between(outer, inner)
  local between = {}
  while not rawequal(inner, outer) do
    local parent, key = core.parent_of(inner)
    if not parent then
      return nil
    end
    table.insert(between, 1, key)
    inner = parent
  end
  return between
end

---@param writer resource.Writer
---@param resolved resource.Resolved
---@return boolean
local function is_lost(writer, resolved)
  local target, known = writer.target, writer.is_lost
  if target and known[resolved] == nil then
    local overlap = keys_between(target, resolved.proxy) or keys_between(resolved.proxy, target)
    local found = overlap ~= nil
    for _, used in ipairs(resolved.uses) do
      found = found or is_lost(writer, used)
    end
    known[resolved] = found
  end
  return known[resolved] == true
end

---The nearest of an entity's bases that will still be there once the result is saved.
---@param writer resource.Writer
---@param tree table
---@return resource.Resolved?
local function base_for(writer, tree)
  local path = entities[tree]
  if not path then
    return nil
  end
  local proxy = access.require(files.proxy(writer.resolver.manager, "to_prefab", path))
  ---@type resource.Resolved?
  local base = resolver.resolve(writer.resolver, proxy)
  while base and is_lost(writer, base) do
    base = base.base
  end
  return base
end

---Whether a reference leads to a subtree that saving the result will take away.
---@param writer resource.Writer
---@param proxy resource.Proxy
---@return boolean
local function would_dangle(writer, proxy)
  local between = writer.target and keys_between(writer.target, proxy)
  if not between or between[1] == nil then
    return false
  end
  ---@type any
  local tree = writer.whole
  for _, key in ipairs(between) do
    tree = is_plain(tree) and tree[key] or nil
    if entities[tree] then
      return true
    end
  end
  return not (is_plain(tree) or is_proxy(tree))
end

---Calls `work` with `key` on the trail.
---@param writer resource.Writer
---@param key any
---@param work function
---@param new any
---@param old any
---@return any, any
local function below(writer, key, work, new, old)
  local trail = writer.trail
  if #trail >= jobs.MAX_DEPTH then
    errors.raise("to_prefab: tables nest deeper than the limit of %d", jobs.MAX_DEPTH)
  end
  trail[#trail + 1] = key
  local first, second = work(writer, new, old)
  trail[#trail] = nil
  return first, second
end

---@param writer resource.Writer
local function refuse_marker(writer)
  local cause = 'data with the key "$prefab" would be read back as a child; instantiate it first'
  errors.raise("%s: %s", jobs.place(writer --[[@as resource.Merge]]), cause)
end

---The overrides that turn the table `old` into `new`, unless none can.
---@param writer resource.Writer
---@param new table
---@param old table
---@return table?
local function overrides(writer, new, old)
  if spelling.would_shift(old, new) then
    return nil
  end
  local changes, replaced, removed = {}, {}, {}
  for key, value in next, new do
    local how, written = below(writer, key, difference, value, old[key])
    if how and key == PREFAB then
      refuse_marker(writer)
    elseif how == "set" or how and (key == "$set" or key == "$remove") then
      tables.put(replaced, key, how == "set" and written or below(writer, key, write, value))
    elseif how then
      tables.put(changes, spelling.existing(old, key), written)
    end
  end
  for _, key in ipairs(iteration.keys(old)) do
    if rawequal(new[key], nil) then
      removed[#removed + 1] = spelling.existing(old, key)
    end
  end
  local set = spelling.set(old, replaced)
  if not set then
    return nil
  end
  changes["$set"] = next(set) ~= nil and set or nil
  changes["$remove"] = removed[1] ~= nil and removed or nil
  return changes
end

---@param writer resource.Writer
---@param value any
---@return any
function write(writer, value)
  copying.expect_copied(value)
  if is_proxy(value) and would_dangle(writer, value) then
    value = tables.copy_proxy(value)
  elseif not is_plain(value) then
    return value
  end
  local base = base_for(writer, value)
  local written = base and overrides(writer, value, base.tree)
  if base and written then
    written[PREFAB] = proxies.path(base.proxy)
    return written
  elseif value[PREFAB] ~= nil then
    refuse_marker(writer)
  elseif writer.trail[1] == nil then
    writer.whole = value
  end
  written = {}
  for key, own in next, value do
    tables.put(written, key, (below(writer, key, write, own)))
  end
  return written
end

---The table of the base that overrides for the table `new` may reach into, if there is one.
---@param new table
---@param old any
---@return table?
local function counterpart(new, old)
  if is_proxy(old) and not entities[new] then
    local is_read, level = core.protect(tables.first_level, old)
    old = is_read and level
  end
  if not is_plain(old) or entities[new] ~= entities[old] then
    return nil
  end
  -- Positions in a list that has grown or shrunk would mean something else once its base changes.
  local is_resized = not entities[new] and keys.is_list(old) and keys.is_list(new) and #old ~= #new
  return not is_resized and old or nil
end

---@param writer resource.Writer
---@param new any
---@param old any
---@return ("set"|"change")? how Nothing if they are the same.
---@return any written
function difference(writer, new, old)
  if core.same(new, old) then
    return nil
  end
  local level = is_plain(new) and counterpart(new, old)
  local changes = level and overrides(writer, new, level)
  if changes then
    return next(changes) ~= nil and "change" or nil, changes
  end
  local written, was_table = write(writer, new), is_plain(old) or is_proxy(old)
  local is_change
  if is_plain(written) then
    is_change = was_table and written[PREFAB] ~= nil
  elseif is_proxy(written) then
    is_change = was_table
  else
    is_change = not rawequal(old, nil) and not (was_table and jobs.IS_SCALAR[type(written)])
  end
  return is_change and "change" or "set", written
end

---@param manager resource.Manager
---@param entity table
---@param target? resource.Proxy What the result will be saved as.
---@return table
function variants.of(manager, entity, target)
  local snapshot = snapshot_of(entity)
  local writer = {
    resolver = resolver.new(manager),
    caller = "to_prefab",
    trail = {},
    target = target,
    is_lost = {},
  }
  return write(writer, snapshot)
end

return variants
