-- Usage: states bench/server.lua CASE FOLDER STATES
-- Directs the states of bench/states.c, and prints numbers as bench/case.lua does.

local run = rawget(_G, "run") ---@type fun(state: integer, code: string): number

local case, folder, count = ...
count = assert(tonumber(count))

local FILES = 101

local REQUIRE = [[
  local started = now()
  resource = require "resource"
  return now() - started
]]

-- The first release has no `rows`.
local READ = [[
  local open, sum = resource.rows or resource.proxy, 0
  lists = {}
  local function read(name, length, wanted)
    local list = open(name)
    lists[#lists + 1] = list
    for step = 1, wanted do
      local row = list[(%d + step * 7919) %% length + 1]
      sum = sum + row.price + row.stats.atk + #row.tags[1]
    end
  end
  read("large.res", 50000, 200)
  for number = 1, %d do
    read(number .. ".res", 200, 5)
  end
  return sum
]]

local REST = [[
  for _ = 1, 4 do
    resource.update(3)
    collectgarbage()
  end
  collectgarbage()
  return collectgarbage("count") * 1024
]]

---@param name string A file of /proc/self.
---@return string
local function about_process(name)
  local file = assert(io.open("/proc/self/" .. name))
  return file:read("a"), file:close()
end

---@return integer threads, integer mappings Of the files that are read.
local function holdings()
  local _, mappings = about_process("maps"):gsub("%.res\n", "")
  return tonumber(about_process("status"):match("Threads:%s*(%d+)")), mappings
end

---@param state integer
local function start(state)
  local seconds = run(state, REQUIRE)
  run(state, ("resource.mount %q"):format(folder))
  return seconds
end

local cases = {}

function cases.require()
  local later = {}
  for state = 1, count do
    later[state] = run(state, REQUIRE)
  end
  local first = table.remove(later, 1)
  table.sort(later)
  return { first = first, later = later[math.ceil(#later / 2)] }
end

---@param is_collected boolean Whether each state collects its garbage once it has read.
local function read_in_all(is_collected)
  local check = 0
  for state = 1, count do
    start(state)
    check = check + run(state, READ:format(state, FILES - 1))
    run(state, is_collected and "collectgarbage() collectgarbage()" or "")
  end
  local bytes = about_process("smaps_rollup"):match("\nPss:%s*(%d+)") * 1024
  return { check = check, bytes = bytes, heap = run(count, REST) }
end

function cases.read()
  return read_in_all(false)
end

function cases.read_and_collect()
  return read_in_all(true)
end

function cases.request()
  local threads, mappings = 0, 0
  for state = 1, count do
    start(state)
    run(state, 'resource.request("large.res"):wait()')
    if state == 1 then
      threads, mappings = holdings()
    end
  end
  local all_threads, all_mappings = holdings()
  return { threads = all_threads - threads, mappings = all_mappings - mappings }
end

function cases.file()
  local heaps = {}
  for state, files in ipairs({ 0, 0, FILES - 1 }) do
    start(state)
    run(state, READ:format(state, files))
    heaps[state] = run(state, REST)
  end
  return { bytes = (heaps[3] - heaps[2]) / (FILES - 1) }
end

function cases.source()
  local times = {}
  for state = 1, count do
    start(state)
    times[state] = run(state, 'local at = now(); resource.load "large.json"; return now() - at')
  end
  local first = table.remove(times, 1)
  table.sort(times)
  return { first = first, later = times[math.ceil(#times / 2)] }
end

for key, number in pairs(cases[case]()) do
  print(("%s %.17g"):format(key, number))
end
-- Closing the states would free them piece by piece.
os.exit(0)
