-- Checks of what callers pass, made before anything changes.

local defer = require "resource.defer"
local loops = require "resource.loops"
local proxies = require "resource.proxies"

local errors = defer "resource.errors"

local is_proxy = proxies.is_proxy

local arguments = {}

---@class resource.Rule
---@field expected string What a message says the value must be.
---@field accepts fun(value: any): boolean
---@field choices? string[]

---@param expected string
---@param accepts fun(value: any): boolean
---@return resource.Rule
function arguments.rule(expected, accepts)
  return { expected = expected, accepts = accepts }
end

---@param kind type
---@return resource.Rule
local function of_type(kind)
  return arguments.rule("a " .. kind, function(value)
    return type(value) == kind
  end)
end

arguments.BOOLEAN = of_type("boolean")
arguments.FUNCTION = of_type("function")
arguments.STRING = of_type("string")

arguments.TABLE = arguments.rule("a table", function(value)
  return type(value) == "table" or is_proxy(value)
end)

arguments.STRINGS = arguments.rule("a list of strings", function(list)
  if type(list) ~= "table" then
    return false
  end
  for position, item in next, list do
    if type(item) ~= "string" or type(position) ~= "number" or position > #list then
      return false
    end
  end
  return true
end)

arguments.NUMBER = arguments.rule("a number", function(value)
  return type(value) == "number" and value == value
end)

arguments.AMOUNT = arguments.rule("a number that is not negative", function(value)
  return type(value) == "number" and value >= 0
end)

arguments.COUNT = arguments.rule("a whole number that is not negative", function(value)
  return type(value) == "number" and value >= 0 and value < 2 ^ 31 and value % 1 == 0
end)

---@param choices string[]
---@return resource.Rule
function arguments.one_of(choices)
  local is_choice = {}
  for _, choice in ipairs(choices) do
    is_choice[choice] = true
  end
  local rule = arguments.rule('one of "' .. table.concat(choices, '", "') .. '"', function(value)
    return is_choice[value] == true
  end)
  rule.choices = choices
  return rule
end

arguments.NULL = arguments.one_of({ "keep", "drop" })

---What to say of a value that `rule` does not accept.
---@param name string
---@param value any
---@param rule resource.Rule
---@return string
function arguments.refusal(name, value, rule)
  local shown = is_proxy(value) and "the proxy " .. tostring(value) or errors.show(value)
  local hint = rule.choices and errors.suggest(value, rule.choices) or ""
  return ("%s must be %s, not %s%s"):format(name, rule.expected, shown, hint)
end

---@param caller string The function's name.
---@param name string The argument's name.
---@param value any
---@param rule resource.Rule
function arguments.check(caller, name, value, rule)
  if not rule.accepts(value) then
    errors.raise("%s: %s", caller, arguments.refusal(name, value, rule))
  end
end

---A plain table with the first level of a table or a proxy.
---@param value table|resource.Proxy
---@return table
function arguments.entries(value)
  local entries = {}
  for key, own in (is_proxy(value) and loops.pairs or pairs)(value) do
    entries[key] = own
  end
  return entries
end

---Checks a table of options, which may be absent, and returns a copy of it.
---@param caller string
---@param options any
---@param rules table<string, resource.Rule>
---@return table
function arguments.options(caller, options, rules)
  if options == nil then
    return {}
  end
  arguments.check(caller, "the options", options, arguments.TABLE)
  local checked = arguments.entries(options)
  -- Options may be inherited, as from a class.
  for name in next, getmetatable(options) and rules or {} do
    checked[name] = options[name]
  end
  for name, value in next, checked do
    if not rules[name] then
      local names = {}
      for known in next, rules do
        names[#names + 1] = known
      end
      errors.raise(
        "%s: unknown option %s%s",
        caller,
        errors.show(name),
        errors.suggest(name, names)
      )
    end
    arguments.check(caller, name, value, rules[name])
  end
  return checked
end

return arguments
