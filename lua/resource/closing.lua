-- `close`: takes everything of a manager out of memory.

local File = require "resource.file"
local calls = require "resource.calls"
local core = require "resource.native"
local errors = require "resource.errors"
local pooling = require "resource.pooling"
local unloading = require "resource.unloading"

-- Bounded, as a listener may load each file again that is unloaded.
local CLOSING_ROUNDS = 8

---@param manager resource.Manager
local function close(manager)
  if manager.watcher then
    require("resource.watcher").set(manager, false)
  end
  -- Hooks and listeners may read files that are gone already, which loads them again.
  for _ = 1, CLOSING_ROUNDS do
    for _, job in ipairs(core.list_keys(manager.jobs)) do
      job:cancel()
    end
    unloading.unload(core.list_keys(manager.active))
    calls.deliver(manager)
  end
  -- The pool is about to forget what they have asked for since.
  for _, file in ipairs(core.list_keys(manager.active)) do
    pooling.cancel(file)
    File.tell_waiters(file)
  end
  manager.io:close()
end

---@param manager resource.Manager
return function(manager)
  if manager.building[1] and not core.is_in_finalizer() then
    errors.raise("close: cannot be called from a loader")
  end
  calls.change(manager, close)
end
