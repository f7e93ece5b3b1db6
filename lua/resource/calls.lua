-- The one rule for calls that arrive in the middle of others, from a hook or a finalizer:
--
--   What only adds, such as a read, a load or a pin, goes ahead. What takes away or replaces is
--   put off while the manager is in the middle of a change. Events wait for the outermost call.
--
-- The host's debug hook is off meanwhile, except in the game's own functions, so it cannot raise
-- halfway through a change.

local core = require "resource.native"
local defer = require "resource.defer"
local queue = require "resource.queue"

local errors = defer "resource.errors"

local protect = core.protect

local calls = {}

---@class resource.Calls
---@field depth integer Calls that are under way.
---@field is_busy boolean Whether one of them is in the middle of a change.
---@field has_interrupted? boolean Whether the innermost one arrived in the middle of a change.
---@field waiting resource.Queue Events, and changes that were put off.
---@field repeats? table<any, integer> While such a change runs: how often each was asked for.
---@field raised? any[] What a callback raised, in a list of one.

-- A loader that reloads or mounts each time that it runs would otherwise be run for ever. By then
-- the same change has been made this often, and another would bring nothing new.
local MAX_REPEATS = 8

---@return resource.Calls
function calls.new()
  return { depth = 0, is_busy = false, waiting = queue.new() }
end

---Like `pcall`, for a function of the game's, within `hold` or `run`. It cannot yield.
---@type fun(work: function, ...): boolean, ...
calls.game = core.unshielded

---@param state resource.Calls
---@param was_busy boolean
---@param ... any
---@return any ...
local function restore(state, was_busy, ...)
  state.is_busy = was_busy
  return ...
end

---As `game`, at a point between changes, so that the function's own changes need not be put off.
---@param manager resource.Manager
---@param work function
---@param ... any
---@return boolean, any ...
function calls.between_changes(manager, work, ...)
  local state = manager.calls
  local was_busy = state.is_busy
  state.is_busy = state.has_interrupted
  return restore(state, was_busy, calls.game(work, ...))
end

---Whether this call has arrived in the middle of a change, or of a native read.
---@param manager resource.Manager
---@return boolean
function calls.is_nested(manager)
  return manager.calls.is_busy or core.is_reading()
end

---Keeps what a callback raised, for the end of the outermost call. Of several the first is kept.
---@param manager resource.Manager
---@param raised any
function calls.keep_error(manager, raised)
  local kept = { raised }
  manager.calls.raised = manager.calls.raised or kept
end

---Whether the current call will end by raising what a callback raised.
---@param manager resource.Manager
---@return boolean
function calls.will_raise(manager)
  return manager.calls.raised ~= nil and manager.calls.depth == 1
end

---Has a function of the game's called once the manager is between changes.
---@param manager resource.Manager
---@param callback fun()
function calls.later(manager, callback)
  queue.push(manager.calls.waiting, function()
    return calls.between_changes(manager, callback)
  end)
end

---Runs what has been waiting, if this is the outermost call. The caller is between changes.
---@param manager resource.Manager
function calls.deliver(manager)
  local state = manager.calls
  while queue.size(state.waiting) > 0 and state.depth == 1 and not core.is_reading() do
    local is_ok, raised = queue.pop(state.waiting)()
    state.repeats = nil
    if not is_ok then
      calls.keep_error(manager, raised)
    end
  end
end

---@class resource.Frame What one call must restore.
---@field state resource.Calls
---@field was_busy boolean
---@field had_interrupted boolean?
---@field depth integer

---@param frame resource.Frame
---@param work function
---@param ... any
---@return any ...
local function enter(frame, work, ...)
  local state = frame.state
  state.is_busy, state.has_interrupted, state.depth = true, frame.was_busy, frame.depth + 1
  return work(...)
end

---@param frame resource.Frame
---@param is_ok boolean
---@param first any
---@param second any
---@return any, any
local function leave(frame, is_ok, first, second)
  local state = frame.state
  state.is_busy, state.depth = frame.was_busy, frame.depth
  state.has_interrupted = frame.had_interrupted
  if is_ok and frame.depth == 0 and state.raised then
    is_ok, first, state.raised = false, state.raised[1], nil
  end
  if not is_ok then
    error(first, 0)
  end
  return first, second
end

---Runs `work`, which may add to the manager's state, and returns its first two results.
---@param manager resource.Manager
---@param work function
---@param ... any
---@return any, any
function calls.hold(manager, work, ...)
  local state = manager.calls
  local frame = {
    state = state,
    was_busy = state.is_busy,
    had_interrupted = state.has_interrupted,
    depth = state.depth,
  }
  local is_ok, first, second = core.shield(leave, enter, frame, work, ...)
  if not is_ok then
    error(first, 0)
  end
  return first, second
end

---@param manager resource.Manager
---@param work function
---@param ... any
---@return any, any
local function work_and_deliver(manager, work, ...)
  local first, second = work(...)
  calls.deliver(manager)
  return first, second
end

---As `hold`, and then delivers.
---@param manager resource.Manager
---@param work function
---@param ... any
---@return any, any
function calls.run(manager, work, ...)
  return calls.hold(manager, work_and_deliver, manager, work, ...)
end

---Has `work(manager, argument)` run once the manager is between changes.
---@param manager resource.Manager
---@param work fun(manager: resource.Manager, argument: any)
---@param argument any
---@param subject any What tells this change from others, if `work` does not.
---@return true
function calls.put_off(manager, work, argument, subject)
  local state = manager.calls
  local repeats = state.repeats or {}
  subject = subject or work
  repeats[subject] = (repeats[subject] or 0) + 1
  if repeats[subject] <= MAX_REPEATS then
    queue.push(state.waiting, function()
      state.repeats = repeats
      return protect(work, manager, argument)
    end)
  end
  return true
end

---Runs `work(manager, argument)`, which may take away or replace, or else puts it off.
---@param manager resource.Manager
---@param work fun(manager: resource.Manager, argument: any): any, any
---@param argument any
---@return any, any
function calls.change(manager, work, argument)
  if calls.is_nested(manager) then
    return calls.put_off(manager, work, argument)
  end
  return calls.run(manager, work, manager, argument)
end

---For a call that can be neither made nor put off in the middle of another.
---@param manager resource.Manager
---@param caller string
function calls.refuse_nested(manager, caller)
  if calls.is_nested(manager) or manager.building[1] then
    errors.raise("%s: cannot be called from a loader, a hook or a finalizer", caller)
  end
end

return calls
