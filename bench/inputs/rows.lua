-- The item table that most measures read. Its values are the same on every Lua and every run.

local rows = {}

local KINDS = { "weapon", "armor", "potion", "scroll", "ring", "food", "tool", "gem" }
-- stylua: ignore
local TAGS = {
  "common", "rare", "epic", "legendary", "cursed", "blessed", "fire", "ice",
  "poison", "holy", "quest", "crafted", "stackable", "heavy", "light", "ancient",
}

---Park and Miller's generator, whose products fit a double.
---@param seed integer
---@return fun(most: integer): integer random From 1 to `most`.
function rows.random(seed)
  return function(most)
    seed = seed * 48271 % 2147483647
    return seed % most + 1
  end
end

---@param count integer
---@param seed? integer
---@return table[]
function rows.make(count, seed)
  local random, list = rows.random(seed or 20240229), {}
  for id = 1, count do
    list[id] = {
      id = id,
      name = "item_" .. id,
      kind = KINDS[random(#KINDS)],
      level = random(100),
      price = random(100000),
      weight = random(5000) / 100,
      tradable = random(2) == 1,
      stats = { atk = random(500), def = random(500), crit = random(100) / 100 },
      tags = { TAGS[random(#TAGS)], TAGS[random(#TAGS)] },
    }
  end
  return list
end

---Reads every field of a row by name.
---@param row table
---@return number sum
function rows.read(row)
  local stats, tags = row.stats, row.tags
  local numbers = row.id + row.level + row.price + row.weight + stats.atk + stats.def + stats.crit
  return numbers + #row.name + #row.kind + #tags[1] + #tags[2] + (row.tradable and 1 or 0)
end

---Reads `count` rows, in no order, from all over `list`.
---@param list table[]
---@param count integer
---@param seed integer
---@return number sum
function rows.read_scattered(list, count, seed)
  local random, length, sum = rows.random(seed), #list, 0
  for _ = 1, count do
    sum = sum + rows.read(list[random(length)])
  end
  return sum
end

return rows
