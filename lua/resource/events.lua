-- Tells the game's listeners what has happened to a file.

local calls = require "resource.calls"

local events = {}

---@alias resource.Event "load"|"unload"|"reload"|"error"
---@alias resource.Listener fun(name: string, message: string?)

---@class resource.Events
---@field subscriptions { event: resource.Event, listener: resource.Listener? }[] See
---`listeners`, which writes this and `host`.
---@field counts table<string, integer> Of each event so far.
---@field host? resource.FailureHandler

---How a host's adapter deals with a file that has failed.
---@class resource.FailureHandler
---@field retry fun(file: resource.File, message: string): boolean Whether it reads the file in
---another way, in which case only the outcome of that is an event.
---@field report fun(file: resource.File, message: string) Is called if nobody listens.

---@return resource.Events
function events.new()
  return { subscriptions = {}, counts = { load = 0, reload = 0, evict = 0 } }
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
