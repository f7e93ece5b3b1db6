-- Iteration and length, with the same results for tables and proxies on every Lua.

local compat = require "resource.compat"
local core = require "resource.native"
local errors = require "resource.errors"
local metatables = require "resource.proxy.metatables"

local is_proxy = metatables.is_proxy

local iteration = {}

---@param caller string
---@param value any
local function expect_table(caller, value)
  if type(value) ~= "table" then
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
  local keys, count, is_list = {}, 0, true
  if is_proxy(value) then
    for key in metatables.pairs(value) do
      keys[#keys + 1] = key
    end
    return keys
  end
  for key in next, value do
    count = count + 1
    keys[count] = key
    is_list = is_list and key == count
  end
  if is_list or count == 1 then
    return keys
  end
  local sorted = core.iteration_order(keys)
  for position = 1, count do
    sorted[position] = keys[sorted[position]]
  end
  return sorted
end
compat.interpret_next(iteration.keys)

---@param plain table
---@return resource.Step
local function ordered_step(plain)
  local step = metatables.keyed_pairs(0, function()
    return iteration.keys(plain)
  end)(plain)
  return step
end

---@type fun(value: table|resource.Proxy): resource.Step, table|resource.Proxy, nil
iteration.pairs = metatables.pairs_or(function(value)
  expect_table("pairs", value)
  return ordered_step(value), value, nil
end)

---@class resource.Walk The order of a plain table. As in Lua, a walk may clear keys but add none.
---@field keys any[]
---@field count integer
---@field positions table<any, integer>
---@field open integer Loops that have begun and not ended. They share one order.

---@type table<table, resource.Walk>
local walks = setmetatable({}, { __mode = "k" })

-- A walk is weak too, as 5.1 would never collect a table that its own keys lead back to.
local WEAK = { __mode = "kv" }

---@param plain table
---@param cleared any A key to place in the order though the table no longer has it.
---@return resource.Walk
local function start_walk(plain, cleared)
  local set = {}
  for key in next, plain do
    set[key] = true
  end
  if cleared ~= nil then
    set[cleared] = true
  end
  local keys, positions = iteration.keys(set), {}
  for position, key in ipairs(keys) do
    positions[key] = position
  end
  local count = #keys
  return {
    open = 0,
    count = count,
    keys = setmetatable(keys, WEAK),
    positions = setmetatable(positions, WEAK),
  }
end
compat.interpret_next(start_walk)

---@param walk resource.Walk
---@param plain table
---@return boolean
local function has_every_key(walk, plain)
  for key in next, plain do
    if not walk.positions[key] then
      return false
    end
  end
  return true
end
compat.interpret_next(has_every_key)

---@param value table|resource.Proxy
---@param key any
---@return any, any
function iteration.next(value, key)
  if is_proxy(value) then
    return metatables.next(value, key)
  end
  expect_table("next", value)
  if key ~= key then
    errors.raise("next: NaN is never a key")
  end
  local walk = walks[value]
  if not (walk and (walk.positions[key] or key == nil and has_every_key(walk, value))) then
    walk = start_walk(value, key)
    walks[value] = walk
  end
  walk.open = walk.open + (key == nil and 1 or 0)
  for position = (walk.positions[key] or 0) + 1, walk.count do
    key = walk.keys[position]
    if key ~= nil and not rawequal(value[key], nil) then
      return key, value[key]
    end
  end
  walk.open = walk.open - 1
  walks[value] = walk.open > 0 and walk or nil
  return nil
end

---@param value table|resource.Proxy
---@return resource.Step, table|resource.Proxy, integer
function iteration.ipairs(value)
  if not is_proxy(value) then
    expect_table("ipairs", value)
  end
  return metatables.ipairs(value)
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
  if not is_proxy(value) then
    expect_table("unpack", value)
  end
  first = first and iteration.position("unpack", first) or 1
  last = last and iteration.position("unpack", last) or iteration.len(value)
  return compat.unpack(
    is_proxy(value) and iteration.slice(value, first, last) or value,
    first,
    last
  )
end

return iteration
