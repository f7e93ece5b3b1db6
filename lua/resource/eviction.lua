-- Finds out which files are in use, and unloads those that are not.
--
-- One period after a file is read its proxies are cooled, so that the next read is noticed. Files
-- that nobody reads cost nothing. One goes after `idle_time`, or sooner under the budget.

local calls = require "resource.calls"
local core = require "resource.native"
local defer = require "resource.defer"
local events = require "resource.events"
local usage = require "resource.usage"

local hooks = defer "resource.hooks"
local pins = defer "resource.pins"
local unloading = defer "resource.unloading"

local eviction = {}

-- Proxies that are handled between two looks at the clock, and what a file counts as beside them.
local BATCH = 256
local FILE_COST = 4

---Samples the files that are due, until `deadline`.
---@param manager resource.Manager
---@param deadline number
---@param overtime number The deadline for those that are a whole period late.
function eviction.sample(manager, deadline, overtime)
  local all, period, credit = manager.usages, manager.config.sample_period, BATCH
  while true do
    local file = usage.next_to_sample(all)
    local age = file and all.now - all.queued_at[file]
    if not file or age < period and not all.sampled then
      return
    elseif credit <= 0 then
      if core.now() >= (age < 2 * period and deadline or overtime) then
        return
      end
      credit = BATCH
    end
    usage.begin_sample(file)
    local handled, has_ended, has_caches = core.sample(file.root, credit)
    if has_ended then
      usage.end_sample(file, has_caches)
    end
    credit = credit - handled - FILE_COST
  end
end

---@param manager resource.Manager
---@return number
function eviction.lent_bytes(manager)
  local loans = manager.usages.loans
  return loans and loans:extra_bytes() or 0
end

---@param manager resource.Manager
---@param lent_bytes number
---@return boolean
function eviction.is_over_budget(manager, lent_bytes)
  local budget = manager.config.memory_budget
  return budget and manager.bytes + lent_bytes > budget or false
end

---@param file resource.File
---@param is_over_budget boolean
local function evict_unless_in_use(file, is_over_budget)
  local version, live_edits = file.version, file.manager.live_edits
  local loans = file.manager.usages.loans
  ---@cast version -nil
  if core.is_held(file.root) or live_edits and live_edits:is_followed(file) then
    return usage.spare(file)
  elseif version.spec.in_use then
    local is_answered, is_in_use = hooks.call(file, version, "in_use", version.data)
    if is_in_use or not is_answered then
      usage.note_use(file)
    end
  end
  if file.rank and loans and loans:keeps(file, is_over_budget) then
    usage.spare(file)
  elseif file.rank then
    events.emit(file, "evict")
    unloading.unload({ file })
  end
end

---Evicts until `deadline`, and beyond it while over the budget.
---@param manager resource.Manager
---@param deadline number
---@param overtime number The deadline for files that are a whole period late.
function eviction.evict(manager, deadline, overtime)
  local config, all, is_first, is_pinned = manager.config, manager.usages, true, nil
  if all.loans then
    all.loans:collect(deadline)
  end
  local lent_bytes = manager.idle[1] and config.memory_budget and eviction.lent_bytes(manager) or 0
  while manager.idle[1] do
    local file = manager.idle[1]
    local age = all.now - file.use
    local is_over_budget = eviction.is_over_budget(manager, lent_bytes)
    local is_urgent = age >= config.sample_period and is_over_budget
    local limit = age < config.idle_time + config.sample_period and deadline or overtime
    if not (is_urgent or age >= config.idle_time and (is_first or core.now() < limit)) then
      return
    end
    is_first, is_pinned = false, is_pinned or pins.files_behind(manager)
    if is_pinned[file] then
      usage.note_use(file)
    else
      evict_unless_in_use(file, is_over_budget)
    end
    calls.deliver(manager)
  end
end

return eviction
