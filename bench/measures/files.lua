-- Many files and many processes: streaming, packing and sharing.

local figure = require "bench.figure"
local inputs = require "bench.inputs"
local system = require "bench.system"

local function ratio_of(lab, above, below)
  return figure.ratio(table.unpack(lab:compare({ above, below })))
end

local function images(lab)
  return ratio_of(
    lab,
    { label = "blocking", "streaming.images", "blocking", inputs.images() },
    { label = "background", "streaming.images", "background", inputs.images() }
  )
end

local function budget(lab)
  return lab:compare({ { "streaming.budget", inputs.small_files() } })[1]
end

local function excess(lab)
  local samples = budget(lab)
  return figure.ratio(
    { label = "excess", seconds = samples.excess },
    { label = "loader", seconds = samples.call }
  )
end

local function stalls(lab)
  return { rounds = budget(lab).stalls }
end

local function idle(lab)
  return ratio_of(
    lab,
    { label = "10,000", "streaming.idle", inputs.small_files(), 10000 },
    { label = "100", "streaming.idle", inputs.small_files(), 100 }
  )
end

local function sampling(above, below)
  return function(lab)
    local samples = lab:compare({ { "streaming.sampling", inputs.small_files() } })[1]
    return figure.ratio(
      { label = above, seconds = samples[above] },
      { label = below, seconds = samples[below] }
    )
  end
end

local function switch(lab)
  return ratio_of(
    lab,
    { label = "100,000", "streaming.switch", inputs.rows().binary, 100000 },
    { label = "10", "streaming.switch", inputs.rows().binary, 10 }
  )
end

local function repack(lab)
  return ratio_of(
    lab,
    { label = "first", "shipping.pack", inputs.sources(2000), "empty" },
    { label = "again", "shipping.pack", inputs.sources(2000), "packed" }
  )
end

local function sharing(lab)
  if not system.size("/proc/self/status") then
    return nil
  end
  local all = lab:compare({
    { label = "8 readers", "shipping.shared", inputs.hundred_megabytes() },
    { label = "decoded", "shipping.decoded", inputs.hundred_megabytes() },
  }, 1)
  return figure.ratio(all[1], all[2], "bytes")
end

---@type bench.Measure[]
return {
  { name = "images", title = "1,000 PNGs: blocking / background", at_least = 1.6, take = images },
  {
    name = "update-excess",
    title = "1,000 loads ready: worst excess / a loader call",
    at_most = 1,
    take = excess,
  },
  { name = "update-stalls", title = "Its frames without progress", at_most = 0, take = stalls },
  { name = "update-idle", title = "Idle update: 10,000 files / 100", at_most = 2, take = idle },
  {
    name = "update-spread",
    title = "Sampling 10,000 files: all / the longest frame",
    at_least = 2,
    take = sampling("total", "longest"),
  },
  {
    name = "update-longest",
    title = "That frame / the frame budget",
    take = sampling("longest", "budget"),
  },
  {
    name = "switch",
    title = "Switching a cold file: 100,000 proxies / 10",
    at_most = 1.1,
    take = switch,
  },
  { name = "pack", title = "Packing 2,000 files: first / again", at_least = 10, take = repack },
  {
    name = "sharing",
    title = "100 MB file: PSS of 8 readers / of 1 decoder",
    at_most = 1,
    take = sharing,
  },
}
