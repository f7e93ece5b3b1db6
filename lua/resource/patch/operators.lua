-- `$set` and `$remove`, the only changes that add keys or take them away.

local drafts = require "resource.patch.drafts"
local errors = require "resource.errors"
local jobs = require "resource.patch.jobs"
local keys = require "resource.patch.keys"
local references = require "resource.references"
local storing = require "resource.patch.storing"
local tables = require "resource.tables"

local operators = {}

local SET, REMOVE = "$set", "$remove"
local NONE = {}

---@param key any
---@return boolean
function operators.is_one(key)
  return key == SET or key == REMOVE
end

---@param changes table
---@return boolean
function operators.any_in(changes)
  return changes[SET] ~= nil or changes[REMOVE] ~= nil
end

---What `changes` has for `$set` or `$remove`, as a runtime table.
---@param job resource.Merge
---@param changes table
---@param name string
---@return table
local function operand(job, changes, name)
  local given = changes[name]
  if given == nil then
    return NONE
  end
  given = storing.is_shared(given) and tables.first_level(given) or given
  if not (storing.is_data(given) and (name == SET or keys.is_list(given))) then
    local expected = name == SET and "a table of keys and values" or "a list of keys"
    local found = type(given) == "table" and "" or ", not " .. errors.show(given)
    jobs.refuse(job, nil, ('"%s" must be %s%s'):format(name, expected, found))
  end
  return given
end

---@param level table
---@param is_removed table<any, true>
local function remove_all(level, is_removed)
  local length, kept = keys.sequence(level) or 0, 0
  for key in next, is_removed do
    level[key] = nil
  end
  for position = 1, length do
    local value = level[position]
    if not rawequal(value, nil) then
      kept = kept + 1
      level[position] = nil
      level[kept] = value
    end
  end
  if kept < length then
    references.renumbered(level)
  end
end

---Applies `$set`, then `$remove`. Positions in either are those from before any gap is closed.
---@param job resource.Merge
---@param level table
---@param changes table
function operators.apply(job, level, changes)
  local added, removed = operand(job, changes, SET), operand(job, changes, REMOVE)
  local is_taken, is_removed = {}, {}
  for written in next, changes do
    if not operators.is_one(written) then
      is_taken[keys.meant(job, level, written)] = true
    end
  end
  local function take(key)
    if is_taken[key] then
      jobs.refuse(job, key, "it is changed twice; set it, remove it or patch it, but only once")
    end
    is_taken[key] = true
  end
  for position = 1, #removed do
    local key = keys.meant(job, level, removed[position])
    if rawequal(level[key], nil) then
      jobs.take_step(jobs.refuse_absent, job, level, key, true)
    end
    take(key)
    is_removed[key] = true
  end
  local takes_decimals = keys.takes_decimals(job)
  local is_numbered = takes_decimals and keys.are_numbered(drafts.complete(level), added)
  local spellings = {}
  for written in next, added do
    local key = takes_decimals and keys.added(level, written, is_numbered) or written
    take(key)
    spellings[key] = written
  end
  for key, written in next, spellings do
    storing.put(job, level, key, added, written)
  end
  if removed[1] ~= nil then
    remove_all(drafts.complete(level), is_removed)
  end
end

return operators
