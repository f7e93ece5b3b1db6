-- Draws every contender's time as SVG: a row of panels for each task, a column for each Lua.

local figure = require "bench.figure"
local median = require("bench.lab").median

local MARGIN, LABELS, BARS, VALUES, LINE = 20, 100, 240, 80, 20
local COLUMN = LABELS + BARS + VALUES
local OURS, THEIRS, INK, FAINT = "#d9480f", "#adb5bd", "#212529", "#6c757d"

local LABEL_OF = { source = "Lua source", bytecode = "Lua bytecode" }

local function text(x, y, content, attributes)
  return ('<text x="%.1f" y="%d" %s>%s</text>'):format(x, y, attributes, content)
end

---@param contenders bench.Samples[]
---@return { label: string, seconds: number }[] bars The fastest first.
local function bars_of(contenders)
  local bars = {}
  for position, samples in ipairs(contenders) do
    bars[position] = { label = samples.label, seconds = median(samples.seconds) }
  end
  table.sort(bars, function(a, b)
    return a.seconds < b.seconds
  end)
  return bars
end

---@return integer bottom
local function draw_panel(out, x, y, bars, longest)
  for _, bar in ipairs(bars) do
    local is_ours, width = bar.label == "resource", math.max(bar.seconds / longest * BARS, 1)
    local style = is_ours and ('fill="%s" font-weight="bold"'):format(OURS) or ""
    local label = LABEL_OF[bar.label] or bar.label
    local rectangle = '<rect x="%d" y="%d" width="%.1f" height="14" fill="%s"/>'
    out[#out + 1] = text(x + LABELS - 8, y + 12, label, style .. ' text-anchor="end"')
    out[#out + 1] = rectangle:format(x + LABELS, y, width, is_ours and OURS or THEIRS)
    local time = figure.amount(bar.seconds, "seconds")
    out[#out + 1] = text(x + LABELS + width + 6, y + 12, time, style)
    y = y + LINE
  end
  return y
end

---@param results bench.Result[] Those whose measure has a `chart`.
---@param luas bench.Lua[]
---@return string
return function(results, luas)
  local longest = 0
  for _, result in ipairs(results) do
    for _, own in pairs(result.figures) do
      local bars = bars_of(own.contenders)
      longest = math.max(longest, bars[#bars].seconds)
    end
  end
  local heading = "A table of 100,000 rows, from its file. Shorter is better."
  local out, y = { text(MARGIN, 32, heading, 'font-size="16" font-weight="bold"') }, 40
  for _, result in ipairs(results) do
    local top = y
    for column, lua in ipairs(luas) do
      local x, title = MARGIN + (column - 1) * COLUMN, '%s <tspan fill="%s">on %s</tspan>'
      title = title:format(result.measure.chart, FAINT, lua.title)
      out[#out + 1] = text(x, top + 26, title, 'font-weight="bold"')
      local bars = bars_of(result.figures[lua.command].contenders)
      y = math.max(y, draw_panel(out, x, top + 38, bars, longest))
    end
  end
  local frame = '<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" fill="%s"'
    .. ' font-family="Helvetica, Arial, sans-serif" font-size="13">\n'
    .. '<rect width="100%%" height="100%%" fill="#fff"/>\n%s\n</svg>\n'
  return frame:format(2 * MARGIN + #luas * COLUMN, y + MARGIN, INK, table.concat(out, "\n"))
end
