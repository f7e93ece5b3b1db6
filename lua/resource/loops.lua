-- Loops over proxies. LuaJIT compiles these steps into the loop; the other Luas get native ones.

local compat = require "resource.compat"
local core = require "resource.native"
local proxies = require "resource.proxies"

local getmetatable, rawget, type = getmetatable, rawget, type
local refuse = proxies.refuse

local loops = {}

---@alias resource.Step fun(proxy: resource.Proxy, key: any): any, any
---@alias resource.Pairs fun(proxy: resource.Proxy): resource.Step, resource.Proxy, nil

---Where a proxy's metatable has its `pairs`. A fifth field would double the size of each.
local PAIRS = compat.HONOURS_PAIRS and "__pairs" or 5
loops.PAIRS = PAIRS

-- A value may be a handle, and LuaJIT calls the `__eq` of a cdata even to compare it with `nil`.

---@type resource.Step
local function list_step(proxy, position)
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
local function keyed_step(first, after)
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

---What the metatable of a value has at two keys.
---@type fun(value: any, first: any, second: any): any, any
local function metafields(value, first, second)
  local meta = getmetatable(value)
  if type(meta) == "table" then
    return rawget(meta, first), rawget(meta, second)
  end
  return nil, nil
end

if not compat.jit then
  list_step, keyed_step, metafields = core.list_step, core.keyed_step, core.metafields
end

---@type resource.Pairs
function loops.list_pairs(proxy)
  return list_step, proxy, nil
end

---@param proxy resource.Proxy
---@return resource.Step, resource.Proxy, integer
function loops.ipairs(proxy)
  return list_step, proxy, 0
end

---The `pairs` of tables whose keys are 1 to `keys[0]`, then `keys`.
---@param keys any[]
---@param order? fun(source: any): any[] If given, it makes the list of `keys` on first use.
---@return resource.Pairs
function loops.keyed_pairs(keys, order)
  local step
  return function(proxy)
    if not step then
      local list, successors, following = order and order(keys) or keys, {}, nil
      for position = #list, 1, -1 do
        successors[list[position]], following = following, list[position]
      end
      for position = list[0] or 0, 1, -1 do
        successors[position], following = following, position
      end
      step = keyed_step(following, successors)
    end
    return step, proxy, nil
  end
end

---@type resource.Pairs
function loops.pairs(proxy)
  return getmetatable(proxy)[PAIRS](proxy)
end

---A `pairs` that leaves what is no proxy to `otherwise`.
---@param otherwise fun(value: any): function, any, any
---@return fun(value: any): function, any, any
function loops.pairs_or(otherwise)
  return function(value)
    local guard, own = metafields(value, "__newindex", PAIRS)
    if guard == refuse then
      return own(value)
    end
    return otherwise(value)
  end
end

return loops
