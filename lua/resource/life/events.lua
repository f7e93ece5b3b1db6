-- Calls the host's listeners and hooks. Events wait until the manager is between changes, and what
-- a callback raises waits until the call that ran it has finished its work.

local arguments = require "resource.arguments"
local core = require "resource.native"
local queue = require "resource.queue"

local events = {}

---@alias resource.Event "load"|"unload"|"reload"|"error"
---@alias resource.Listener fun(name: string, message: string?)

local NONE = {}

local EVENT = arguments.one_of({ "load", "unload", "reload", "error" })

---@param manager resource.Manager
---@param event resource.Event
---@param listener resource.Listener
---@return fun() off
function events.on(manager, event, listener)
  arguments.check("on", "the event", event, EVENT)
  arguments.check("on", "the listener", listener, arguments.FUNCTION)
  local subscription = { listener = listener }
  local subscriptions = manager.listeners[event] or {}
  manager.listeners[event] = subscriptions
  subscriptions[#subscriptions + 1] = subscription
  return function()
    subscription.listener = nil
    for position, other in ipairs(subscriptions) do
      if other == subscription then
        table.remove(subscriptions, position)
        return
      end
    end
  end
end

---@param manager resource.Manager
---@param callback fun()
function events.defer(manager, callback)
  queue.push(manager.deferred, callback)
end

---@param file resource.File
---@param event resource.Event
---@param version { spec: resource.Type, message: string? }
function events.emit(file, event, version)
  local subscriptions = not version.spec.is_view and file.manager.listeners[event]
  local name, message = file.name, version.message
  for _, subscription in ipairs(subscriptions or NONE) do
    events.defer(file.manager, function()
      if subscription.listener then
        subscription.listener(name, message)
      end
    end)
  end
end

---@param manager resource.Manager
---@param ... any
---@return any ...
local function release(manager, ...)
  manager.holds = manager.holds - 1
  return ...
end

---Like `pcall`, but no event is delivered and no coroutine can yield until `work` ends.
---@param manager resource.Manager
---@param work function
---@param ... any
---@return boolean, any ...
function events.hold(manager, work, ...)
  -- A call at a new depth allocates. Let that fail here, rather than with the hold taken.
  core.protect(type, manager)
  manager.holds = manager.holds + 1
  return release(manager, core.protect(work, ...))
end

---Keeps what a callback raised, for `flush`. Of several errors the first is kept.
---@param manager resource.Manager
---@param raised any
function events.keep_error(manager, raised)
  manager.raised = manager.raised or { raised }
end

---@param manager resource.Manager
function events.deliver(manager)
  local deferred = manager.deferred
  while manager.holds == 0 and queue.size(deferred) > 0 do
    local is_ok, raised = events.hold(manager, queue.pop(deferred))
    if not is_ok then
      events.keep_error(manager, raised)
    end
  end
end

---Ends a public call: delivers the events, then raises what a callback raised.
---@param manager resource.Manager
function events.flush(manager)
  events.deliver(manager)
  local raised = manager.holds == 0 and manager.raised
  if raised then
    manager.raised = nil
    error(raised[1], 0)
  end
end

return events
