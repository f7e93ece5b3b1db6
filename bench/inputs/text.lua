-- Minified JSON and Lua source for the peers, written without the library under test.

local null = require("cjson").null

local text = {}

-- LuaJIT allows a function 65,536 constants, and each table in a constructor is one.
local ROWS_PER_FUNCTION = 5000

---@param number number
---@return string
local function shortest(number)
  if number % 1 == 0 and math.abs(number) <= 2 ^ 53 then
    return ("%.0f"):format(number)
  end
  local short = ("%.15g"):format(number)
  return tonumber(short) == number and short or ("%.17g"):format(number)
end

---@param value table
---@return any[]? keys `nil` for a list.
local function sorted_keys(value)
  local keys, is_list = {}, true
  for key in pairs(value) do
    keys[#keys + 1] = key
    is_list = is_list and value[#keys] ~= nil
  end
  if is_list then
    return nil
  end
  table.sort(keys, function(a, b)
    if type(a) == type(b) then
      return a < b
    end
    return type(a) < type(b)
  end)
  return keys
end

---@class bench.Dialect
---@field null string
---@field list string The format of a list.
---@field quote fun(value: string): string
---@field key fun(key: string|number): string

---@param value any
---@param dialect bench.Dialect
---@return string
local function write(value, dialect)
  if value == null then
    return dialect.null
  elseif type(value) == "string" then
    return dialect.quote(value)
  elseif type(value) == "number" then
    return shortest(value)
  elseif type(value) == "boolean" then
    return tostring(value)
  end
  local keys, parts = sorted_keys(value), {}
  for position, item in ipairs(keys or value) do
    parts[position] = keys and dialect.key(item) .. write(value[item], dialect)
      or write(item, dialect)
  end
  return (keys and "{%s}" or dialect.list):format(table.concat(parts, ","))
end

local JSON = { null = "null", list = "[%s]" }

local ESCAPES = { ['"'] = '\\"', ["\\"] = "\\\\", ["\n"] = "\\n", ["\t"] = "\\t" }

function JSON.quote(value)
  local escaped = value:gsub('[%c"\\]', function(byte)
    return ESCAPES[byte] or ("\\u%04x"):format(byte:byte())
  end)
  return '"' .. escaped .. '"'
end

function JSON.key(key)
  return JSON.quote(type(key) == "number" and shortest(key) or key) .. ":"
end

local LUA = { null = "nil", list = "{%s}" }

function LUA.quote(value)
  return ("%q"):format(value)
end

local is_name = setmetatable({}, {
  __index = function(known, key)
    known[key] = key:find("^[%a_][%w_]*$") ~= nil and key ~= "goto" and load(key .. "=1") ~= nil
    return known[key]
  end,
})

function LUA.key(key)
  return type(key) == "string" and is_name[key] and key .. "=" or "[" .. write(key, LUA) .. "]="
end

---@param value table
---@return string
function text.json(value)
  return write(value, JSON)
end

---One constructor if this Lua can load that, else several functions that fill the root.
---@param value table
---@return string
function text.lua(value)
  local whole = "return " .. write(value, LUA)
  if load(whole) then
    return whole
  end
  local keys, parts = sorted_keys(value), { "local t={};(function()" }
  for position = 1, #(keys or value) do
    local key = keys and keys[position] or position
    parts[#parts + 1] = ("t[%s]=%s"):format(write(key, LUA), write(value[key], LUA))
    if position % ROWS_PER_FUNCTION == 0 then
      parts[#parts + 1] = "end)();(function()"
    end
  end
  return table.concat(parts, "\n") .. " end)() return t"
end

return text
