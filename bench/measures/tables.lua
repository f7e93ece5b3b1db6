-- A large table against the other ways to load it.

local figure = require "bench.figure"
local inputs = require "bench.inputs"
local median = require("bench.lab").median
local resource = require "resource"
local system = require "bench.system"

local ROW = 54321
-- Opening takes microseconds, so it can afford the rounds that its noise needs.
local MANY_ROUNDS = 51

---@param peers bench.Samples[]
---@param label? string The fastest when absent.
---@return bench.Samples
local function choose(peers, label)
  local chosen
  for _, peer in ipairs(peers) do
    local is_faster = not chosen or median(peer.seconds) < median(chosen.seconds)
    if peer.label == label or not label and is_faster then
      chosen = peer
    end
  end
  return chosen
end

---@param all bench.Samples[] This library's first.
---@param label? string A peer; the fastest when absent.
---@param field? "seconds"|"bytes"
---@return bench.Figure
local function lead_over(all, label, field)
  local chosen = choose({ table.unpack(all, 2) }, label)
  local result = figure.ratio(chosen, all[1], field)
  result.contenders = all
  return result
end

local function first_read(lab)
  return lead_over(lab:compare(lab:against_peers("tables.first", inputs.rows(), ROW)))
end

local function next_file(lab)
  local jobs = lab:against_peers("tables.first", inputs.rows(), ROW)
  jobs[1][1], jobs[1][5] = "tables.next_file", inputs.million_rows()
  return lead_over(lab:compare(jobs))
end

local function growth(label, get_name, key)
  return function(lab)
    return figure.ratio(table.unpack(lab:compare({
      { label = label, "tables.first", "resource", get_name(), key },
      { label = "100,000", "tables.first", "resource", inputs.rows().binary, ROW },
    }, MANY_ROUNDS)))
  end
end

local function some_rows(field)
  return function(lab)
    return lead_over(lab:compare(lab:against_peers("tables.some", inputs.rows())), nil, field)
  end
end

