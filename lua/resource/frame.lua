-- `update`: the work of one frame.

local calls = require "resource.calls"
local core = require "resource.native"
local defer = require "resource.defer"
local eviction = require "resource.eviction"

local arguments = defer "resource.arguments"
local errors = defer "resource.errors"
local pooling = defer "resource.pooling"
local recording = defer "resource.recording"

---How long a frame may take if its work is a whole period behind. A program that calls `update`
---seldom has no frames to keep, and would otherwise never catch up.
---@param manager resource.Manager
---@param dt number
---@return number
local function catch_up_time(manager, dt)
  local config = manager.config
  return dt >= config.sample_period and math.huge or math.max(1.5 * config.frame_budget, dt / 12)
end

---@param manager resource.Manager
---@param dt? number
local function run(manager, dt)
  if not manager.clock then
    core.hold_rows()
  end
  local last = core.now()
  dt = dt or last - (manager.clock or last)
  local deadline, overtime = last + manager.config.frame_budget, last + catch_up_time(manager, dt)
  manager.usages.now, manager.clock = manager.usages.now + dt, last
  while (manager.queued_count > 0 or manager.errands) and pooling.poll(manager) do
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
  if manager.recorder then
    recording.resume(manager.recorder)
  end
  eviction.sample(manager, deadline, overtime)
  eviction.evict(manager, deadline, overtime)
end

---@param manager resource.Manager
---@param dt? number
return function(manager, dt)
  if dt ~= nil and not (type(dt) == "number" and dt >= 0 and dt < math.huge) then
    local rule = { expected = "a finite number of seconds that is not negative" }
    errors.raise("update: %s", arguments.refusal("dt", dt, rule --[[@as resource.Rule]]))
  end
  if manager.calls.depth > 0 or core.is_reading() then
    errors.raise("update: cannot be called from a loader or a callback")
  end
  calls.run(manager, run, manager, dt)
end
