-- Loops over proxies.

local compat = require "resource.compat"
local core = require "resource.native"
local proxies = require "resource.proxies"

local getmetatable = getmetatable
local refuse = proxies.refuse

local loops = {}

---@alias resource.Step fun(proxy: resource.Proxy, key: any): any, any
---@alias resource.Pairs fun(proxy: resource.Proxy): resource.Step, resource.Proxy, nil

---Where a proxy's metatable has its `pairs`. A fifth field would double the size of each.
local PAIRS = compat.HONOURS_PAIRS and "__pairs" or 5
loops.PAIRS = PAIRS

local steps = compat.jit and require "resource.steps" or core
local list_step, keyed_step, metafields = steps.list_step, steps.keyed_step, steps.metafields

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
