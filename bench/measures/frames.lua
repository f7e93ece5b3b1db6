-- A running game.

local figure = require "bench.figure"
local inputs = require "bench.inputs"
local release = require "bench.release"

local FRAME_BUDGET = 0.002
-- Each of these plays for some seconds.
local ROUNDS = 3

local function game(label, contender, count, streaming)
  local scene, items = inputs.entities(count), inputs.rows().binary
  return { label = label, "frames.play", contender, scene, items, streaming, inputs.small_files() }
end

local function against_plain(contender, count)
  return function(lab)
    local ours = game(contender, contender, count, "no")
    local all = lab:compare({ ours, game("plain", "plain", count, "no") }, ROUNDS)
    return figure.ratio(table.unpack(all))
  end
end

local function while_streaming(count, streaming)
  return function(lab)
    local quiet = game("quiet", "proxies", count, "no")
    local all = lab:compare({ game("streaming", "proxies", count, streaming), quiet }, ROUNDS)
    return figure.ratio(
      { label = "streaming", seconds = all[1].slow },
      { label = "not", seconds = all[2].slow }
    )
  end
end

---One field of a case's result, in `unit`s.
---@param get_job fun(): bench.Job
local function amount(field, unit, rounds, get_job)
  return function(lab)
    local each = {}
    for round, value in ipairs(lab:compare({ get_job() }, rounds)[1][field]) do
      each[round] = value / unit
    end
    return { rounds = each }
  end
end

local function after_walk(open)
  return amount("seconds", FRAME_BUDGET, ROUNDS, function()
    return { "frames.after_walk", open, inputs.million_rows() }
  end)
end

local function lookups(open)
  return amount("bytes", 1e6, 1, function()
    return { "frames.lookups", open, inputs.million_rows() }
  end)
end

local function scene(field)
  return function(lab)
    local words = { lab.lua, "bench/case.lua", "frames.scene", inputs.scene() }
    local old, new = table.unpack(lab:compare({
      release.job("release", lab.lua, words),
      release.job("ours", lab.lua, words),
    }, ROUNDS))
    return figure.ratio(
      { label = old.label, seconds = old[field] },
      { label = new.label, seconds = new[field] }
    )
  end
end

---@type bench.Measure[]
return {
  {
    name = "frame",
    title = "A frame of 5,000 entities: spawn and rows / plain tables",
    at_most = 1.15,
    is_headline = true,
    take = against_plain("spawn", 5000),
  },
  {
    name = "frame-large",
    title = "The same, of 20,000",
    at_most = 1.15,
    take = against_plain("spawn", 20000),
  },
  {
    name = "frame-proxies",
    title = "A frame of 5,000 entities: proxies / plain tables",
    is_headline = true,
    take = against_plain("proxies", 5000),
  },
  {
    name = "stream",
    title = "Its 99th percentile: streaming with reads = false / not streaming",
    at_most = 1.3,
    is_headline = true,
    take = while_streaming(5000, "unread"),
  },
  {
    name = "stream-large",
    title = "The same, of 20,000",
    at_most = 1.3,
    take = while_streaming(20000, "unread"),
  },
  {
    name = "stream-reads",
    title = "Of 5,000, without reads = false",
    at_most = 2,
    take = while_streaming(5000, "reads"),
  },
  {
    name = "stream-reads-large",
    title = "The same, of 20,000",
    at_most = 2,
    take = while_streaming(20000, "reads"),
  },
  {
    name = "longest-walk",
    title = "The longest update / its budget, after a walk of 1,000,000 rows",
    at_most = 2,
    take = after_walk("rows"),
  },
  {
    name = "longest-walk-proxies",
    title = "The same, through proxies",
    at_most = 2,
    take = after_walk("proxy"),
  },
  {
    name = "longest-idle",
    title = "The same, as 100,000 files idle out",
    at_most = 2,
    take = amount("seconds", FRAME_BUDGET, ROUNDS, function()
      return { "frames.idling_out", inputs.small_files() }
    end),
  },
  {
    name = "longest-save",
    title = "The same, when a watched JSON file of 60 MB changes",
    at_most = 2,
    take = amount("seconds", FRAME_BUDGET, ROUNDS, function()
      return { "frames.large_save", inputs.source("json", 360000) }
    end),
  },
  {
    name = "lookups",
    title = "MB of heap under 100 lookups a second in 1,000,000 rows",
    at_most = 3,
    take = lookups("rows"),
  },
  {
    name = "lookups-proxies",
    title = "The same, through proxies",
    at_most = 3,
    take = lookups("proxy"),
  },
  {
    name = "edit",
    title = "Frames until a save is seen among 20,000 watched files",
    at_most = 30,
    take = amount("frames", 1, 1, function()
      return { "frames.edit", inputs.small_files() }
    end),
  },
  {
    name = "scene",
    title = "Instantiating 50,000 children: the release / ours",
    at_least = 3,
    take = scene("made"),
  },
  {
    name = "scene-reload",
    title = "Reloading one of their bases: the release / ours",
    at_least = 10,
    take = scene("reloaded"),
  },
}
