-- Who is told of events.

local arguments = require "resource.arguments"

local listeners = {}

local NAMES = { "load", "unload", "reload", "error" }

---@param manager resource.Manager
---@param event resource.Event
---@param listener resource.Listener
---@return fun() off
function listeners.on(manager, event, listener)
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
function listeners.set_failure_handler(manager, handler)
  manager.events.host = handler
end

return listeners
