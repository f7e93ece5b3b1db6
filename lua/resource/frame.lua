-- `update`: the work of one frame.

local arguments = require "resource.arguments"
local calls = require "resource.calls"
local core = require "resource.native"
local errors = require "resource.errors"
local eviction = require "resource.eviction"
local loading = require "resource.loading"
local recording = require "resource.recording"

local SECONDS = arguments.rule("a finite number of seconds that is not negative", function(value)
  return type(value) == "number" and value >= 0 and value < math.huge
end)

---@param manager resource.Manager
---@param dt? number
local function run(manager, dt)
  local last = core.now()
  local deadline = last + manager.config.frame_budget
  manager.usages.now = manager.usages.now + (dt or last - (manager.clock or last))
  manager.clock = last
  while manager.queued_count > 0 and loading.poll(manager) do
    calls.deliver(manager)
    -- The next load is expected to take as long as this one.
    local now = core.now()
    if now + (now - last) >= deadline then
      break
    end
    last = now
  end
  if manager.watcher then
    require("resource.watcher").run(manager, deadline)
  end
  recording.resume(manager)
  eviction.sample(manager, deadline)
  eviction.evict(manager, deadline)
end

---@param manager resource.Manager
---@param dt? number
return function(manager, dt)
  if dt ~= nil then
    arguments.check("update", "dt", dt, SECONDS)
  end
  if manager.calls.depth > 0 or core.is_reading() then
    errors.raise("update: cannot be called from a loader or a callback")
  end
  calls.run(manager, run, manager, dt)
end
