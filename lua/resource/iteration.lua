-- Iteration and length, with the same results for tables and proxies on every Lua.

local compat = require "resource.compat"
local core = require "resource.native"
local errors = require "resource.errors"
local loops = require "resource.loops"
local proxies = require "resource.proxies"

local is_proxy = proxies.is_proxy

local iteration = {}

---@param caller string
---@param value any
local function expect_table(caller, value)
  if type(value) ~= "table" and not is_proxy(value) then
    errors.raise("%s: expected a table or a proxy, not %s", caller, errors.show(value))
  end
end

---@param caller string
---@param given any
---@return integer
function iteration.position(caller, given)
  local number = tonumber(given)
  if not (number and number % 1 == 0 and -2 ^ 31 < number and number < 2 ^ 31) then
    errors.raise("%s: a position must be a 32-bit integer, not %s", caller, errors.show(given))
  end
  return math.floor(number --[[@as number]])
end

---The keys of a table or a proxy, in iteration order.
---@param value table|resource.Proxy
---@return any[]
function iteration.keys(value)
  if is_proxy(value) then
    local keys = {}
    for key in loops.pairs(value) do
      keys[#keys + 1] = key
    end
    return keys
  end
  local keys, listed = core.list_keys(value), 0
  while rawequal(keys[listed + 1], listed + 1) do
    listed = listed + 1
  end
  if listed == #keys or #keys == 1 then
    return keys
  end
  local sorted = core.iteration_order(keys)
  for position = 1, #keys do
    sorted[position] = keys[sorted[position]]
  end
  return sorted
end

---A `pairs` that goes through the keys that `value` has when it is first called.
---@param value table|resource.Proxy
---@return resource.Pairs
function iteration.ordered_pairs(value)
  return loops.keyed_pairs(value, iteration.keys)
end

---@type fun(value: table|resource.Proxy): resource.Step, table|resource.Proxy, nil
iteration.pairs = loops.pairs_or(function(value)
  expect_table("pairs", value)
  return iteration.ordered_pairs(value)(value)
end)

---@param value table|resource.Proxy
---@param key any
---@return any, any
function iteration.next(value, key)
  expect_table("next", value)
  if not is_proxy(value) then
    return require("resource.walks")(value, key)
  end
  local step, state = loops.pairs(value)
  if key ~= nil and rawequal(state[key], nil) then
    errors.raise("%s has no key %s to go on from", proxies.path(value), errors.show(key))
  end
  return step(state, key)
end

---@param value table|resource.Proxy
---@return resource.Step, table|resource.Proxy, integer
function iteration.ipairs(value)
  expect_table("ipairs", value)
  return loops.ipairs(value)
end

---The length of the run of keys 1, 2, 3 and so on, which unlike `#` is defined for any table.
---@param value table|resource.Proxy
---@return integer
function iteration.len(value)
  if is_proxy(value) then
    return #value
  end
  expect_table("len", value)
  local length = 0
  while not rawequal(value[length + 1], nil) do
    length = length + 1
  end
  return length
end

---A plain table with the values of `proxy` from `first` to `last`, at the same keys.
---@param proxy resource.Proxy
---@param first integer
---@param last integer
---@return table
function iteration.slice(proxy, first, last)
  local slice = {}
  for position = first, math.min(last, first + #proxy + 1e6) do
    slice[position] = proxy[position]
  end
  return slice
end

---@param value table|resource.Proxy
---@param first? integer
---@param last? integer
---@return any ...
function iteration.unpack(value, first, last)
  expect_table("unpack", value)
  first = first and iteration.position("unpack", first) or 1
  last = last and iteration.position("unpack", last) or iteration.len(value)
  local list = is_proxy(value) and iteration.slice(value, first, last) or value
  return compat.unpack(list, first, last)
end

return iteration
