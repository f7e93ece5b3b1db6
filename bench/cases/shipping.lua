-- Packing a folder, and sharing one file between processes.

local inputs = require "bench.inputs"
local meter = require "bench.meter"
local resource = require "resource"
local rows = require "bench.inputs.rows"
local system = require "bench.system"

local cases = {}

local PACKED = "build/bench/packed"
local WORKERS = 8
local ROWS_PER_WORKER = 10000

---`state` is "empty" to start without a target, or "packed" to keep the last one.
function cases.pack(folder, state)
  if state == "empty" then
    system.run({ "rm", "-rf", PACKED })
  end
  local seconds = meter.time(function()
    return resource.pack(inputs.path(folder), PACKED)
  end)
  local packed, last_rows = resource.new(), {}
  packed.mount(PACKED)
  for position, name in ipairs(packed.list()) do
    local list = name:find("%.json$") and packed.proxy(name)
    last_rows[position] = list and list[#list] or false
  end
  return { seconds = seconds, check = meter.digest(last_rows) }
end

---The memory of a process, with each shared page split between those that share it.
---@param process integer|"self"
---@return number bytes
local function proportional_size(process)
  return system.read("/proc/" .. process .. "/smaps_rollup"):match("\nPss:%s*(%d+)") * 1024
end

---Reports, then stays alive until its output is closed.
function cases.worker(name, seed)
  local list = resource.proxy(name)
  local sum = rows.read_scattered(list, ROWS_PER_WORKER, seed)
  print(("%s %.17g"):format(system.read("/proc/self/stat"):match("%d+"), sum))
  local filler = ("\n"):rep(4096)
  repeat
  until not (io.stdout:write(filler) and io.stdout:flush())
  return { rows = #list }
end

---Eight processes, alive at once, that have each read scattered rows.
function cases.shared(name)
  local workers, ids, sum, bytes = {}, {}, 0, 0
  for seed = 1, WORKERS do
    workers[seed] = system.start({ arg[-1], arg[0], "shipping.worker", name, seed })
    ids[seed] = workers[seed]:read("*n")
    sum = sum + workers[seed]:read("*n")
  end
  for _, id in ipairs(ids) do
    bytes = bytes + proportional_size(id)
  end
  for _, worker in ipairs(workers) do
    worker:close()
  end
  return { bytes = bytes, check = sum }
end

---One process that has decoded the file, and read the same rows.
function cases.decoded(name)
  local list, sum = resource.decode(system.read(inputs.path(name))), 0
  meter.heap()
  local bytes = proportional_size("self")
  for seed = 1, WORKERS do
    sum = sum + rows.read_scattered(list, ROWS_PER_WORKER, seed)
  end
  return { bytes = bytes, check = sum }
end

return cases
