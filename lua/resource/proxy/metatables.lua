-- The metatables that proxies wear, and how a proxy is told from any other value.

local compat = require "resource.compat"
local errors = require "resource.errors"
local loops = require "resource.proxy.loops"
local nodes = require "resource.proxy.nodes"

local getmetatable, metafields, type = getmetatable, compat.metafields, type
local list_step = loops.list_step
local PAIRS = compat.HONOURS_PAIRS and "__pairs" or 1

local metatables = {}

---@alias resource.Step fun(proxy: resource.Proxy, key: any): any, any
---@alias resource.Pairs fun(proxy: resource.Proxy): resource.Step, resource.Proxy, nil
---@alias resource.Len fun(proxy: resource.Proxy): integer

---@param proxy resource.Proxy
---@param key any
local function refuse(proxy, key)
  errors.raise("%s is read-only; use patch to get a changed copy", nodes.path_of(proxy, key))
end

---@param proxy resource.Proxy
---@return string
local function describe(proxy)
  return nodes.path_of(proxy)
end

metatables.is_proxy = loops.proxy_test(refuse)

---An `is_proxy` that leaves a call with more than one argument to `otherwise`.
---@param otherwise function
---@return fun(value: any): boolean
function metatables.is_proxy_or(otherwise)
  return loops.proxy_test(refuse, otherwise)
end

---Whether `value` is a table of data, as opposed to a proxy or a handle.
---@param value any
---@return boolean
function metatables.is_plain(value)
  return type(value) == "table" and getmetatable(value) == nil
end

---The cache of a warm proxy, if it holds every entry. It is not to be kept or changed.
---@param proxy resource.Proxy
---@return table?
function metatables.complete_cache(proxy)
  local cache = getmetatable(proxy).__index
  return type(cache) == "table" and getmetatable(cache) == nil and cache or nil
end

---@type resource.Pairs
function metatables.list_pairs(proxy)
  return list_step, proxy, nil
end

---@param proxy resource.Proxy
---@return resource.Step, resource.Proxy, integer
function metatables.ipairs(proxy)
  return list_step, proxy, 0
end

---The `__pairs` of tables whose keys are 1 to `length`, then what `get_keys` gives on first use.
---@param length integer
---@param get_keys fun(): any[]
---@return resource.Pairs
function metatables.keyed_pairs(length, get_keys)
  local step
  return function(proxy)
    if not step then
      local keys, successors, following = get_keys(), {}, nil
      for position = #keys, 1, -1 do
        successors[keys[position]], following = following, keys[position]
      end
      for position = length, 1, -1 do
        successors[position], following = following, position
      end
      step = loops.keyed_step(following, successors)
    end
    return step, proxy, nil
  end
end

---The `__len` for each length. Short ones are shared.
---@type table<integer, resource.Len>
metatables.LENGTHS = setmetatable({}, {
  __index = function(lengths, length)
    local function len()
      return length
    end
    if length <= 64 then
      lengths[length] = len
    end
    return len
  end,
})

local ZERO = metatables.LENGTHS[0]

-- Each form has no more fields than it needs, as the fifth doubles the size of a metatable.

---@type fun(index: table|function, len: resource.Len, pairs: resource.Pairs): table
local new
if compat.PROXY_TYPE == "table" then
  function new(index, len, pairs)
    if len == ZERO then
      return { __index = index, __newindex = refuse, __tostring = describe, __pairs = pairs }
    end
    return {
      __index = index,
      __newindex = refuse,
      __tostring = describe,
      __len = len,
      __pairs = pairs,
    }
  end
elseif compat.HONOURS_PAIRS then
  function new(index, len, pairs)
    return {
      __index = index,
      __newindex = refuse,
      __tostring = describe,
      __len = len,
      __pairs = pairs,
      __ipairs = metatables.ipairs,
    }
  end
else
  function new(index, len, pairs)
    return { pairs, __index = index, __newindex = refuse, __tostring = describe, __len = len }
  end
end
metatables.new = new

---A `pairs` that leaves what is no proxy to `otherwise`.
---@param otherwise fun(value: any): function, any, any
---@return fun(value: any): function, any, any
function metatables.pairs_or(otherwise)
  return function(value)
    local guard, pairs = metafields(value, "__newindex", PAIRS)
    if guard == refuse then
      return pairs(value)
    end
    return otherwise(value)
  end
end

---@type resource.Pairs
function metatables.pairs(proxy)
  return getmetatable(proxy)[PAIRS](proxy)
end

---@type resource.Step
function metatables.next(proxy, key)
  local step, state = metatables.pairs(proxy)
  if key ~= nil and rawequal(state[key], nil) then
    errors.raise("%s has no key %s to go on from", nodes.path_of(proxy), errors.show(key))
  end
  return step(state, key)
end

return metatables
