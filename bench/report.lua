-- The table of results, in Markdown that is aligned for a terminal.

local figure = require "bench.figure"
local median = require("bench.lab").median

local report = {}

---@class bench.Result
---@field measure bench.Measure
---@field figures table<string, bench.Figure> By interpreter.

---@param measure bench.Measure
---@param lua string
---@param own bench.Figure
---@return string target, boolean? is_met
local function judge(measure, lua, own)
  local middle, least, most = median(own.rounds), measure.at_least, measure.at_most
  least = type(least) == "table" and least[lua] or least
  if least then
    return ("≥ %.3g"):format(least), middle >= least
  elseif most then
    return ("≤ %.3g"):format(most), middle <= most
  end
  return ""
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
  local lines, met, missed = { { "Name", "Measure" } }, 0, 0
  for _, lua in ipairs(luas) do
    table.move({ lua.title, "Target" }, 1, 2, #lines[1] + 1, lines[1])
  end
  local group
  for _, result in ipairs(results) do
    local measure = result.measure
    if measure.group ~= group then
      group = measure.group
      lines[#lines + 1] = { "", "**" .. group .. "**" }
    end
    local cells = { measure.name, measure.title }
    for _, lua in ipairs(luas) do
      local own = result.figures[lua.command]
      local word, is_met = "", nil
      if own then
        word, is_met = judge(measure, lua.command, own)
      end
      local blank = (measure.only_on or lua.command) == lua.command and "not run" or ""
      met, missed = met + (is_met and 1 or 0), missed + (is_met == false and 1 or 0)
      word = is_met == false and word .. " MISSED" or word
      table.move({ own and with_spread(own) or blank, word }, 1, 2, #cells + 1, cells)
    end
    lines[#lines + 1] = cells
  end
  return ("%s\n\n%d met, %d missed."):format(align(lines), met, missed)
end

---The figures that bear on a choice, for the manual.
---@param results bench.Result[]
---@param luas bench.Lua[]
---@return string
function report.headlines(results, luas)
  local lines = { { "Measure" } }
  for position, lua in ipairs(luas) do
    lines[1][position + 1] = lua.title
  end
  local group
  for _, result in ipairs(results) do
    if result.measure.is_headline then
      if result.measure.group ~= group then
        group = result.measure.group
        lines[#lines + 1] = { "**" .. group .. "**" }
      end
      lines[#lines + 1] = { result.measure.title }
      for position, lua in ipairs(luas) do
        local own = result.figures[lua.command]
        lines[#lines][position + 1] = own and with_spread(own) or ""
      end
    end
  end
  return align(lines)
end

return report
