-- Unloads the files that sampling has found idle: after `idle_time`, or sooner under the budget.

local core = require "resource.native"
local errors = require "resource.errors"
local events = require "resource.life.events"
local files = require "resource.files"
local idle = require "resource.life.idle"
local loading = require "resource.life.loading"
local sampling = require "resource.life.sampling"
local versions = require "resource.life.versions"

local eviction = {}

---@param file resource.File
function eviction.pin(file)
  file.pins = file.pins + 1
  files.retain(file)
  idle.reconsider(file)
end

---@param file resource.File
function eviction.unpin(file)
  if file.pins == 0 then
    errors.raise("unpin: %s is not pinned", file.name)
  end
  file.pins = file.pins - 1
  files.retain(file)
  idle.reconsider(file)
end

---@param manager resource.Manager
---@return boolean
function eviction.is_over_budget(manager)
  local budget = manager.config.memory_budget
  return budget and manager.bytes > budget or false
end

---@param file resource.File
local function evict_unless_in_use(file)
  local version = file.version --[[@as resource.Version]]
  if version.spec.in_use then
    local is_answered, is_in_use = versions.call_hook(file, version, "in_use", version.loaded)
    if is_in_use or not is_answered then
      sampling.note_use(file)
    end
  end
  if file.idle_rank then
    file.manager.evictions = file.manager.evictions + (version.spec.is_view and 0 or 1)
    loading.unload({ file })
  end
end

---Evicts until `deadline`, and beyond it while over the budget or a whole period behind.
---@param manager resource.Manager
---@param deadline number
function eviction.run(manager, deadline)
  local config, is_first = manager.config, true
  while manager.idle[1] do
    local file = manager.idle[1]
    local age = manager.now - file.last_used
    local is_urgent = age >= config.sample_period and eviction.is_over_budget(manager)
      or age >= config.idle_time + config.sample_period
    if not (is_urgent or age >= config.idle_time and (is_first or core.now() < deadline)) then
      return
    end
    is_first = false
    evict_unless_in_use(file)
    events.deliver(manager)
  end
end

return eviction
