-- What a case measures with, inside its own process.

local core = require "resource.core"
local resource = require "resource"

local meter = {}

---Seconds. BENCH_CLOCK=cpu gives steadier figures on a busy machine, but misses waiting.
meter.now = os.getenv("BENCH_CLOCK") == "cpu" and os.clock or core.now

---The bytes that are alive in Lua's heap.
---@return number
function meter.heap()
  collectgarbage()
  collectgarbage()
  return collectgarbage("count") * 1024
end

---Runs `work` once, right after a full collection and with the collector running.
---@param work fun(): any, any
---@return number seconds, any, any
function meter.time(work)
  local now = meter.now
  meter.heap()
  now()
  local started = now()
  local first, second = work()
  return now() - started, first, second
end

---The least of several times of `work`, and what it returned.
---@param tries integer
---@param work fun(): any
---@return number seconds, any
function meter.fastest(tries, work)
  local least, result = math.huge, nil
  for _ = 1, tries do
    local seconds, value = meter.time(work)
    least, result = math.min(least, seconds), value
  end
  return least, result
end

local MODULUS = 67108859

local hashes = setmetatable({}, {
  __index = function(known, text)
    local hash = #text
    for position = 1, #text do
      hash = (hash * 257 + text:byte(position)) % MODULUS
    end
    known[text] = hash
    return hash
  end,
})

---A hash of every key and value. It ignores what not all formats keep: order, nulls, and whether
---a key is `1` or `"1"`.
---@param value any
---@return number
function meter.digest(value)
  if type(value) == "number" then
    return hashes[("%.17g"):format(value + 0.0)]
  elseif type(value) == "string" or type(value) == "boolean" then
    return hashes[type(value) .. tostring(value)]
  end
  local sum = 1
  for key, item in resource.pairs(value) do
    if item ~= resource.null then
      local of_key, of_item = meter.digest(tonumber(key) or key), meter.digest(item)
      sum = (sum + (of_key + 1) * (of_item + 1) % MODULUS * (of_item + 2)) % MODULUS
    end
  end
  return sum
end

return meter
