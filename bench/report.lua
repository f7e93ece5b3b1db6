-- The table of results, in Markdown that is aligned for a terminal.

local figure = require "bench.figure"
local median = require("bench.lab").median

local report = {}

---@class bench.Result
---@field measure bench.Measure
---@field figures table<string, bench.Figure> By interpreter.

---@param measure bench.Measure
---@return string
local function target_of(measure)
  local bound = measure.at_least or measure.at_most
  return bound and ("%s %.3g"):format(measure.at_least and "≥" or "≤", bound) or ""
end

---@param measure bench.Measure
---@param own bench.Figure
---@return "met"|"MISSED"|""
local function verdict(measure, own)
  local middle = median(own.rounds)
  if not (measure.at_least or measure.at_most) then
    return ""
  end
  local is_met = middle >= (measure.at_least or -math.huge)
    and middle <= (measure.at_most or middle)
  return is_met and "met" or "MISSED"
end

---@param own bench.Figure
---@return string
local function with_spread(own)
  local least = figure.number(math.min(table.unpack(own.rounds)))
  local most = figure.number(math.max(table.unpack(own.rounds)))
  local middle = figure.number(median(own.rounds))
  return least == most and middle or ("%s (%s to %s)"):format(middle, least, most)
end

---@param lines string[][] The first is the header.
---@return string
local function align(lines)
  local widths, rule, out = {}, {}, {}
  for _, cells in ipairs(lines) do
    for column, cell in ipairs(cells) do
      widths[column] = math.max(widths[column] or 1, utf8.len(cell))
      rule[column] = ("-"):rep(widths[column])
    end
  end
  table.insert(lines, 2, rule)
  for number, cells in ipairs(lines) do
    for column in ipairs(widths) do
      local cell = cells[column] or ""
      cells[column] = cell .. (" "):rep(widths[column] - utf8.len(cell))
    end
    out[number] = "| " .. table.concat(cells, " | ") .. " |"
  end
  return table.concat(out, "\n")
end

---The medians behind one figure, as lines of text.
---@param own bench.Figure
---@return string
function report.details(own)
  local lines = { with_spread(own) .. (own.detail and ": " .. own.detail or "") }
  local times = {}
  for position, samples in ipairs(own.contenders or {}) do
    times[position] = samples.label .. " " .. figure.amount(median(samples.seconds), "seconds")
  end
  lines[2] = #times > 2 and table.concat(times, ", ") or nil
  for _, part in ipairs(own.parts or {}) do
    lines[#lines + 1] = ("%s: %s: %s"):format(part.name, with_spread(part), part.detail)
  end
  return table.concat(lines, "\n    ")
end

---@param results bench.Result[]
---@param luas bench.Lua[]
---@return string
function report.table(results, luas)
  local lines, counts = { { "Name", "Measure", "Target" } }, { met = 0, MISSED = 0, [""] = 0 }
  for _, lua in ipairs(luas) do
    table.move({ lua.title, "" }, 1, 2, #lines[1] + 1, lines[1])
  end
  local group
  for _, result in ipairs(results) do
    local measure = result.measure
    if measure.group ~= group then
      group = measure.group
      lines[#lines + 1] = { "", "**" .. group .. "**" }
    end
    local cells = { measure.name, measure.title, target_of(measure) }
    for _, lua in ipairs(luas) do
      local own = result.figures[lua.command]
      local word = own and verdict(measure, own) or ""
      local blank = (measure.only_on or lua.command) == lua.command and "not run" or ""
      counts[word] = counts[word] + 1
      table.move({ own and with_spread(own) or blank, word }, 1, 2, #cells + 1, cells)
    end
    lines[#lines + 1] = cells
  end
  return ("%s\n\n%d met, %d missed."):format(align(lines), counts.met, counts.MISSED)
end

---Every comparison that a peer won, single files of the corpus included.
---@param results bench.Result[]
---@param luas bench.Lua[]
---@return string
function report.losses(results, luas)
  local lines = { { "Name", "Lua", "Input", "The peer / this library" } }
  for _, result in ipairs(results) do
    for _, lua in ipairs(luas) do
      local own = result.figures[lua.command]
      for _, part in ipairs(own and own.parts or { own }) do
        if part.contenders and median(part.rounds) < 1 then
          lines[#lines + 1] = { result.measure.name, lua.title, part.name or "rows", part.detail }
        end
      end
    end
  end
  return lines[2] and align(lines) or "No peer won a comparison."
end

return report
