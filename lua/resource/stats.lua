-- `stats`: what is in memory, and why.

local File = require "resource.file"
local core = require "resource.native"
local eviction = require "resource.eviction"
local versions = require "resource.versions"

---@class resource.FileStats
---@field status resource.Status
---@field bytes number What the type's `size` said, or else the size of the file's data; or that
---of its objects that are still alive, if it is more.
---@field idle number Seconds since its last use, to within a sample period.
---@field pins integer
---@field dependents string[] The sorted names of the loaded files whose loaders read it.

---@class resource.Stats
---@field files table<string, resource.FileStats>
---@field loaded integer Files by status.
---@field loading integer
---@field failed integer
---@field ready integer Loads that the pool has finished, and that wait for `update`.
---@field bytes number Of all files.
---@field over_budget boolean
---@field loads integer Loads and reloads so far.
---@field evictions integer So far.

---@param file resource.File
---@return resource.FileStats
local function stats_of(file)
  local names, loans = {}, file.manager.usages.loans
  for _, dependent in ipairs(core.list_keys(file.dependents)) do
    if dependent.data then
      names[dependent.subject or dependent.name] = true
    end
  end
  names[file.name] = nil
  names = core.list_keys(names)
  table.sort(names)
  return {
    status = File.status(file),
    bytes = versions.bytes(file.version) + (loans and loans:extra_bytes(file) or 0),
    idle = file.data and type(file.use) == "number" and file.manager.usages.now - file.use or 0,
    pins = file.pins or 0,
    dependents = names,
  }
end

---@param manager resource.Manager
---@return resource.Stats
return function(manager)
  local counts, lent_bytes = manager.events.counts, eviction.lent_bytes(manager)
  local stats = {
    files = {},
    loaded = 0,
    loading = 0,
    failed = 0,
    ready = manager.io:ready(),
    bytes = manager.bytes + lent_bytes,
    over_budget = eviction.is_over_budget(manager, lent_bytes),
    loads = counts.load + counts.reload,
    evictions = counts.evict,
  }
  for _, name in ipairs(core.list_keys(manager.files)) do
    local file = manager.files[name]
    local own = file and not file.subject and stats_of(file) or nil
    if own and own.status ~= "unloaded" then
      stats[own.status] = stats[own.status] + 1
    end
    stats.files[name] = own
  end
  return stats
end
