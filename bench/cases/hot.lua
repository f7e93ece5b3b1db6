-- What a game does over and over with data that is in memory.

local meter = require "bench.meter"
local resource = require "resource"
local rows = require "bench.inputs.rows"

local cases = {}

local ROWS = 1000
local TRIES = 7

---An empty table in front of each table of `value`: the cheapest proxy that Lua allows.
local function bare(value)
  for key, item in pairs(value) do
    value[key] = type(item) == "table" and bare(item) or item
  end
  return setmetatable({}, { __index = value })
end

local READS = {}

function READS.present(list)
  local sum = 0
  for position = 1, ROWS do
    sum = sum + list[position].stats.atk
  end
  return sum
end

function READS.absent(list)
  local sum = 0
  for position = 1, ROWS do
    sum = sum + (list[position].stats.luck or 1)
  end
  return sum
end

function READS.absent_row(list)
  local sum = 0
  for position = 1, ROWS do
    sum = sum + (list[-position] or 1)
  end
  return sum
end

local function count_calls(work, ...)
  local calls = 0
  debug.sethook(function()
    calls = calls + 1
  end, "c")
  work(...)
  debug.sethook()
  return calls
end

---The functions that a second pass over 1,000 rows calls.
function cases.calls(name, kind)
  if jit then
    jit.off() -- Compiled code runs no hooks.
  end
  local list, read = resource.proxy(name), READS[kind]
  read(list)
  return { calls = count_calls(read, list) - count_calls(function() end) }
end

---Reads the same 1,000 rows many times.
function cases.read(contender, name, kind)
  local list = contender == "resource" and resource.proxy(name) or bare(rows.make(ROWS))
  local read, passes, aborts = READS[kind], jit and 2000 or 300, 0
  local function work()
    local sum = 0
    for _ = 1, passes do
      sum = sum + read(list)
    end
    return sum
  end
  read(list)
  if jit then
    jit.flush()
    jit.attach(function(event, _, _, _, reason)
      -- LuaJIT gives up an outer loop until the inner one is compiled, whatever either reads.
      local is_routine = tostring(require("jit.vmdef").traceerr[reason]):find("loop")
      aborts = aborts + (event == "abort" and not is_routine and 1 or 0)
    end, "trace")
  end
  local seconds, sum = meter.fastest(TRIES, work)
  -- The compiler's own traces are in the heap too, so the loop is compiled before the count.
  local bytes = math.huge
  collectgarbage("stop")
  for _ = 1, 3 do
    local before = collectgarbage("count")
    work()
    bytes = math.min(bytes, (collectgarbage("count") - before) * 1024)
  end
  return { seconds = seconds / passes / ROWS, bytes = bytes, aborts = aborts, check = sum }
end

local function patching_by_hand(pairs)
  return function(row, attack)
    local copy, stats = {}, {}
    for key, value in pairs(row) do
      copy[key] = value
    end
    for key, value in pairs(row.stats) do
      stats[key] = value
    end
    copy.stats, stats.atk = stats, attack
    return copy
  end
end

local PATCHES = {
  plain = patching_by_hand(pairs),
  proxies = patching_by_hand(resource.pairs),
  resource = function(row, attack)
    return resource.patch(row, { stats = { atk = attack } })
  end,
}

---Makes a copy of each of 1,000 rows with one nested field changed.
function cases.patch(contender, name)
  local list = contender == "plain" and rows.make(ROWS) or resource.proxy(name)
  local patch, passes, patched = PATCHES[contender], 20, {}
  local seconds = meter.fastest(TRIES, function()
    for pass = 1, passes do
      for position = 1, ROWS do
        patched[position] = patch(list[position], pass)
      end
    end
  end)
  return { seconds = seconds / passes / ROWS, check = meter.digest(patched) }
end

local function deep_copy(value)
  local copy = {}
  for key, item in pairs(value) do
    copy[key] = type(item) == "table" and deep_copy(item) or item
  end
  return copy
end

---Makes 10,000 entities and keeps them.
function cases.instantiate(contender, name)
  local make, prefab, count = deep_copy, require "bench.inputs.prefab", 10000
  if contender == "resource" then
    make, prefab = resource.instantiate, resource.proxy(name)
  end
  local entities = {}
  for position = 1, count do
    entities[position] = false
  end
  local before = meter.heap()
  local seconds = meter.time(function()
    for position = 1, count do
      entities[position] = make(prefab)
    end
  end)
  local bytes = meter.heap() - before
  return { seconds = seconds / count, bytes = bytes / count, check = meter.digest(entities[count]) }
end

return cases
