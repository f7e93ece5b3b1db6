-- Records which files a loader or a hook reads.
--
-- A read through a warm proxy cannot be seen, and a loader may hold any proxy in an upvalue. So
-- every file that has been read is suspended first, and resumed by the next `update`.

local core = require "resource.native"
local errors = require "resource.errors"

local recording = {}

---@alias resource.Watch
---| "all"
---| "handles" # Only files with handles to free are sure to be recorded.
---| "nothing" # The type says that its loader reads no file.

---@class resource.Recording
---@field watch resource.Watch
---@field files table<resource.File, true>
---@field folders? table<string, string> Those that were listed, each with what it held.
---@field outer? resource.Recording

---@class resource.Recorder One manager's. Its sets of files are weak.
---@field current? resource.Recording
---@field all table<resource.File, true> Those that are open, or may have warm proxies.
---@field handles table<resource.File, true> Those of them that have handles to free.
---@field suspended table<resource.File, true>

local WEAK = { __mode = "k" }

---It is made when the first hook runs. By then any file may have been read, but none has handles.
---@param manager resource.Manager
---@return resource.Recorder
local function recorder_of(manager)
  if not manager.recorder then
    local all, handles = setmetatable({}, WEAK), setmetatable({}, WEAK)
    local recorder = { all = all, handles = handles, suspended = setmetatable({}, WEAK) }
    for file in next, manager.active do
      all[file] = true
    end
    -- A finalizer may have made one meanwhile.
    manager.recorder = manager.recorder or recorder
  end
  return manager.recorder
end

---Takes the files out of one of the sets, each once `work` has said that it may go. Until then a
---finalizer that runs a loader still finds it.
---@param recorder resource.Recorder
---@param name string
---@param work fun(recorder: resource.Recorder, file: resource.File): boolean
local function drain(recorder, name, work)
  if next(recorder[name]) == nil then
    return
  end
  for _, file in ipairs(core.list_keys(recorder[name])) do
    if work(recorder, file) then
      recorder[name][file] = nil
    end
  end
  -- A new table, as `next` is slow on a large one that has been emptied.
  local empty = setmetatable({}, WEAK)
  recorder[name] = next(recorder[name]) == nil and empty or recorder[name]
end

---@param recorder resource.Recorder
---@param file resource.File
---@return boolean
local function suspend_file(recorder, file)
  recorder.suspended[file] = core.suspend(file.root) or nil
  return not core.is_open(file.root)
end

---@param recorder resource.Recorder
---@param watch resource.Watch
local function suspend(recorder, watch)
  if watch ~= "nothing" then
    drain(recorder, watch, suspend_file)
  end
end

---@param recorder resource.Recorder
---@param file resource.File
local function add_open(recorder, file)
  recorder.all[file], recorder.handles[file] = true, file.version.has_handles or nil
end

---@param recorder resource.Recorder
---@param file resource.File
---@return boolean
local function resume_file(recorder, file)
  if file.data then
    -- Before and after, as a finalizer that runs a loader in between takes it out again.
    add_open(recorder, file)
    core.resume(file.root)
    if file.data then
      add_open(recorder, file)
    end
  end
  return true
end

---@param recorder resource.Recorder
function recording.resume(recorder)
  drain(recorder, "suspended", resume_file)
end

---Starts recording. Until `finish`, every read blocks.
---@param manager resource.Manager
---@param own resource.Recording
function recording.begin(manager, own)
  local recorder = recorder_of(manager)
  own.outer, recorder.current = recorder.current, own
  suspend(recorder, own.watch)
end

---@param manager resource.Manager
---@param own resource.Recording It need not have begun.
function recording.finish(manager, own)
  local recorder, outer = recorder_of(manager), own.outer
  if recorder.current ~= own then
    return
  end
  recorder.current = outer
  if outer and own.watch == "handles" then
    for file in next, own.files do
      outer.files[file] = true
    end
  elseif outer then
    -- What an inner loader read is not yet a read of the outer one.
    suspend(recorder, outer.watch)
  end
end

---The recording that is under way, if there is one.
---@param manager resource.Manager
---@return resource.Recording?
function recording.innermost(manager)
  return manager.recorder and manager.recorder.current
end

---The recording that a read of `name` belongs in, if there is one.
---@param manager resource.Manager
---@param name string
---@return resource.Recording?
function recording.current(manager, name)
  local current = recording.innermost(manager)
  if current and current.watch == "nothing" and not core.is_in_finalizer() then
    errors.raise("it read %s, but its type is registered with reads = false", errors.show(name))
  end
  return current
end

---Has the innermost loader no longer depend on `file`: what it read came from a mount that it has
---since removed.
---@param file resource.File
function recording.forget_read(file)
  local current = recording.innermost(file.manager)
  if current then
    current.files[file] = nil
  end
end

---Whether a loader that is running has read the file.
---@param file resource.File
---@return boolean
function recording.is_read_by_loader(file)
  local own = recording.innermost(file.manager)
  while own and not (own.watch == "all" and own.files[file]) do
    own = own.outer
  end
  return own ~= nil
end

---Notes a read of a file that has failed, or that is about to be opened.
---@param recorder resource.Recorder
---@param file resource.File
function recording.note_read(recorder, file)
  if recorder.current then
    recorder.current.files[file] = true
  end
  if file.data then
    add_open(recorder, file)
  end
end

return recording
