-- Unloads the files that sampling has found idle: after `idle_time`, or sooner under the budget.

local access = require "resource.life.access"
local compat = require "resource.compat"
local core = require "resource.native"
local errors = require "resource.errors"
local events = require "resource.life.events"
local files = require "resource.files"
local idle = require "resource.life.idle"
local loading = require "resource.life.loading"
local sampling = require "resource.life.sampling"
local versions = require "resource.life.versions"

compat.interpret_next()

local eviction = {}

---@param file resource.File
---@param proxy resource.Proxy?
---@param change integer
local function count_pin(file, proxy, change)
  local subtrees = file.manager.pinned_subtrees
  file.pins = file.pins + change
  if file.pins == 0 then
    subtrees[file] = nil
  elseif proxy and proxy ~= file.root then
    subtrees[file] = subtrees[file] or {}
    local count = (subtrees[file][proxy] or 0) + change
    subtrees[file][proxy] = count > 0 and count or nil
  end
  files.retain(file)
  idle.reconsider(file)
end

---@param file resource.File
---@param proxy? resource.Proxy One of the file's. What references on its path lead to stays too.
function eviction.pin(file, proxy)
  count_pin(file, proxy, 1)
end

---@param file resource.File
---@param proxy? resource.Proxy
function eviction.unpin(file, proxy)
  if file.pins == 0 then
    errors.raise("unpin: %s is not pinned", file.name)
  end
  count_pin(file, proxy, -1)
end

---The files that pinned paths lead to. They cannot be counted ahead, as loads change them.
---@param manager resource.Manager
---@return table<resource.File, true>
local function behind_pins(manager)
  local found = {}
  for _, subtrees in next, manager.pinned_subtrees do
    for proxy in next, subtrees do
      for _, file in ipairs(access.files_on_path(proxy)) do
        found[file] = true
      end
    end
  end
  return found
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
  local config, is_first, is_spared = manager.config, true, nil
  while manager.idle[1] do
    local file = manager.idle[1]
    local age = manager.now - file.last_used
    local is_urgent = age >= config.sample_period and eviction.is_over_budget(manager)
      or age >= config.idle_time + config.sample_period
    if not (is_urgent or age >= config.idle_time and (is_first or core.now() < deadline)) then
      return
    end
    is_first, is_spared = false, is_spared or behind_pins(manager)
    if is_spared[file] then
      sampling.note_use(file)
    else
      evict_unless_in_use(file)
    end
    events.deliver(manager)
  end
end

return eviction
