-- Many Lua states in one C host, beside the first release.

local figure = require "bench.figure"
local inputs = require "bench.inputs"
local median = require("bench.lab").median
local release = require "bench.release"
local system = require "bench.system"

local HOST = "build/bench/states"
local STATES = 1000

local is_compiled = false

---@param label "release"|"ours"
---@param is_alone boolean Whether the library is found without its Lua files.
---@param case string Of bench/server.lua.
---@param count integer Of states.
---@return bench.Job
local function job(label, is_alone, case, count)
  if not is_compiled then
    local compile = "cc -O2 -o $0 bench/states.c $(pkg-config --cflags --libs lua5.4)"
    is_compiled = system.run({ "sh", "-c", compile, HOST }) ~= nil
  end
  local words = { HOST, "bench/server.lua", case, inputs.path(inputs.server()), count }
  return release.job(label, "lua5.4", words, is_alone)
end

---Our amount, with the release's beside it. Memory hardly varies, so one round will do.
local function amount(case, field, unit)
  return function(lab)
    local old, new = table.unpack(lab:compare({
      job("release", false, case, STATES),
      job("ours", false, case, STATES),
    }, 1))
    local detail = "the release has " .. figure.number(median(old[field]) / unit)
    return { rounds = { median(new[field]) / unit }, detail = detail }
  end
end

local function faster_require(is_alone, field)
  return function(lab)
    local old, new = table.unpack(lab:compare({
      job("release", is_alone, "require", 20),
      job("ours", is_alone, "require", 20),
    }, 3 * lab.rounds))
    return figure.ratio(
      { label = old.label, seconds = old[field] },
      { label = new.label, seconds = new[field] }
    )
  end
end

local function parsed_once(lab)
  local samples = lab:compare({ job("ours", false, "source", STATES) }, 1)[1]
  return figure.ratio(
    { label = "first", seconds = samples.first },
    { label = "later", seconds = samples.later }
  )
end

---@type bench.Measure[]
local measures = {
  {
    name = "server-pss",
    title = "The process's PSS in MB, if each collects its garbage after reading",
    at_most = 600,
    take = amount("read_and_collect", "bytes", 1e6),
  },
  {
    name = "server-peak",
    title = "The same, if none does",
    at_most = 600,
    take = amount("read", "bytes", 1e6),
  },
  {
    name = "server-heap",
    title = "A state's heap once its rows are let go, in kB",
    at_most = 200,
    take = amount("read", "heap", 1e3),
  },
  {
    name = "server-file",
    title = "Its heap for each open file, in kB",
    at_most = 1,
    take = amount("file", "bytes", 1e3),
  },
  {
    name = "server-threads",
    title = "Threads that the later states add",
    at_most = 0,
    take = amount("request", "threads", 1),
  },
  {
    name = "server-mappings",
    title = "Mappings that they add",
    at_most = 0,
    take = amount("request", "mappings", 1),
  },
  {
    name = "server-source",
    title = "Loading a JSON source: the first state / a later one",
    take = parsed_once,
  },
  {
    name = "server-require",
    title = "require in the first state: the release / ours",
    at_least = 3,
    take = faster_require(false, "first"),
  },
  {
    name = "server-require-later",
    title = "The same, in later states",
    at_least = 10,
    take = faster_require(false, "later"),
  },
  {
    name = "server-alone",
    title = "require from the library alone, in the first state",
    at_least = 3,
    take = faster_require(true, "first"),
  },
  {
    name = "server-alone-later",
    title = "The same, in later states",
    at_least = 10,
    take = faster_require(true, "later"),
  },
}

for _, measure in ipairs(measures) do
  measure.only_on = "lua5.4"
end

return measures
