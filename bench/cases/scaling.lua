-- Work whose time and peak memory should grow in step with its input.

local inputs = require "bench.inputs"
local meter = require "bench.meter"
local resource = require "resource"
local rows = require "bench.inputs.rows"
local system = require "bench.system"

local cases = {}

local PACKED = "build/bench/scaled.zip"

local function status(field)
  return system.read("/proc/self/status"):match(field .. ":%s*(%d+)") * 1024
end

---The time of `work`, and how far it raised the resident memory at its highest.
local function cost(work)
  meter.heap()
  -- Linux takes this as the request to forget the peak so far.
  system.write("/proc/self/clear_refs", "5")
  local before = status("VmRSS")
  local seconds, result = meter.time(work)
  return { seconds = seconds, bytes = status("VmHWM") - before }, result
end

function cases.import(name, count)
  resource.register("png", { syntax = "image" })
  local result, root = cost(function()
    return resource.load(name)
  end)
  assert((root.height or (root.rows or root)[count].id) == count)
  return result
end

function cases.encode(syntax, count)
  local list = rows.make(count)
  local result, bytes = cost(function()
    return resource.encode(list, syntax)
  end)
  assert(resource.decode(bytes, syntax)[count].id == count)
  return result
end

function cases.pack(folder)
  os.remove(PACKED)
  return (cost(function()
    return assert(resource.pack(inputs.path(folder), PACKED))
  end))
end

function cases.check(folder)
  local manager = resource.new()
  manager.mount(inputs.path(folder))
  return (cost(function()
    return assert(manager.check())
  end))
end

return cases
