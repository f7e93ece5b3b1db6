-- Records which files a loader or a hook reads.
--
-- A read through a warm proxy cannot be seen, and a loader may hold any proxy in an upvalue. So
-- every file that has been read is cooled first.

local compat = require "resource.compat"
local sampling = require "resource.life.sampling"
local warming = require "resource.proxy.warming"

compat.interpret_next()

local reads = {}

---@class resource.Recording
---@field files table<resource.File, true>
---@field folders? table<string, string> Those that were listed, each with what it held.
---@field outer? resource.Recording
---@field is_handles_only? boolean

---@param manager resource.Manager
---@param is_handles_only? boolean
local function cool_seen(manager, is_handles_only)
  local seen = is_handles_only and manager.seen_handles or manager.seen
  if next(seen) == nil then
    return
  end
  for file in next, seen do
    file.is_seen = false
    warming.cool(file, math.huge --[[@as integer]])
    manager.seen[file] = nil
  end
  -- New tables, as `next` is slow on a large one that has been emptied.
  manager.seen_handles = {}
  if not is_handles_only then
    manager.seen = {}
  end
end

---Starts recording. Until `finish`, every read blocks.
---@param manager resource.Manager
---@param is_handles_only? boolean Whether only files with handles to free are sure to be recorded.
---@return resource.Recording
function reads.begin(manager, is_handles_only)
  cool_seen(manager, is_handles_only)
  local recording = { files = {}, outer = manager.recording, is_handles_only = is_handles_only }
  manager.recording = recording
  return recording
end

---@param manager resource.Manager
---@param recording resource.Recording
function reads.finish(manager, recording)
  local outer = recording.outer
  manager.recording = outer
  if outer and recording.is_handles_only then
    for file in next, recording.files do
      outer.files[file] = true
    end
  elseif outer then
    -- What an inner loader read is not yet a read of the outer one.
    cool_seen(manager, false)
  end
end

---Notes a read of a file that is loaded or has failed.
---@param file resource.File
function reads.note(file)
  local manager = file.manager
  if manager.recording then
    manager.recording.files[file] = true
  end
  if file.source then
    manager.seen[file] = true
    if file.version.has_handles then
      manager.seen_handles[file] = true
    end
    sampling.note_use(file)
    file.is_seen = true
  end
end

return reads
