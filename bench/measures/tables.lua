-- A large table against the other ways to load it.

local figure = require "bench.figure"
local inputs = require "bench.inputs"
local median = require("bench.lab").median
local resource = require "resource"
local system = require "bench.system"

local ROW = 54321
-- Opening takes microseconds, so it can afford the rounds that its noise needs.
local MANY_ROUNDS = 51

---@param all bench.Samples[] This library's first.
---@return bench.Figure
local function lead_over(all)
  local fastest = all[2]
  for position = 3, #all do
    fastest = median(all[position].seconds) < median(fastest.seconds) and all[position] or fastest
  end
  local result = figure.ratio(fastest, all[1])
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

local function from_the_start(lab)
  local jobs = {}
  for _, job in ipairs(lab:against_peers("", inputs.rows())) do
    -- The others take longer.
    if job.label == "resource" or job.label == "bytecode" or job.label == "string.buffer" then
      -- A child of the shell, or its clock would include the programs that had the process before.
      local words = { "sh", "-c", '"$0" bench/start.lua "$@" && :', lab.lua }
      table.move({ job.label, inputs.path(job[3]), ROW }, 1, 3, #words + 1, words)
      words.label, words.is_command = job.label, true
      jobs[#jobs + 1] = words
    end
  end
  return lead_over(lab:compare(jobs))
end

---`contender` against every peer.
local function race(case, contender)
  return function(lab, value)
    local jobs = lab:against_peers(case, value)
    jobs[1][2] = contender
    return lead_over(lab:compare(jobs))
  end
end

local function against_cjson(case, contender)
  return function(lab, value)
    return lead_over(lab:compare({
      { label = "resource", case, contender, value.binary },
      { label = "cjson", case, "cjson", value.minified },
    }))
  end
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
    at_least = 600,
    is_headline = true,
    take = first_read,
    chart = "Open, and read one field",
  },
  {
    name = "open-start",
    title = "The same from the start of the process, with require",
    at_least = 40,
    is_headline = true,
    take = from_the_start,
  },
  { name = "open-next", title = "The first, after another file", take = next_file },
  {
    name = "open-million",
    title = "The first: 1,000,000 rows / 100,000",
    at_most = 1.5,
    take = growth("1,000,000", inputs.million_rows, ROW),
  },
  {
    name = "open-keys",
    title = "The first: 1,000,000 string keys / 100,000 rows",
    at_most = 1.5,
    take = growth("keys", inputs.million_keys, "item_" .. ROW),
  },
  {
    name = "some",
    title = "Open and read 1% of the rows: fastest peer / rows",
    at_least = 40,
    is_headline = true,
    take = on_rows(race("tables.some", "rows")),
    chart = "Open, and read 1% of the rows",
  },
  {
    name = "some-proxies",
    title = "1% of the rows: fastest peer / proxies",
    take = on_rows(race("tables.some", "resource")),
  },
  {
    name = "every",
    title = "Every row by field name: cjson / rows",
    at_least = { ["lua5.4"] = 1.3, luajit = 2 },
    is_headline = true,
    take = on_rows(against_cjson("tables.every_row", "rows")),
  },
  {
    name = "every-proxies",
    title = "The same: cjson / proxies",
    take = on_rows(against_cjson("tables.every_row", "resource")),
  },
  {
    name = "walk",
    title = "Every value with pairs: cjson / rows",
    at_least = { ["lua5.4"] = 1.1, luajit = 1.5 },
    take = on_rows(against_cjson("tables.walk", "rows")),
  },
  {
    name = "walk-corpus",
    title = "The same, on the corpus",
    at_least = { ["lua5.4"] = 1.1, luajit = 1.5 },
    take = on_corpus(against_cjson("tables.walk", "rows")),
  },
  {
    name = "walk-proxies",
    title = "Every value with pairs: cjson / proxies",
    at_least = { ["lua5.4"] = 1.2, luajit = 1 },
    is_headline = true,
    take = on_rows(against_cjson("tables.walk", "resource")),
  },
  {
    name = "walk-proxies-corpus",
    title = "The same, on the corpus",
    at_least = { ["lua5.4"] = 1.2, luajit = 1 },
    take = on_corpus(against_cjson("tables.walk", "resource")),
  },
  {
    name = "get",
    title = "The whole file: cjson / get",
    at_least = { ["lua5.4"] = 1.3, luajit = 2 },
    is_headline = true,
    take = on_rows(against_cjson("tables.whole", "get")),
  },
  {
    name = "get-corpus",
    title = "The same, on the corpus",
    at_least = { ["lua5.4"] = 1.3, luajit = 2 },
    take = on_corpus(against_cjson("tables.whole", "get")),
  },
  {
    name = "get-fastest",
    title = "The whole file: fastest peer / get",
    is_headline = true,
    take = on_rows(race("tables.whole", "get")),
    chart = "All of it, as plain tables",
  },
  {
    name = "copy",
    title = "The whole file: cjson / copy",
    take = on_rows(against_cjson("tables.whole", "resource")),
  },
  {
    name = "json",
    title = "JSON source, first read: cjson / ours",
    at_least = 1,
    is_headline = true,
    take = on_rows(json_source),
  },
  {
    name = "json-corpus",
    title = "The same, on the corpus",
    at_least = 1,
    take = on_corpus(json_source),
  },
  {
    name = "size",
    title = "File size / minified JSON",
    at_most = 1 / 3,
    is_headline = true,
    take = on_rows(size),
  },
  {
    name = "size-corpus",
    title = "The same, on the corpus",
    at_most = 0.4,
    take = on_corpus(size),
  },
}
