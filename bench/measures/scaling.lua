-- Ten times the input against the input. All of it is native or runs once, so one Lua is enough.

local figure = require "bench.figure"
local inputs = require "bench.inputs"

-- "About ten times": the larger input leaves the processor's caches, and arrays double in steps.
local MOST = 15

---@type bench.Measure[]
local measures = {}

---@param name string
---@param title string
---@param size integer
---@param get_job fun(size: integer): bench.Job
local function add(name, title, size, get_job)
  for _, cost in ipairs({ { "time", "seconds" }, { "memory", "bytes" } }) do
    measures[#measures + 1] = {
      name = ("scale-%s-%s"):format(name, cost[1]),
      title = ("%s: %s"):format(title, cost[1]),
      at_most = MOST,
      only_on = "lua5.4",
      take = function(lab)
        local large, small = get_job(10 * size), get_job(size)
        large.label, small.label = "large", "small"
        local all = lab:compare({ large, small })
        return figure.ratio(all[1], all[2], cost[2])
      end,
    }
  end
end

for _, extension in ipairs({ "json", "lua", "toml", "yaml", "csv", "xlsx" }) do
  add(extension, "Loading ." .. extension, 10000, function(count)
    return { "scaling.import", inputs.source(extension, count), count }
  end)
end

add("png", "Loading .png", 200, function(height)
  return { "scaling.import", inputs.image(height), height }
end)

add("encode", "encode", 10000, function(count)
  return { "scaling.encode", "binary", count }
end)

for _, command in ipairs({ "pack", "check" }) do
  add(command, command, 100, function(count)
    return { "scaling." .. command, inputs.sources(count) }
  end)
end

return measures
