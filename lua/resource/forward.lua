-- Makes the functions of the API. Each loads the module that does its work when it is first called,
-- and refuses a call with a colon, which many would answer wrongly.

local core = require "resource.native"

---By `"module:function"`, or by the name of a module that is a function.
---@type table<string, function>
local targets = setmetatable({}, {
  __index = function(targets, path)
    local name, field = path:match("^([^:]*):?(.*)$")
    local module = require("resource." .. name)
    targets[path] = field == "" and module or module[field]
    return rawget(targets, path)
  end,
})

---@param api table<string, any>
---@param called function
---@param path string
local function refuse_colon(api, called, path)
  local name = path:match("[^:]*$")
  for _, own in ipairs(core.list_keys(api)) do
    name = rawequal(api[own], called) and own or name
  end
  require("resource.errors").raise("%s: call it with a dot, not a colon", name)
end

---@param api table<string, any>
---@param manager resource.Manager
---@return fun(path: string): function bind For a target that takes the manager first.
---@return fun(path: string): function forward For one that does not.
return function(api, manager)
  -- A lookup, as `==` would call the `__eq` of a handle.
  local is_api = { [api] = true }
  local function bind(path)
    local function call(first, second, third)
      if is_api[first] then
        refuse_colon(api, call, path)
      end
      return targets[path](manager, first, second, third)
    end
    return call
  end
  local function forward(path)
    local function call(first, second, third)
      if is_api[first] then
        refuse_colon(api, call, path)
      end
      return targets[path](first, second, third)
    end
    return call
  end
  return bind, forward
end
