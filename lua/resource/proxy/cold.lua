-- The one metatable that a file's cold proxies share. What a read through it does depends on the
-- file alone, so changing that for all of them costs the same however many they are.

local errors = require "resource.errors"
local iteration = require "resource.iteration"
local metatables = require "resource.proxy.metatables"
local nodes = require "resource.proxy.nodes"
local warming = require "resource.proxy.warming"

local warm = warming.warm

local EMPTY = {}

---@param value any
---@return boolean
local function is_subtree(value)
  return metatables.is_plain(value) or metatables.is_proxy(value)
end

---What `placeholder` has at the path of `proxy`.
---@param placeholder table|resource.Proxy
---@param proxy resource.Proxy
---@return table|resource.Proxy
local function stand_in_for(placeholder, proxy)
  for _, key in ipairs(nodes.keys_of(proxy)) do
    placeholder = placeholder[key]
    if not is_subtree(placeholder) then
      return EMPTY
    end
  end
  return placeholder
end

---The proxy to read, past any references. It is warm, unless a placeholder's table comes with it.
---@param file resource.File
---@param start resource.Proxy
---@return resource.Proxy, (table|resource.Proxy)?
local function reach(file, start)
  local proxy = start
  for _ = 1, warming.MAX_HOPS do
    local placeholder = not file.is_seen and file.manager.on_read(file)
    if placeholder then
      return proxy, stand_in_for(placeholder, proxy)
    end
    local target = warm(file, proxy)
    if not target then
      return proxy
    end
    proxy, file = target, nodes.file_of(target)
    if getmetatable(proxy) ~= file.cold then
      return proxy
    end
  end
  return errors.raise(warming.describe_loop(start))
end

---@type resource.Len
local function len(start)
  local proxy, stand_in = reach(nodes.file_of(start), start)
  return stand_in and iteration.len(stand_in) or #proxy
end

---Apart from `pairs`, as LuaJIT cannot compile a function that may make a closure.
---@param stand_in table|resource.Proxy
---@return resource.Pairs
local function pairs_like(stand_in)
  return metatables.keyed_pairs(0, function()
    return iteration.keys(stand_in)
  end)
end

---@type resource.Pairs
local function pairs(start)
  local proxy, stand_in = reach(nodes.file_of(start), start)
  return (stand_in and pairs_like(stand_in) or metatables.pairs)(proxy)
end

---@param file resource.File
---@return table
return function(file)
  local function index(start, key)
    local proxy, stand_in = reach(file, start)
    if not stand_in then
      return proxy[key]
    end
    local value = stand_in[key]
    -- Subtrees are the file's own proxies, so that they switch when its data arrives.
    return is_subtree(value) and nodes.child(proxy, key, nodes.file_of(proxy).cold) or value
  end
  return metatables.new(index, len, pairs)
end
