-- `configure`: checks a manager's options, and acts on their changes.

local arguments = require "resource.arguments"
local calls = require "resource.calls"
local core = require "resource.native"
local pooling = require "resource.pooling"

local settings = {}

---@param rule resource.Rule
---@return resource.Rule
local function or_false(rule)
  return arguments.rule(rule.expected .. ", or false", function(value)
    return value == false or rule.accepts(value)
  end)
end

local RULES = {
  idle_time = arguments.AMOUNT,
  sample_period = arguments.rule("a number above 0", function(value)
    return type(value) == "number" and value > 0
  end),
  memory_budget = or_false(arguments.AMOUNT),
  frame_budget = arguments.AMOUNT,
  threads = or_false(arguments.COUNT),
  mmap = arguments.BOOLEAN,
  max_source_size = arguments.TABLE,
  null = arguments.NULL,
  live_edits = arguments.BOOLEAN,
}

---What must be done when an option changes.
---@type table<string, fun(manager: resource.Manager, value: any)>
local ON_CHANGE = {
  threads = function(manager, threads)
    manager.io:set_threads(threads or nil)
  end,
  mmap = function(manager, may_map)
    if not may_map then
      pooling.stop_mapping(manager)
    end
  end,
  live_edits = function(manager, is_enabled)
    require("resource.patch.live_edits").set(manager, is_enabled)
  end,
}

---The limits in `given`, and those in `earlier` that it leaves alone.
---@param caller string
---@param given table
---@param earlier? table<resource.Syntax, number>
---@return table<resource.Syntax, number>
local function source_sizes(caller, given, earlier)
  local rules = {}
  for _, syntax in ipairs(core.SIZED_SYNTAXES) do
    rules[syntax] = arguments.AMOUNT
  end
  local sizes = arguments.options(caller .. ": max_source_size", given, rules)
  for syntax, bytes in next, earlier or {} do
    sizes[syntax] = sizes[syntax] or bytes
  end
  return sizes
end

---@param manager resource.Manager
---@param given? resource.Options
---@param caller string
function settings.apply(manager, given, caller)
  local options = arguments.options(caller, given, RULES)
  options.max_source_size = options.max_source_size
    and source_sizes(caller, options.max_source_size, manager.config.max_source_size)
  for name, value in next, options do
    local on_change = value ~= manager.config[name] and ON_CHANGE[name]
    manager.config[name] = value
    if on_change then
      calls.change(manager, on_change, value)
    end
  end
end

---@param manager resource.Manager
---@param given? resource.Options
function settings.configure(manager, given)
  settings.apply(manager, given, "configure")
end

return settings
