-- Gives files and their dependents new versions together.
--
-- Each new version goes into place as it is made, so that later loaders read it. Only loaders run
-- meanwhile, and the old versions are kept until the end, in case they must go back.

local File = require "resource.file"
local calls = require "resource.calls"
local core = require "resource.native"
local events = require "resource.events"
local loading = require "resource.loading"
local pooling = require "resource.pooling"
local recording = require "resource.recording"
local targets = require "resource.targets"
local types = require "resource.types"
local unloading = require "resource.unloading"
local versions = require "resource.versions"
local views = require "resource.views"

local reload = {}

---@alias resource.Cause
---| "call" # One failure keeps all the old versions.
---| "watcher" # Likewise, and it tries again when the cause of the failure changes.
---| "mount" # A file that fails becomes a failed one.

---@class resource.Swap
---@field file resource.File
---@field old resource.Version
---@field new resource.Version
---@field undo any

---@class resource.Reload
---@field cause resource.Cause
---@field started integer The last serial before it.
---@field is_asked table<resource.File, true>
---@field batch resource.File[]
---@field remake fun(file: resource.File)
---@field swaps resource.Swap[]
---@field failure? string
---@field fetches? table<resource.File, resource.Fetch> For those that the pool has read.
---@field recording? resource.Recording That of the loader which began it, if one did.

---@class resource.Setback Why a version is still in place after a reload.
---@field origin? resource.Origin What that reload read.
---@field is_behind? boolean Whether the file was good, and the watcher kept it for another's fault.

local WEAK = { __mode = "k" }

---@type table<resource.Version, resource.Setback>
local setbacks = setmetatable({}, WEAK)

---For each file, those that the watcher kept old because their new versions read it and failed,
---with the serial of the version that was kept.
---@type table<resource.File, table<resource.File, integer>>
local held_back = setmetatable({}, WEAK)

---What was last read of a file, for the watcher to compare with.
---@param version resource.Version
---@return resource.Origin?
function reload.last_origin(version)
  return (setbacks[version] or version).origin
end

---@param file resource.File
---@param add fun(other: resource.File)
local function related(file, add)
  unloading.all_dependents(file, add)
  for _, other in ipairs(core.list_keys(held_back[file])) do
    if other.version and other.version.serial == held_back[file][other] then
      add(other)
    end
  end
  for _, dependency in ipairs(file.version.dependencies or {}) do
    local setback = setbacks[dependency.version]
    -- A file that failed for want of another can only recover with it.
    if setback and setback.is_behind or not (file.data or dependency.data) then
      add(dependency)
    end
  end
end

