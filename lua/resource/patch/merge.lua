-- The rules by which changes go into a tree, for `patch` and for a prefab's overrides alike.

local core = require "resource.native"
local drafts = require "resource.patch.drafts"
local entities = require "resource.entities"
local errors = require "resource.errors"
local jobs = require "resource.patch.jobs"
local keys = require "resource.patch.keys"
local live_edits = require "resource.patch.live_edits"
local operators = require "resource.patch.operators"
local proxies = require "resource.proxies"
local storing = require "resource.patch.storing"
local tables = require "resource.tables"

local is_proxy, is_shared, null = proxies.is_proxy, storing.is_shared, core.null
local IS_SCALAR = jobs.IS_SCALAR

local merge = {}

---Why `value` cannot be the change for `old`, if it cannot.
---@param job resource.Merge
---@param old any
---@param value any
---@return string?
local function mismatch(job, old, value)
  local is_data = storing.is_data(value)
  if rawequal(old, null) then
    local is_merged = is_data and operators.any_in(value) and not storing.is_child(job, value)
    return is_merged and 'null has no keys for "$set" or "$remove" to change' or nil
  elseif proxies.is_plain(old) or is_shared(old) or entities[old] then
    local message = '%s cannot replace a table; "$set" can'
    if type(value) == "string" and is_proxy(old) and not core.parent_of(old) then
      message = "%s cannot replace a reference; use "
        .. (job.file and '{ "$ref": ... }' or "a proxy")
    end
    return IS_SCALAR[type(value)] and message:format(errors.show(value)) or nil
  elseif is_data or is_shared(value) then
    local handle = core.is_blob(old) and "a blob" or "a handle, or reach into it"
    local what = IS_SCALAR[type(old)] and errors.show(old) or handle
    return ('a table cannot replace %s; "$set" can replace it'):format(what)
  end
  return nil
end

---@param job resource.Merge
---@param level table
---@param written any The key as `changes` has it.
---@param changes table
local function change(job, level, written, changes)
  local key, value = keys.meant(job, level, written), changes[written]
  local old = level[key]
  if rawequal(old, nil) then
    jobs.refuse_absent(job, level, key)
  end
  local cause = mismatch(job, old, value)
  if cause then
    jobs.refuse(job, key, cause)
  elseif storing.is_data(value) and not (rawequal(old, null) or storing.is_child(job, value)) then
    local trail = job.trail
    trail[#trail + 1] = key
    level[key] = merge.into(job, old --[[@as table]], value)
    trail[#trail] = nil
  else
    storing.put(job, level, key, changes, written)
  end
end

---The table to write the changes for `tree` to, and the one that stands for `tree` afterwards.
---@param job resource.Merge
---@param tree table|resource.Proxy
---@return table level, table result
local function open(job, tree)
  local level
  if is_shared(tree) then
    level = tables.first_level(tree)
    if live_edits.is_on and job.drafts then
      live_edits.track_copy(level, tree, job.is_owned)
    end
  elseif
    job.drafts and not (job.is_below_shared and proxies.is_plain(tree) and not entities[tree])
  then
    return drafts.open(job.drafts, tree), tree
  else
    level = tables.shallow_copy(tree)
    entities[level] = entities[tree]
  end
  if job.on_copy then
    job.on_copy(level)
  end
  return level, level
end

---Merges `changes` into `tree`, and returns what stands for `tree` afterwards.
---@param job resource.Merge
---@param tree table|resource.Proxy
---@param changes table
---@return table
function merge.into(job, tree, changes)
  local depth, base = #job.trail, job.base
  if depth > jobs.MAX_DEPTH then
    local message = "%s: the changes are cyclic, or nest deeper than the limit of %d"
    errors.raise(message, job.file or job.caller, jobs.MAX_DEPTH)
  elseif not base and is_shared(tree) then
    job.base, job.base_depth = tree, depth
  end
  local level, result = open(job, tree)
  local was_below_shared = job.is_below_shared
  job.is_below_shared = was_below_shared or is_shared(tree)
  local may_replace = job.file and not (entities[tree] and next(changes) == nil)
  if may_replace and keys.is_list(changes) and keys.is_list(drafts.complete(level)) then
    if level[1] ~= nil and changes[1] == nil then
      tables.mark_array(result)
    end
    for position = 1, math.max(#level, #changes) do
      storing.put(job, level, position, changes, position)
    end
  else
    for written in next, changes do
      if not operators.is_one(written) then
        jobs.take_step(change, job, level, written, changes)
      end
    end
    if operators.any_in(changes) then
      jobs.take_step(operators.apply, job, level, changes)
    end
  end
  if live_edits.is_on and job.drafts then
    job.changed = job.changed or {}
    job.changed[result] = changes
  end
  job.base, job.is_below_shared = base, was_below_shared
  return result
end

---Makes the writes that a job has held back.
---@param job resource.Merge
function merge.commit(job)
  drafts.commit(job.drafts)
  for level, changes in next, job.changed or {} do
    live_edits.note_overrides(level, changes)
  end
end

return merge
