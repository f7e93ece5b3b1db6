-- Tells the game's listeners what has happened to a file.

local calls = require "resource.calls"
local defer = require "resource.defer"

local arguments = defer "resource.arguments"

local events = {}

---@alias resource.Event "load"|"unload"|"reload"|"error"
---@alias resource.Listener fun(name: string, message: string?)

---@class resource.Events
---@field subscriptions { event: resource.Event, listener: resource.Listener? }[]
---@field counts table<string, integer> Of each event so far.
---@field host? resource.FailureHandler

---How a host's adapter deals with a file that has failed.
---@class resource.FailureHandler
---@field retry fun(file: resource.File, message: string): boolean Whether it reads the file in
---another way, in which case only the outcome of that is an event.
---@field report fun(file: resource.File, message: string) Is called if nobody listens.

local NAMES = { "load", "unload", "reload", "error" }

---@return resource.Events
function events.new()
  return { subscriptions = {}, counts = { load = 0, reload = 0, evict = 0 } }
end

---@param manager resource.Manager
---@param event resource.Event
---@param listener resource.Listener
---@return fun() off
function events.on(manager, event, listener)
  arguments.check("on", "the event", event, arguments.one_of(NAMES))
  arguments.check("on", "the listener", listener, arguments.FUNCTION)
  local subscription, all = { event = event, listener = listener }, manager.events.subscriptions
  all[#all + 1] = subscription
  return function()
    subscription.listener = nil
    for position, other in ipairs(all) do
      if other == subscription then
        table.remove(all, position)
      end
    end
  end
end

---@param manager resource.Manager
---@param handler resource.FailureHandler
function events.set_failure_handler(manager, handler)
  manager.events.host = handler
end

---A view has no events.
---@param file resource.File
---@param event resource.Event|"evict"
---@param message? string
function events.emit(file, event, message)
  local name, state, is_heard = file.name, file.manager.events, false
  local host = event == "error" and state.host
  if file.subject or host and host.retry(file, message or "") then
    return
  end
  state.counts[event] = (state.counts[event] or 0) + 1
  for _, subscription in ipairs(state.subscriptions) do
    if subscription.event == event then
      is_heard = true
      calls.later(file.manager, function()
        if subscription.listener then
          subscription.listener(name, message)
        end
      end)
    end
  end
  if host and not is_heard then
    host.report(file, message or "")
  end
end

return events
