-- The outcome of one measure on one Lua.

local median = require("bench.lab").median

local figure = {}

---@class bench.Figure
---@field rounds number[] The ratio, or the count, of each round.
---@field detail? string The medians behind it.
---@field parts? bench.Figure[] One for each file of a mean.
---@field name? string The file of a part.
---@field contenders? bench.Samples[] This library and its peers, where it races them.

local UNITS = {
  seconds = { { 1, "s" }, { 1e-3, "ms" }, { 1e-6, "µs" }, { 1e-9, "ns" } },
  bytes = { { 1e6, "MB" }, { 1e3, "kB" }, { 1, "B" } },
}

---About three significant digits.
---@param number number
---@return string
function figure.number(number)
  local size = math.abs(number)
  if size == 0 then
    return "0"
  end
  return (size >= 100 and "%.0f" or size >= 10 and "%.1f" or "%.2f"):format(number)
end

---@param amount number
---@param field "seconds"|"bytes"
---@return string
function figure.amount(amount, field)
  local units = UNITS[field]
  for position, unit in ipairs(units) do
    if amount >= unit[1] or position == #units then
      return figure.number(amount / unit[1]) .. " " .. unit[2]
    end
  end
end

---@param above bench.Samples
---@param below bench.Samples
---@param field? "seconds"|"bytes"
---@return bench.Figure
function figure.ratio(above, below, field)
  field = field or "seconds"
  local rounds, sides = {}, {}
  for round, amount in ipairs(above[field]) do
    rounds[round] = amount / below[field][round]
  end
  for position, side in ipairs({ above, below }) do
    sides[position] = side.label .. " " .. figure.amount(median(side[field]), field)
  end
  return { rounds = rounds, detail = table.concat(sides, " / ") }
end

---The geometric mean over files, round by round.
---@param values bench.Table[]
---@param take fun(value: bench.Table): bench.Figure
---@return bench.Figure? mean `nil` without files.
function figure.mean(values, take)
  local rounds, parts, least, most = {}, {}, math.huge, 0
  for position, value in ipairs(values) do
    local own = take(value)
    for round, ratio in ipairs(own.rounds) do
      rounds[round] = (rounds[round] or 1) * ratio ^ (1 / #values)
    end
    local middle = median(own.rounds)
    least, most = math.min(least, middle), math.max(most, middle)
    parts[position], own.name = own, value.name
  end
  local detail = ("%d files, from %s to %s"):format(
    #values,
    figure.number(least),
    figure.number(most)
  )
  return values[1] and { rounds = rounds, detail = detail, parts = parts }
end

return figure
