-- Random programs of the grammar that Lua data files may use, against Lua 5.4 itself.

local exact = require "exact"
local generate = require "generate"
local resource = require "resource"

local function words(text)
  local list = {}
  for word in text:gmatch("%S+") do
    list[#list + 1] = word
  end
  return list
end

local NUMBERS = words([[
  0 1 2 3 7 63 64 255 0x10 0.0 0.5 1.0 2.5 0.1 1e-5 1e13 1e14 123456.789e3 1e308 9007199254740993
  9007199254740992.0 9223372036854775807 9223372036854775808 math.mininteger
  math.huge math.pi inf nan
]])
local STRINGS = words([[ "" "a" "b" "ab" 'Z' "\xff" "a\0" ]])
local ARITHMETIC = words("+ - * / // % ^ + - * // % & | ~ << >>")
local ANY_OPERATOR = words("+ * ^ & .. .. == ~= == ~= < <= > >= and or and or")
local KEYS = words(".x .y .x .y [1] [2] [3] [1.0] ['x'] [true] [0.5]")
local NAMES = words("a b c G H")
local START = "local a, b, c = { x = {} }, { 1, 2 }, 3 G = { y = { x = a } } H = {}\n"

-- What Lua can do, and a data file may not.
local REFUSALS = { "has holes", "holds itself", "a key must be", "finite numbers" }

local function number(random, room)
  local choice = random:int(1, room > 0 and 8 or 2)
  if choice <= 2 then
    return random:pick(NUMBERS)
  elseif choice == 3 then
    return random:pick({ "- ", "- ", "~" }) .. number(random, room - 1)
  elseif choice == 4 then
    return "(" .. number(random, room - 1) .. ")"
  end
  local left, operator = number(random, room - 1), random:pick(ARITHMETIC)
  return ("%s %s %s"):format(left, operator, number(random, room - 1))
end

local function place(random)
  local text = random:pick(NAMES)
  for _ = 1, random:pick({ 0, 1, 1, 1, 2 }) do
    text = text .. random:pick(KEYS)
  end
  return text
end

local expression

local function constructor(random, room)
  local entries = {}
  local is_long = random:int(1, 12) == 1
  for position = 1, is_long and random:int(45, 110) or random:int(0, 4) do
    local key = random:pick({ "", "", "", "x = ", "y = ", "[1] = ", "[2.0] = ", "[50] = " })
    local value = is_long and position or expression(random, room - 1)
    entries[position] = (is_long and random:int(1, 20) > 1 and "" or key) .. value
  end
  return "{" .. table.concat(entries, random:pick({ ", ", "; " })) .. "}"
end

function expression(random, room)
  local choice = random:int(1, room > 0 and 12 or 6)
  if choice <= 2 then
    return number(random, room)
  elseif choice == 3 then
    return random:pick(random:pick({ STRINGS, { "nil", "true", "false", "null" } }))
  elseif choice <= 6 then
    return place(random)
  elseif choice <= 8 then
    return constructor(random, room)
  elseif choice == 9 then
    return random:pick({ "not ", "#", "#", "- " }) .. expression(random, room - 1)
  elseif choice == 10 then
    return ("(%s)%s"):format(expression(random, room - 1), random:pick({ "", random:pick(KEYS) }))
  end
  local left, operator = expression(random, room - 1), random:pick(ANY_OPERATOR)
  return ("%s %s %s"):format(left, operator, expression(random, room - 1))
end

local function statement(random)
  local choice, value = random:int(1, 10), expression(random, 2)
  if choice == 1 then
    return ("local %s = %s"):format(random:pick({ "a", "b", "c", "a, b" }), value)
  elseif choice == 2 then
    local inner = statement(random)
    return ("do local %s = %s; %s end"):format(random:pick(NAMES), value, inner)
  elseif choice == 3 then
    return ("%s, %s = %s, %s"):format(place(random), place(random), value, expression(random, 1))
  elseif choice == 4 then
    local list = place(random)
    return ("%s[#%s + 1] = %s"):format(list, list, value)
  elseif choice == 5 then
    local left, right = number(random, 1), number(random, 1)
    value = ("(%s) %s (%s)"):format(left, random:pick({ "..", "<", "<=", "==", ">" }), right)
  end
  return ("%s = %s"):format(place(random), value)
end

local function is_refusal(message)
  for _, cause in ipairs(REFUSALS) do
    if message:find(cause, 1, true) then
      return true
    end
  end
  return false
end

--- Whether both read `text`. Fails if they disagree.
local function agree(text)
  local given = { math = math, inf = math.huge, nan = 0 / 0, null = resource.null }
  local globals = setmetatable({}, { __index = given })
  local chunk, of_strings = assert(load(text, "data", "t", globals)), getmetatable("")
  -- It is the string library that lets a string be indexed, or taken for a number.
  debug.setmetatable("", nil)
  local is_run, expected = pcall(chunk)
  debug.setmetatable("", of_strings)
  local is_read, actual = pcall(resource.decode, text, "lua")
  if is_run and is_read then
    local difference = exact.difference(expected or setmetatable(globals, nil), actual)
    assert(not difference, ("%s in\n%s"):format(difference, text))
  elseif is_run then
    assert(is_refusal(actual), ("%s in\n%s"):format(actual, text))
  else
    assert(not is_read, ("read, though %s in\n%s"):format(expected, text))
  end
  return is_run and is_read
end

if _VERSION == "Lua 5.4" then
  describe("Lua data", function()
    it("reads as Lua 5.4 evaluates it, or is refused", function()
      local tried, kept = 0, 0
      generate.for_seeds(150, "lua", function(random)
        local program = START
        for _ = 1, 30 do
          local longer = program .. statement(random) .. "\n"
          tried = tried + 1
          if agree(longer .. "return { a = a, b = b, c = c, G = G, H = H }") then
            program, kept = longer, kept + 1
          end
        end
        assert(agree(program), "the globals alone are refused")
      end)
      assert(kept > tried / 4, ("only %d of %d statements were read"):format(kept, tried))
    end)
  end)
end
