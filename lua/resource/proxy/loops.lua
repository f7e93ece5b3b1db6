-- What a loop over proxies calls at every turn. LuaJIT compiles these into the loop; the other Luas
-- get their native twins, from `loops.rs`.

local compat = require "resource.compat"
local core = require "resource.native"

local getmetatable, rawget, type = getmetatable, rawget, type
local PROXY_TYPE = compat.PROXY_TYPE

local loops = {}

-- A value may be a handle, and LuaJIT calls the `__eq` of a cdata even to compare it with `nil`.

---@type resource.Step
function loops.list_step(proxy, position)
  position = (position or 0) + 1
  local value = proxy[position]
  if value or value == false then
    return position, value
  end
  return nil
end

---@param first any
---@param after table Each key's successor.
---@return resource.Step
function loops.keyed_step(first, after)
  ---@type resource.Step
  local function step(proxy, key)
    if key == nil then
      key = first
    else
      key = after[key]
    end
    if key == nil then
      return nil
    end
    local value = proxy[key]
    if not value and value ~= false then
      -- The key has gone in a reload since the loop began.
      return step(proxy, key)
    end
    return key, value
  end
  return step
end

---@param guard function The `__newindex` of every proxy.
---@param otherwise? function Takes the calls that have a second argument.
---@return fun(value: any, second?: any): boolean
function loops.proxy_test(guard, otherwise)
  return function(value, second)
    if otherwise and not rawequal(second, nil) then
      return otherwise(value, second)
    end
    local meta = type(value) == PROXY_TYPE and getmetatable(value)
    return type(meta) == "table" and rawget(meta, "__newindex") == guard
  end
end

if not compat.COMPILES then
  loops.list_step, loops.keyed_step = core.list_step, core.keyed_step
  loops.proxy_test = core.proxy_test
end

return loops
