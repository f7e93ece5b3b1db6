-- Finds overrides that give a value another type, as `"hp": "50"` does. They apply all the same.

local core = require "resource.native"
local errors = require "resource.errors"
local jobs = require "resource.patch.jobs"
local keys = require "resource.patch.keys"
local proxies = require "resource.proxies"
local tables = require "resource.tables"

local IS_SCALAR = jobs.IS_SCALAR

---@param old any
---@param changes any
---@return table? level The table that `changes` are merged into, if they are.
local function level_below(old, changes)
  if not proxies.is_plain(changes) or changes["$prefab"] ~= nil or changes[1] ~= nil then
    return nil
  elseif proxies.is_proxy(old) then
    local is_read, level = core.protect(tables.first_level, old)
    return is_read and level or nil
  end
  return proxies.is_plain(old) and old or nil
end

---Calls `report` with a message for each.
---@param job resource.Merge Its trail leads to `changes`.
---@param level table The base's.
---@param changes table
---@param report fun(message: string)
local function find(job, level, changes, report)
  local trail = job.trail
  for written, value in next, changes do
    local key = keys.existing(level, written)
    local old = level[key]
    local below = level_below(old, value)
    trail[#trail + 1] = key
    if below then
      find(job, below, value, report)
    elseif IS_SCALAR[type(old)] and IS_SCALAR[type(value)] and type(old) ~= type(value) then
      local message = '%s: the %s %s overrides the %s %s; if that is meant, use "$set"'
      local shown, old_shown = errors.show(value), errors.show(old)
      report(message:format(jobs.place(job), type(value), shown, type(old), old_shown))
    end
    trail[#trail] = nil
  end
end

return find
