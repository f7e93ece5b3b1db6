-- A stored table that fills key by key: a wide one, or one with references or unreadable values.

local core = require "resource.native"
local errors = require "resource.errors"
local metatables = require "resource.proxy.metatables"
local nodes = require "resource.proxy.nodes"

local fill_range, find = core.fill_range, core.find
local rawget, type = rawget, type

-- Reading in order fills this many entries ahead, at most.
local MAX_AHEAD = 128
-- Up to this size a table that is read often is filled whole, so that absent keys cost no call.
local MAX_WHOLE = 4096
-- Absent keys that are remembered.
local MAX_ABSENT = 512
local KEYS_AT_ONCE = 64

local NONE = {}

---Passes on what a query of the store gave, or raises its cause.
---@param proxy resource.Proxy
---@param key any
---@param result any
---@param second any
---@return any, any
local function check(proxy, key, result, second)
  if result == nil then
    errors.raise("%s: %s", nodes.path_of(proxy, key), second)
  end
  return result, second
end

---@param source resource.StoredSource
---@param at integer
---@return resource.Pairs
local function chunked_pairs(source, at)
  -- `keys[index]` is the key that was given last, and has the position `before + index`.
  local keys, before, index = NONE, 0, 0
  ---@type resource.Step
  local function step(proxy, key)
    if source.is_released then
      return metatables.next(proxy, key)
    end
    local position = before + index
    if key == nil or keys[index] ~= key then
      position = key == nil and 0 or check(proxy, key, find(source.store, at, key))
      keys = NONE
      check(proxy, key, position or nil, "damaged: the table's index lacks this key")
    end
    if keys[index + 1] == nil then
      keys = check(proxy, nil, core.keys(source.store, at, position + 1, KEYS_AT_ONCE))
      before, index = position, 0
    end
    index = index + 1
    key = keys[index]
    if key == nil then
      return nil
    end
    return key, proxy[key]
  end
  return function(proxy)
    return step, proxy, nil
  end
end

---@param source resource.StoredSource
---@param proxy resource.Proxy
---@param at integer
---@return table metatable
return function(source, proxy, at)
  local store = source.store
  local length, count = check(proxy, nil, core.measure(store, at))
  local unfilled, expected, ahead = count, 0, 1
  local reads_until_whole = count > MAX_WHOLE and math.huge
    or count <= 64 and 1
    or math.floor(count / 4)
  local absent, absent_count = NONE, MAX_ABSENT

  ---@param cache table
  ---@param key any What was read.
  ---@param position integer
  ---@param how_many integer
  local function fill(cache, key, position, how_many)
    local added, past = source:run(fill_range, proxy, at, cache, position, how_many)
    if not added then
      check(proxy, key, added, past)
    end
    unfilled, expected = unfilled - added, past
    if unfilled == 0 then
      setmetatable(cache, nil)
    end
  end

  ---Entries that cannot be read are left for the reads that ask for them.
  ---@param cache table
  local function fill_whole(cache)
    local position = 1
    while position <= count do
      local added, past = source:run(fill_range, proxy, at, cache, position, count)
      unfilled, position = unfilled - (added or 0), added and past or position + 1
    end
    if unfilled == 0 then
      setmetatable(cache, nil)
    end
  end

  ---@param key any
  ---@return integer|false
  local function find_keyed(key)
    if count == length or key == nil or key ~= key then
      return false
    end
    local position = check(proxy, key, find(store, at, key))
    if not position and type(key) ~= "table" then
      if absent_count >= MAX_ABSENT then
        absent, absent_count = {}, 0
      end
      absent[key], absent_count = true, absent_count + 1
    end
    return position
  end

  ---@param cache table
  ---@param key any
  ---@return any
  local function miss(cache, key)
    reads_until_whole = reads_until_whole - 1
    if reads_until_whole == 0 then
      fill_whole(cache)
    elseif absent[key] then
      return nil
    end
    local is_listed = type(key) == "number" and key >= 1 and key <= length and key % 1 == 0
    local position = is_listed and key or find_keyed(key)
    if not position then
      return nil
    elseif position ~= expected then
      ahead = 1
    elseif ahead < MAX_AHEAD then
      ahead = ahead * 2
    end
    fill(cache, key, position, ahead)
    return rawget(cache, key)
  end

  local pairs = count == length and metatables.list_pairs or chunked_pairs(source, at)
  return metatables.new(setmetatable({}, { __index = miss }), metatables.LENGTHS[length], pairs)
end
