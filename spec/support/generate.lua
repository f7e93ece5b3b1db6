-- Random values from a seed. A seed gives the same choices on every Lua.

local resource = require "resource"

local generate = {}

local floor = math.floor

local Random = {}
Random.__index = Random

--- What the values may hold: "binary" (anything), "lua", "json", or "portable", which is whatever
--- all the Luas can tell apart.
function generate.new(seed, syntax)
  return setmetatable({ state = seed * 7919 + 1, syntax = syntax or "binary" }, Random)
end

--- Calls `check(random)` for each seed up to `count`, and names the seed that fails.
--- RESOURCE_SEEDS=100 runs a hundred times as many.
function generate.for_seeds(count, syntax, check)
  for seed = 1, count * tonumber(os.getenv("RESOURCE_SEEDS") or 1) do
    local is_ok, cause = pcall(check, generate.new(seed, syntax))
    if not is_ok then
      error(("seed %d: %s"):format(seed, type(cause) == "table" and cause.message or cause), 0)
    end
  end
end

--- An integer from `low` to `high`. The products stay below 2^53.
function Random:int(low, high)
  self.state = self.state * 48271 % 2147483647
  return low + self.state % (high - low + 1)
end

function Random:pick(list)
  return list[self:int(1, #list)]
end

--- An integer of either sign and up to `bits` bits.
function Random:sized(bits)
  local number = 0
  for _ = 1, self:int(0, bits) do
    number = number * 2 + self:int(0, 1)
  end
  return self:int(0, 2) == 0 and -1 - number or number
end

function Random:integer()
  return self:sized(math.type and self.syntax ~= "portable" and 63 or 52)
end

local EXTREMES =
  { -1 / math.huge, 5e-324, 1.7976931348623157e308, 0.1, 1e100, -2 ^ 63, 2 ^ 63, 1.0 }
local NOT_FINITE = { math.huge, -math.huge, 0 / 0 }
local POWERS = { 1, 10, 100, 1000, 10000, 100000, 1000000 }

function Random:float(kind)
  kind = kind or self:int(1, 11)
  local float
  if kind <= 7 then
    float = self:sized(32) / POWERS[kind]
  elseif kind == 8 then
    float = self:sized(24) * 2 ^ self:int(-149, 100)
  elseif kind == 9 then
    float = self:sized(52) * 2 ^ self:int(-1000, 900)
  else
    float = self:pick((kind == 10 or self.syntax == "json") and EXTREMES or NOT_FINITE)
  end
  return self.syntax == "portable" and float == floor(float) and 0.5 or float
end

-- Strings that mean something to a path, a syntax, a metatable or the order of keys.
local TELLING = {
  "",
  "a",
  "a.b",
  "1",
  "01",
  "-1",
  "0.5",
  "true",
  "end",
  "run 2",
  "run 10",
  "$ref",
  "$$ref",
  "$blob",
  "__index",
  "_data",
  "kids",
  "pairs",
  "n",
  "]]",
  '"\\',
  "\0",
  "\r\n",
  "\27[2J",
  "\194\155",
  "\226\128\168",
  "é剣😀",
}

function Random:string()
  local kind = self:int(1, 10)
  if kind <= 4 then
    return self:pick(TELLING)
  elseif kind <= 7 then
    return self:pick(TELLING) .. self:int(0, 120)
  end
  local bytes = {}
  for position = 1, self:int(0, kind == 10 and 300 or 40) do
    bytes[position] = string.char(self:int(0, self.syntax == "json" and 127 or 255))
  end
  return table.concat(bytes)
end

function Random:key()
  local kind = self.syntax == "json" and 10 or self:int(1, 10)
  if kind <= 2 then
    return self:int(-2, 9)
  elseif kind == 3 then
    return self:integer()
  elseif kind == 4 then
    local float = self:float()
    return float == float and float ~= 0 and float
  elseif kind == 5 then
    return self:int(0, 1) == 1
  end
  return self:string()
end

function Random:scalar()
  local kind = self:int(1, 12)
  if kind <= 3 then
    return self:integer()
  elseif kind <= 6 then
    return self:float()
  elseif kind == 7 then
    return self:pick({ true, false, resource.null })
  elseif kind == 8 and (self.syntax == "binary" or self.syntax == "portable") then
    return resource.blob(self:string())
  end
  return self:string()
end

-- Sizes on both sides of where the format and the proxies change their ways.
local SIZES = { 0, 1, 1, 2, 2, 3, 3, 4, 5, 8, 9, 32, 33, 48, 49, 65, 140 }

--- A function that gives the values of one table: all of one kind, so that they pack, or mixed.
function Random:filler(room)
  local kind, base, earlier = self:int(1, 16), self:sized(52), nil
  local float_kind, words = self:int(1, 9), { self:string(), self:string(), self:string() }
  return function()
    if kind == 1 then
      return floor(base / 2) + self:int(0, 300)
    elseif kind == 2 then
      return self:integer()
    elseif kind <= 5 then
      return self:float(float_kind)
    elseif kind == 6 then
      return self:pick(words)
    elseif kind == 7 or room.left > 0 and self:int(1, 3) == 1 then
      earlier = self:int(1, 4) == 1 and earlier or self:table(room)
      return earlier
    end
    return self:scalar()
  end
end

--- A list, a record or a mix of the two, of some hundred values in all.
function Random:table(room)
  room = room or { left = 200 }
  local result, kind = {}, self:int(1, self.syntax == "json" and 2 or 3)
  local size = room.left > 0 and self:pick(SIZES) or self:int(0, 1)
  room.left = room.left - size - 1
  local value = self:filler(room)
  local length = kind == 1 and size or kind == 2 and 0 or self:int(0, size)
  for position = 1, size do
    local key = position
    if position > length then
      key = self:key()
    end
    result[key] = value()
  end
  return result
end

return generate
