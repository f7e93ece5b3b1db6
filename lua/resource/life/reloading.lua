-- Gives files and their dependents new versions together.
--
-- Each new version goes into place as it is made, so that later loaders read it. Only loaders run
-- meanwhile, and the old versions are kept until the end, in case they must go back.

local compat = require "resource.compat"
local events = require "resource.life.events"
local files = require "resource.files"
local loading = require "resource.life.loading"
local types = require "resource.types"
local versions = require "resource.life.versions"

compat.interpret_next()

local reloading = {}

---@class resource.ReloadPolicy
---@field is_atomic? boolean Whether one failure keeps all the old versions. Else that file fails.
---@field is_watcher? boolean

---@class resource.Reload
---@field manager resource.Manager
---@field policy resource.ReloadPolicy
---@field is_asked table<resource.File, true>
---@field swaps { file: resource.File, old: resource.Version?, new: resource.Version }[]
---@field failure? string

local NONE, WEAK = {}, { __mode = "k" }

---An editor empties a file before it writes it, and many syntaxes read that as an empty table.
---@type resource.Fetch
local function read_unless_empty(file)
  local origin, store, message = versions.read_now(file)
  if store and origin:is_empty() then
    return origin, nil, file.name .. ": the file is empty"
  end
  return origin, store, message
end

---@param reload resource.Reload
---@param file resource.File
local function rebuild(reload, file)
  local is_asked, policy = reload.is_asked[file], reload.policy
  local is_guarded = is_asked and policy.is_watcher and file.source
  file.rebuild = nil
  local new = versions.make(file, is_guarded and read_unless_empty or versions.read_now)
  local old = file.version
  if is_asked or not new.source then
    file.origin, file.is_behind = new.origin, policy.is_watcher and new.source ~= nil
  end
  if new.source or file.source and not policy.is_atomic then
    reload.swaps[#reload.swaps + 1] = { file = file, old = old, new = new }
    versions.swap(file, new)
    return
  end
  if policy.is_atomic and (is_asked or file.source) then
    reload.failure = reload.failure or new.message
  end
  if policy.is_watcher and file.source then
    for dependency in next, versions.dependencies(new) do
      dependency.held_back = dependency.held_back or setmetatable({}, WEAK)
      dependency.held_back[file] = file.version.serial
    end
  end
  if not (old and old.message == new.message) then
    events.emit(file, "error", new)
  end
  if not file.source then
    versions.swap(file, new)
  elseif new.spec.is_view then
    -- A view has no events, so the files whose reload it stops must say why.
    for asked in next, reload.is_asked do
      events.emit(asked, "error", { spec = types.of(asked), message = new.message })
    end
  end
end

---@param reload resource.Reload
local function commit(reload)
  local manager, swaps = reload.manager, reload.swaps
  for _, swap in ipairs(swaps) do
    local file, new, had_data = swap.file, swap.new, swap.old and swap.old.source
    if file.version == new then
      file.origin, file.is_behind = new.origin, nil
      if new.source then
        manager.loads = manager.loads + (new.spec.is_view and 0 or 1)
        events.emit(file, had_data and "reload" or "load", new)
      elseif new.spec.is_view then
        -- A view has no events, so its own file must say why its instances now raise.
        local subject = files.of(manager, "reload", new.spec.subject_of(file.name))
        if subject.source then
          events.emit(subject, "error", { spec = types.of(subject), message = new.message })
        end
      else
        events.emit(file, "unload", swap.old)
        events.emit(file, "error", new)
      end
    end
  end
  for position = #swaps, 1, -1 do
    if swaps[position].old then
      versions.dispose(swaps[position].file, swaps[position].old)
    end
  end
end

---@param reload resource.Reload
---@param started integer The last serial before the reload.
local function roll_back(reload, started)
  for position = #reload.swaps, 1, -1 do
    local swap = reload.swaps[position]
    local file, old = swap.file, swap.old
    -- Files that were first loaded meanwhile have read what is now discarded.
    local misled = {}
    for dependent in next, file.dependents or NONE do
      if dependent.version.serial > started and dependent.source then
        misled[#misled + 1] = dependent
      end
    end
    loading.unload(misled)
    if file.version == swap.new then
      versions.swap(file, old)
      versions.dispose(file, swap.new)
    elseif old then
      versions.dispose(file, old)
    end
  end
end

---@param file resource.File
---@param add fun(other: resource.File)
local function related(file, add)
  for dependent in next, file.dependents or NONE do
    add(dependent)
  end
  for other, serial in next, file.held_back or NONE do
    if other.version and other.version.serial == serial then
      add(other)
    end
  end
  for dependency in next, versions.dependencies(file.version) do
    -- A file that failed for want of another can only recover with it.
    if dependency.is_behind or not (file.source or dependency.source) then
      add(dependency)
    end
  end
end

---@param reload resource.Reload
---@param batch resource.File[]
local function rebuild_all(reload, batch)
  local function rebuild_one(file)
    rebuild(reload, file)
  end
  for _, file in ipairs(batch) do
    file.rebuild = not file.is_building and rebuild_one or nil
  end
  for _, file in ipairs(batch) do
    if file.rebuild == rebuild_one and not reload.failure then
      rebuild(reload, file)
    end
  end
end

---@param manager resource.Manager
---@param asked resource.File[]
---@param policy resource.ReloadPolicy
---@return true?, string?
function reloading.run(manager, asked, policy)
  local reload = { manager = manager, policy = policy, is_asked = {}, swaps = {} }
  for _, file in ipairs(asked) do
    reload.is_asked[file] = true
    loading.restart(file)
  end
  local batch, started = versions.closure(asked, related), manager.serial
  local is_ok, raised = events.hold(manager, rebuild_all, reload, batch)
  for _, file in ipairs(batch) do
    file.rebuild = nil
  end
  if is_ok and not reload.failure then
    commit(reload)
  else
    roll_back(reload, started)
  end
  -- A loader may have requested a file while its new version was being made.
  for _, file in ipairs(batch) do
    if not (file.ticket or file.is_building) then
      loading.tell_waiters(file)
    end
  end
  if not is_ok then
    error(raised, 0)
  elseif reload.failure then
    return nil, reload.failure
  end
  return true
end

return reloading