local function some_floor(lab)
  local jobs = lab:against_peers("tables.some", inputs.rows())
  table.remove(jobs, 1)
  jobs[#jobs + 1] = { label = "floor", "tables.some_floor" }
  local peers = lab:compare(jobs)
  local floor = table.remove(peers)
  return figure.ratio(choose(peers), floor)
end

local function copy_against(peer)
  return function(lab, value)
    return lead_over(lab:compare(lab:against_peers("tables.whole", value)), peer)
  end
end

local function through_proxies(case)
  return function(lab, value)
    return lead_over(lab:compare({
      { label = "resource", case, value.binary },
      { label = "cjson", "tables.whole", "cjson", value.minified },
    }))
  end
end

local function some_with_rows(lab)
  local jobs = lab:against_peers("tables.some", inputs.rows())
  jobs[1][2] = "rows"
  return lead_over(lab:compare(jobs))
end

local function get_whole(lab, value)
  return lead_over(lab:compare({
    { label = "resource", "tables.whole", "get", value.binary },
    { label = "cjson", "tables.whole", "cjson", value.minified },
  }))
end

local function every_row(lab, value)
  return lead_over(lab:compare({
    { label = "resource", "tables.every_row", value.binary, "rows" },
    { label = "cjson", "tables.every_row", value.minified, "cjson" },
  }))
end

local function walk_floor(lab, value)
  return figure.ratio(table.unpack(lab:compare({
    { label = "cjson", "tables.whole", "cjson", value.minified },
    { label = "floor", "tables.floor", value.binary },
  })))
end

local function json_source(lab, value)
  local root = resource.decode(system.read(inputs.path(value.json)), "json")
  local last = ""
  for name, item in pairs(root) do
    last = type(name) == "string" and item ~= resource.null and name > last and name or last
  end
  local key = root[1] ~= nil and 1 or ":" .. last
  return lead_over(lab:compare({
    { label = "resource", "tables.root_key", "resource", value.json, key },
    { label = "cjson", "tables.root_key", "cjson", value.json, key },
  }))
end

local function size(_, value)
  return figure.ratio(
    { label = "binary", bytes = { system.size(inputs.path(value.binary)) } },
    { label = "JSON", bytes = { system.size(inputs.path(value.minified)) } },
    "bytes"
  )
end

local function on_rows(take)
  return function(lab)
    return take(lab, inputs.rows())
  end
end

local function on_corpus(take)
  return function(lab)
    return figure.mean(inputs.corpus(), function(value)
      return take(lab, value)
    end)
  end
end

---@type bench.Measure[]
return {
  {
    name = "open",
    title = "Open and first read: fastest peer / ours",
    at_least = 300,
    take = first_read,
    chart = "Open, and read one field",
  },
  { name = "open-next", title = "The same, after another file", take = next_file },
  {
    name = "open-million",
    title = "The same: 1,000,000 rows / 100,000",
    at_most = 1.5,
    take = growth("1,000,000", inputs.million_rows, ROW),
  },
  {
    name = "open-keys",
    title = "The same: 1,000,000 string keys / 100,000 rows",
    at_most = 1.5,
    take = growth("keys", inputs.million_keys, "item_" .. ROW),
  },
  {
    name = "get-cjson",
    title = "get: cjson / ours",
    at_least = 1.3,
    take = on_rows(get_whole),
  },
  {
    name = "rows-some",
    title = "1% of the rows, with rows: fastest peer / ours",
    at_least = 40,
    take = some_with_rows,
  },
  {
    name = "rows-all",
    title = "Every row by field name: cjson / rows",
    at_least = 1.3,
    take = on_rows(every_row),
  },
  {
    name = "some-time",
    title = "The same, with proxies",
    at_least = 30,
    take = some_rows("seconds"),
    chart = "Open, and read 1% of the rows",
  },
  {
    name = "some-heap",
    title = "1% of the rows: its heap / ours",
    at_least = 30,
    take = some_rows("bytes"),
  },
  { name = "some-floor", title = "The floor of that read: fastest peer / it", take = some_floor },
  {
    name = "copy-cjson",
    title = "copy: cjson / ours",
    at_least = 2,
    take = on_rows(copy_against("cjson")),
  },
  {
    name = "copy-cjson-corpus",
    title = "The same, on the corpus",
    at_least = 2,
    take = on_corpus(copy_against("cjson")),
  },
  {
    name = "copy-fastest",
    title = "copy: fastest peer / ours",
    at_least = 1,
    take = on_rows(copy_against(nil)),
    chart = "All of it, as plain tables",
  },
  {
    name = "copy-fastest-corpus",
    title = "The same, on the corpus",
    at_least = 1,
    take = on_corpus(copy_against(nil)),
  },
  {
    name = "walk-pairs",
    title = "Walk with pairs: cjson.decode / ours",
    at_least = 1,
    take = on_rows(through_proxies("tables.walk")),
  },
  {
    name = "walk-pairs-corpus",
    title = "The same, on the corpus",
    at_least = 1,
    take = on_corpus(through_proxies("tables.walk")),
  },
  {
    name = "walk-fields",
    title = "Walk by field name: cjson.decode / ours",
    at_least = 1,
    take = on_rows(through_proxies("tables.every_row")),
  },
  { name = "walk-floor", title = "The floor of a walk: cjson / it", take = on_rows(walk_floor) },
  { name = "walk-floor-corpus", title = "The same, on the corpus", take = on_corpus(walk_floor) },
  {
    name = "json",
    title = "JSON source, first read: cjson / ours",
    at_least = 1,
    take = on_rows(json_source),
  },
  {
    name = "json-corpus",
    title = "The same, on the corpus",
    at_least = 1,
    take = on_corpus(json_source),
  },
  { name = "size", title = "File size / minified JSON", at_most = 1 / 3, take = on_rows(size) },
  {
    name = "size-corpus",
    title = "The same, on the corpus",
    at_most = 0.4,
    take = on_corpus(size),
  },
}