---Makes `roots` stale, with all the files that must change together with them.
---@param self resource.Reload
---@param roots resource.File[]
local function add_to_batch(self, roots)
  for _, file in ipairs(roots[1] and unloading.closure(roots, related) or roots) do
    if file.state ~= "stale" then
      self.batch[#self.batch + 1] = file
      File.set_stale(file, self.remake)
    end
  end
end

---@param self resource.Reload
local function keep_the_rest(self)
  for position = 1, #self.batch do
    if self.batch[position].state == "stale" then
      File.set_stale(self.batch[position], nil)
    end
  end
end

---@param self resource.Reload
---@param file resource.File
---@return resource.Version
local function make(self, file)
  local fetch = self.fetches and self.fetches[file] or versions.read_now
  local is_guarded = self.cause == "watcher" and self.is_asked[file] and file.data
  return versions.make(file, function()
    local origin, store, message = fetch(file)
    -- An editor empties a file before it writes it, and many syntaxes read that as an empty table.
    if is_guarded and store and origin:is_empty() then
      return origin, nil, file.name .. ": the file is empty"
    end
    return origin, store, message
  end)
end

---@param self resource.Reload
---@param file resource.File
---@param new resource.Version A failure that does not replace any data.
local function note_failure(self, file, new)
  local old = file.version --[[@as resource.Version]]
  if views.is_disposable(file) and not File.is_wanted(file) then
    return unloading.unload({ file })
  elseif self.cause ~= "mount" and (self.is_asked[file] or file.data) then
    self.failure = self.failure or new.message
  end
  if old.message ~= new.message then
    -- A view has no events, so the files whose reload it stops must say why.
    local is_stopped_view = file.subject and file.data
    for _, own in ipairs(is_stopped_view and core.list_keys(self.is_asked) or { file }) do
      events.emit(own, "error", new.message)
    end
  end
  if not file.data then
    File.install(file, new)
    return
  end
  setbacks[old] = { origin = new.origin }
  for _, dependency in ipairs(self.cause == "watcher" and new.dependencies or {}) do
    held_back[dependency] = held_back[dependency] or setmetatable({}, WEAK)
    held_back[dependency][file] = old.serial
  end
  File.set_stale(file, nil)
end

---@param self resource.Reload
---@param file resource.File
---@param new resource.Version
local function adopt(self, file, new)
  local swap = { file = file, old = file.version, new = new }
  if file.state ~= "stale" then
    -- A finalizer has needed the file meanwhile.
    return versions.dispose(file, new)
  end
  File.set_stale(file, nil)
  if new.data then
    local undo, message = File.install(file, new)
    swap.undo = undo or versions.fail(file, new, message --[[@as string]])
  end
  if not new.data and file.data and self.cause == "mount" then
    swap.undo = File.install(file, new)
  end
  if not swap.undo then
    return note_failure(self, file, new)
  end
  self.swaps[#self.swaps + 1] = swap
  -- A finalizer may have made one from the old data since the batch was listed.
  add_to_batch(self, unloading.newer_dependents(file, self.started))
  if self.is_asked[file] then
    setbacks[swap.old] = { origin = new.origin, is_behind = self.cause == "watcher" }
  end
end

---@param manager resource.Manager
---@param asked resource.File[]
---@param cause resource.Cause
---@return resource.Reload
local function new_reload(manager, asked, cause)
  local self = { cause = cause, started = manager.serial, is_asked = {}, batch = {}, swaps = {} }
  function self.remake(file)
    adopt(self, file, make(self, file))
  end
  for _, file in ipairs(asked) do
    self.is_asked[file] = true
    pooling.restart(file)
  end
  return self
end

---@param self resource.Reload
---@param asked resource.File[]
local function remake_all(self, asked)
  local batch = self.batch
  add_to_batch(self, asked)
  -- Files without hooks switch first, together, so that no loader sees only some of them changed.
  local ready, made = {}, {}
  for _, file in ipairs(batch) do
    if not versions.has_hooks(types.of(file)) then
      ready[#ready + 1], made[file] = file, make(self, file)
    end
  end
  for _, file in ipairs(ready) do
    adopt(self, file, made[file])
  end
  for _, file in ipairs(batch) do
    if file.state == "stale" and not self.failure then
      self.remake(file)
    end
  end
end

---@param manager resource.Manager
---@param swaps resource.Swap[]
local function commit(manager, swaps)
  for _, swap in ipairs(swaps) do
    local file, new = swap.file, swap.new
    if manager.live_edits then
      manager.live_edits:follow(file)
    end
    if new.data then
      events.emit(file, swap.old.data and "reload" or "load")
    elseif targets.subject(file).data or not file.subject then
      events.emit(file, "unload")
      -- A view has no events, so its own file must say why its instances now raise.
      events.emit(targets.subject(file), "error", new.message)
    end
  end
  for position = #swaps, 1, -1 do
    versions.dispose(swaps[position].file, swaps[position].old)
  end
end

---@param swaps resource.Swap[]
---@param started integer The last serial before the reload.
local function roll_back(swaps, started)
  for position = #swaps, 1, -1 do
    File.install(swaps[position].file, swaps[position].old, swaps[position].undo)
  end
  -- Files that were first loaded meanwhile have read what is now discarded.
  for _, swap in ipairs(swaps) do
    unloading.unload(unloading.newer_dependents(swap.file, started))
  end
  for position = #swaps, 1, -1 do
    versions.dispose(swaps[position].file, swaps[position].new)
  end
end

---@param manager resource.Manager
---@param asked resource.File[]
---@param cause? resource.Cause `"call"` when absent.
---@param fetches? table<resource.File, resource.Fetch>
---@return true?, string?
function reload.run(manager, asked, cause, fetches)
  local self = new_reload(manager, asked, cause or "call")
  self.fetches = fetches
  self.recording, manager.reloading = recording.innermost(manager), self
  local is_ok, raised = core.protect(remake_all, self, asked)
  manager.reloading = nil
  keep_the_rest(self)
  if is_ok and not self.failure then
    commit(manager, self.swaps)
    return true
  end
  roll_back(self.swaps, self.started)
  return nil, is_ok and self.failure or error(raised, 0)
end

---Whether a loader of the reload that is under way has made this call itself.
---@param manager resource.Manager
---@return boolean
function reload.may_join(manager)
  local outer = manager.reloading
  return outer ~= nil
    and recording.innermost(manager) ~= outer.recording
    and not (core.is_in_finalizer() or core.is_reading())
end

---Follows a loader's change of the mounts at once, as part of the reload that runs the loader.
---@param manager resource.Manager
---@param asked resource.File[]
---@return resource.File[] reloaded
function reload.join(manager, asked)
  local self = new_reload(manager, asked, "mount")
  self.swaps = manager.reloading.swaps
  local is_ok, raised = core.protect(remake_all, self, asked)
  keep_the_rest(self)
  if not is_ok then
    error(raised, 0)
  end
  return asked
end

---`reload`, for the game. It is put off if a loader that is running would be left with old data.
---@param manager resource.Manager
---@param asked resource.File[]
---@return true?, string?
function reload.ask(manager, asked)
  local must_wait = calls.is_nested(manager)
  for _, file in ipairs(manager.building[1] and unloading.closure(asked, related) or {}) do
    must_wait = must_wait or recording.is_read_by_loader(file)
  end
  for _, file in ipairs(asked) do
    must_wait = must_wait or file.state == "loading"
  end
  if must_wait then
    return calls.put_off(manager, reload.run, asked, asked[1])
  end
  return calls.run(manager, reload.run, manager, asked)
end

---Tries a failed file again. In the middle of another call only that file is, and the files that
---read its failure follow later.
---@param file resource.File
function reload.retry(file)
  local manager = file.manager
  if not calls.is_nested(manager) then
    calls.run(manager, reload.run, manager, { file }, "mount")
    return
  end
  local dependents = core.list_keys(file.dependents)
  calls.hold(manager, function()
    local self = new_reload(manager, { file }, "mount")
    self.batch[1] = file
    File.set_stale(file, self.remake)
    core.protect(loading.ensure, file)
    keep_the_rest(self)
    commit(manager, self.swaps)
  end)
  if file.data and dependents[1] then
    calls.put_off(manager, function()
      reload.run(manager, dependents, "mount")
    end, nil, file)
  end
end

return reload
