-- `next` for a plain table, in iteration order. As in Lua, a walk may clear keys but add none.

local errors = require "resource.errors"
local iteration = require "resource.iteration"

---@class resource.Walk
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
  local positions = setmetatable({}, WEAK)
  for key in next, plain do
    positions[key] = 0
  end
  if cleared ~= nil then
    positions[cleared] = 0
  end
  local keys = iteration.keys(positions)
  for position, key in ipairs(keys) do
    positions[key] = position
  end
  return { open = 0, count = #keys, keys = setmetatable(keys, WEAK), positions = positions }
end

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

---@param plain table
---@param key any
---@return any, any
return function(plain, key)
  if key ~= key then
    errors.raise("next: NaN is never a key")
  end
  local walk = walks[plain]
  if not (walk and (walk.positions[key] or key == nil and has_every_key(walk, plain))) then
    walk = start_walk(plain, key)
    walks[plain] = walk
  end
  walk.open = walk.open + (key == nil and 1 or 0)
  for position = (walk.positions[key] or 0) + 1, walk.count do
    key = walk.keys[position]
    if key ~= nil and not rawequal(plain[key], nil) then
      return key, plain[key]
    end
  end
  walk.open = walk.open - 1
  walks[plain] = walk.open > 0 and walk or nil
  return nil
end
