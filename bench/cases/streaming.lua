-- Background loads, and the cost of `update`.

local meter = require "bench.meter"
local resource = require "resource"
local rows = require "bench.inputs.rows"

local cases = {}

local FRAME = 1 / 60
local FRAME_BUDGET = 0.002
local SAMPLE_PERIOD = 3

local now = meter.now

---@return resource.Proxy[]
local function proxies_in(folder, count, extension)
  local proxies = {}
  for number = 1, count do
    proxies[number] = resource.proxy(("%s/%d.%s"):format(folder, number, extension))
  end
  return proxies
end

local function timed_update()
  local started = now()
  resource.update(FRAME)
  return now() - started
end

---Loads and decodes 1,000 PNG files. `how` is "blocking" or "background".
function cases.images(how, folder)
  resource.register("png", { syntax = "image" })
  local images = proxies_in(folder, 1000, "png")
  local seconds = meter.time(function()
    if how == "background" then
      resource.request(images):wait()
    end
    for _, image in ipairs(images) do
      resource.load(image)
    end
  end)
  local last_pixels = {}
  for number, image in ipairs(images) do
    last_pixels[number] = image.pixels:string(-64, -1)
  end
  return { seconds = seconds, check = meter.digest(last_pixels) }
end

---Runs frames until 1,000 ready loads are in, with loaders that take 0.1 to 1 ms.
function cases.budget(folder)
  local random, calls, slowest_call = rows.random(1), 0, 0
  resource.register("res", {
    load = function(tree)
      local started, duration = now(), random(10) / 10000
      repeat
      until now() - started >= duration
      calls, slowest_call = calls + 1, math.max(slowest_call, now() - started)
      return tree
    end,
  })
  resource.request(proxies_in(folder, 1000, "res"))
  local give_up = os.time() + 30
  while resource.stats().ready < 1000 do
    assert(os.time() < give_up, "the pool did not finish 1,000 loads")
  end
  meter.heap()
  -- A step of the collector can take milliseconds, and falls on whichever code allocates.
  collectgarbage("stop")
  local longest, stalls = 0, 0
  while calls < 1000 and stalls < 1000 do
    local before = calls
    longest = math.max(longest, timed_update())
    stalls = stalls + (calls == before and 1 or 0)
  end
  return { excess = longest - FRAME_BUDGET, call = slowest_call, stalls = stalls }
end

---The mean `update` of a minute in which `count` loaded files are not read.
function cases.idle(folder, count)
  for _, file in ipairs(proxies_in(folder, count, "res")) do
    rows.read(file[1])
  end
  local function play(seconds)
    for _ = 1, seconds / FRAME do
      resource.update(FRAME)
    end
  end
  play(5 * SAMPLE_PERIOD)
  local seconds = meter.fastest(4, function()
    play(60)
  end)
  assert(resource.stats().loaded == count)
  return { seconds = seconds / 60 * FRAME }
end

---The frames of one sample period, after 10,000 files were all read in the same frame.
function cases.sampling(folder)
  for _, file in ipairs(proxies_in(folder, 10000, "res")) do
    rows.read(file[1])
  end
  meter.heap()
  local longest, total = 0, 0
  for _ = 1, 1.9 * SAMPLE_PERIOD / FRAME do
    local seconds = timed_update()
    longest, total = math.max(longest, seconds), total + seconds
  end
  return { longest = longest, total = total, budget = FRAME_BUDGET }
end

---Switches a file with `count` cold proxies from its placeholder to its data, and back.
function cases.switch(name, count)
  resource.register("res", { mode = "async", placeholder = {} })
  local root, held, times = resource.proxy(name), {}, {}
  for position = 1, count do
    held[position] = resource.proxy(name .. ":" .. position)
  end
  meter.heap()
  for cycle = 1, 501 do
    local started = now()
    resource.load(root)
    resource.unload(root)
    times[cycle] = now() - started
  end
  table.sort(times)
  assert(held[count].id == nil and resource.load(root) and held[count].id == count)
  return { seconds = times[251] }
end

return cases
