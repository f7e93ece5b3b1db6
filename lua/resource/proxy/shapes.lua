-- What Lua has of the narrow shapes of one store. The native half keeps each shape's keys here,
-- and asks for the other parts, which are made from those.

local compat = require "resource.compat"
local metatables = require "resource.proxy.metatables"

local shapes = {}

-- A shape's parts are at three times its id plus these, as in `build.rs`. Its list of keys has the
-- length of its list part at 0, if it has one.
local KEYS, CONSTRUCTOR, PAIRS = 1, 2, 3

local LONGEST_KEY = 64

---@param character string
---@return string
local function escape(character)
  return ("\\%03d"):format(character:byte())
end

---A function that makes a table from the values of `keys`. Only the letters, digits and
---underscores of a key reach its code as they are, and only between quotes.
---@param keys any[]
---@return function|false
local function compile(keys)
  local parameters, fields = {}, {}
  for position, key in ipairs(keys) do
    if type(key) ~= "string" or #key > LONGEST_KEY then
      return false
    end
    parameters[position] = "v" .. position
    fields[position] = ('["%s"]=v%d'):format(key:gsub("[^0-9A-Z_a-z]", escape), position)
  end
  local code = "return function(%s) return {%s} end"
  return compat.interpreted(code:format(table.concat(parameters, ","), table.concat(fields, ",")))
end

local MAKING = {}

---@param parts table
---@param slot integer
---@return function|false
function MAKING.__index(parts, slot)
  local part = (slot - 1) % PAIRS + 1
  local keys = rawget(parts, slot - part + KEYS)
  if part == CONSTRUCTOR then
    parts[slot] = compat.HAS_FAST_CONSTRUCTORS and keys ~= nil and compile(keys)
  else
    parts[slot] = metatables.keyed_pairs(keys[0] or 0, function()
      return keys
    end)
  end
  return parts[slot]
end

---@return table
function shapes.new()
  return setmetatable({ [0] = metatables.list_pairs }, MAKING)
end

return shapes
