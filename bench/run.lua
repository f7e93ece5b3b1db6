-- Takes the measures and prints their table. `make bench` builds the library and runs this.

local Lab = require "bench.lab"
local chart = require "bench.chart"
local docs = require "bench.docs"
local inputs = require "bench.inputs"
local report = require "bench.report"
local system = require "bench.system"

local USAGE = [[
Usage: make bench [ARGS="[NAME...] [--lua=lua5.4|luajit] [--rounds=5]"]
       make bench ARGS=--write-docs
A NAME keeps the measures whose names start with it: ]]

local CHART = "build/bench/performance.svg"

---@class bench.Measure
---@field name string
---@field title string
---@field at_least? number|table<string, number> By interpreter, where they differ.
---@field at_most? number
---@field only_on? string An interpreter.
---@field chart? string The title of its panel in the chart.
---@field is_headline? boolean Whether docs/performance.md has it.
---@field group? string
---@field take fun(lab: bench.Lab): bench.Figure? `nil` if it cannot be taken here.

---@alias bench.Lua { command: string, title: string }

---@type bench.Lua[]
local LUAS = { { command = "lua5.4", title = "Lua 5.4" }, { command = "luajit", title = "LuaJIT" } }

local GROUPS = {
  { "tables", "A large table" },
  { "hot", "Data in memory" },
  { "files", "Many files" },
  { "frames", "A running game" },
  { "server", "1,000 states in one process" },
  { "scaling", "Ten times the input / the input" },
}

---@type bench.Measure[]
local MEASURES = {}
for _, group in ipairs(GROUPS) do
  for _, measure in ipairs(require("bench.measures." .. group[1])) do
    measure.group, MEASURES[#MEASURES + 1] = group[2], measure
  end
end

local function filter(list, is_kept)
  local kept = {}
  for _, item in ipairs(list) do
    kept[#kept + 1] = is_kept(item) and item or nil
  end
  return kept
end

local function refuse(word)
  local names = {}
  for position, measure in ipairs(MEASURES) do
    names[position] = measure.name
  end
  io.stderr:write(("'%s' is no measure or option.\n"):format(word))
  io.stderr:write(USAGE, table.concat(names, " "), "\n")
  os.exit(2)
end

local is_for_docs = #arg == 1 and arg[1] == "--write-docs"

---@return bench.Measure[], bench.Lua[], integer rounds
local function read_arguments()
  local is_chosen, luas, rounds = {}, LUAS, 5
  for _, word in ipairs(is_for_docs and {} or arg) do
    local named = filter(MEASURES, function(measure)
      return measure.name:sub(1, #word) == word
    end)
    local interpreters = filter(LUAS, function(lua)
      return word == "--lua=" .. lua.command
    end)
    local count = tonumber(word:match("^%-%-rounds=([1-9]%d*)$"))
    if not (named[1] or interpreters[1] or count) then
      refuse(word)
    end
    for _, measure in ipairs(named) do
      is_chosen[measure] = true
    end
    luas, rounds = interpreters[1] and interpreters or luas, count or rounds
  end
  local measures = filter(MEASURES, function(measure)
    if is_for_docs then
      return measure.is_headline
    end
    return is_chosen[measure] or next(is_chosen) == nil
  end)
  return measures, luas, rounds
end

local measures, luas, rounds = read_arguments()
if not (os.getenv("RESOURCE_CORPUS") or is_for_docs) then
  io.stderr:write("The corpus measures need RESOURCE_CORPUS: a folder of JSON and Lua files.\n")
end
inputs.prepare()

local labs, results, has_failed = {}, {}, false
for position, measure in ipairs(measures) do
  results[position] = { measure = measure, figures = {} }
  for _, lua in ipairs(luas) do
    labs[lua] = labs[lua] or Lab.new(lua.command, rounds)
    if (measure.only_on or lua.command) == lua.command then
      local is_taken, own = pcall(measure.take, labs[lua])
      local details = is_taken and (own and report.details(own) or "not run") or "FAILED: " .. own
      io.stderr:write(("%s on %s: %s\n"):format(measure.name, lua.title, details))
      results[position].figures[lua.command] = is_taken and own or nil
      has_failed = has_failed or not is_taken
    end
  end
end
local summary = report.table(results, luas)
print("\n" .. summary)

local charted = filter(results, function(result)
  return result.measure.chart
    and #filter(luas, function(lua)
      return result.figures[lua.command]
    end) == #luas
end)
if charted[1] then
  local path = is_for_docs and docs.CHART or CHART
  system.write(path, chart(charted, luas))
  print("The chart is " .. path)
end
if is_for_docs then
  docs.write({ results = report.headlines(results, luas) }, luas)
end
if has_failed then
  io.stderr:write("Some measures failed; see above.\n")
  os.exit(1)
end
