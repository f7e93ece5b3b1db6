-- The item table in each source syntax, by extension. Sheets hold its flat fields.

local text = require "bench.inputs.text"

---@type table<string, fun(list: table[]): string>
local sources = {}

local COLUMNS = { "id", "name", "kind", "level", "price", "weight" }

local function map(list, convert)
  local converted = {}
  for position, item in ipairs(list) do
    converted[position] = convert(item)
  end
  return converted
end

local function cells_of(row)
  return map(COLUMNS, function(column)
    return row[column]
  end)
end

local function sheet_of(list)
  return table.move(map(list, cells_of), 1, #list, 2, { COLUMNS })
end

---@param template string In which `$key` stands for a field of the row, its `stats` or its `tags`.
local function fill(template, list)
  return table.concat(map(list, function(row)
    return (
      template:gsub("%$(%w+)", function(key)
        return tostring(row.stats[key] or row.tags[tonumber(key)] or row[key])
      end)
    )
  end))
end

local TOML = [=[
[[rows]]
id = $id
name = "$name"
kind = "$kind"
level = $level
price = $price
weight = $weight
tradable = $tradable
stats = { atk = $atk, def = $def, crit = $crit }
tags = ["$1", "$2"]
]=]

local YAML = [[
- id: $id
  name: $name
  kind: $kind
  level: $level
  price: $price
  weight: $weight
  tradable: $tradable
  stats: { atk: $atk, def: $def, crit: $crit }
  tags: [$1, $2]
]]

sources.json, sources.lua = text.json, text.lua

function sources.toml(list)
  return fill(TOML, list)
end

function sources.yaml(list)
  return fill(YAML, list)
end

function sources.csv(list)
  local lines = map(sheet_of(list), function(cells)
    return table.concat(cells, ",")
  end)
  return table.concat(lines, "\n")
end

function sources.xlsx(list)
  return require("bench.inputs.xlsx")(sheet_of(list))
end

return sources
