-- Warm reads, `patch` and `instantiate` against what one would write by hand.

local figure = require "bench.figure"
local inputs = require "bench.inputs"

local READS = { "present", "absent", "absent_row" }

local function reads(lab, kind)
  local name = inputs.rows().binary
  return table.unpack(lab:compare({
    { label = "resource", "hot.read", "resource", name, kind },
    { label = "bare", "hot.read", "bare", name, kind },
  }))
end

local function read_time(kind)
  return function(lab)
    return figure.ratio(reads(lab, kind))
  end
end

local function calls(lab, kind)
  return lab:compare({ { "hot.calls", inputs.rows().binary, kind } }, 1)[1]
end

---@param field "bytes"|"aborts"|"calls"
local function read_total(field)
  return function(lab)
    local rounds = {}
    for _, kind in ipairs(READS) do
      for round, count in ipairs((field == "calls" and calls or reads)(lab, kind)[field]) do
        rounds[round] = (rounds[round] or 0) + count
      end
    end
    return { rounds = rounds }
  end
end

local function patch_against(contender)
  return function(lab)
    local name = inputs.rows().binary
    return figure.ratio(table.unpack(lab:compare({
      { label = "patch", "hot.patch", "resource", name },
      { label = "by hand", "hot.patch", contender, name },
    })))
  end
end

local function instances(field)
  return function(lab)
    local all = lab:compare({
      { label = "deep copy", "hot.instantiate", "copy", inputs.prefab() },
      { label = "instantiate", "hot.instantiate", "resource", inputs.prefab() },
    })
    return figure.ratio(all[1], all[2], field)
  end
end

---@type bench.Measure[]
return {
  {
    name = "warm-present",
    title = "Warm read / a bare __index table",
    at_most = 1.1,
    take = read_time("present"),
  },
  {
    name = "warm-absent",
    title = "The same, of an absent field",
    at_most = 1.1,
    take = read_time("absent"),
  },
  {
    name = "warm-absent-row",
    title = "The same, of an absent row",
    at_most = 1.1,
    take = read_time("absent_row"),
  },
  {
    name = "warm-calls",
    title = "Functions that warm reads call",
    at_most = 0,
    take = read_total("calls"),
  },
  {
    name = "warm-bytes",
    title = "Bytes that warm reads allocate",
    at_most = 0,
    take = read_total("bytes"),
  },
  {
    name = "warm-aborts",
    title = "Traces that warm reads abort",
    at_most = 0,
    only_on = "luajit",
    take = read_total("aborts"),
  },
  {
    name = "patch-proxies",
    title = "patch / the same copy by hand",
    at_most = 3,
    take = patch_against("proxies"),
  },
  {
    name = "patch-plain",
    title = "patch / that copy of plain tables",
    at_most = 3,
    take = patch_against("plain"),
  },
  {
    name = "instantiate-time",
    title = "Deep copy / instantiate: time",
    at_least = 10,
    take = instances("seconds"),
  },
  {
    name = "instantiate-heap",
    title = "Deep copy / instantiate: heap",
    at_least = 10,
    take = instances("bytes"),
  },
}
