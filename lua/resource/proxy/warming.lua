-- Moves proxies between the cold metatable that a file's proxies share and their own warm ones.
--
-- A cooled proxy rests: it keeps its warm metatable, so that reading it again allocates nothing.
-- If it is not read for a whole sample period it is retired, so memory follows what is in use.

local compat = require "resource.compat"
local core = require "resource.native"
local errors = require "resource.errors"
local metatables = require "resource.proxy.metatables"
local nodes = require "resource.proxy.nodes"
local queue = require "resource.queue"

local cool, node_of, parent_of = core.cool, core.node_of, core.parent_of
local pop, push, size = queue.pop, queue.push, queue.size
local wear = compat.PROXY_TYPE == "table" and setmetatable or core.wear
local PROXY, AT, META = nodes.PROXY, nodes.AT, nodes.META

local warming = {}

-- Keys that are searched for a near match.
local MOST_SUGGESTED = 2000

---References that one path may lead through.
warming.MAX_HOPS = 100

---@param proxy resource.Proxy
---@return string
function warming.describe_loop(proxy)
  local message = "%s: its references form a cycle, or a chain beyond the limit of %d"
  return message:format(nodes.path_of(proxy), warming.MAX_HOPS)
end

---@param source resource.Source
---@param proxy resource.Proxy The subtree that was asked for.
---@param at any The last table on the way.
---@param key any
---@param found boolean?
---@param cause string?
---@return string
local function describe_missing(source, proxy, at, key, found, cause)
  if found then
    cause = ("no such subtree: the value at %s is not a table"):format(errors.show(key))
  elseif found == false then
    local hint = errors.suggest(key, source:some_keys(at, MOST_SUGGESTED))
    cause = ("no such subtree: there is no key %s%s"):format(errors.show(key), hint)
  end
  return nodes.path_of(proxy) .. ": " .. cause
end

---Where a loaded file has the table of `proxy`. If the path leads through a reference, this is
---the proxy that it stands for.
---@param source resource.Source
---@param proxy resource.Proxy
---@return any at `nil` if there is no such table.
---@return string? message
---@return boolean? is_unreadable Whether that is for damage rather than for absence.
function warming.locate(source, proxy)
  local keys, above = {}, proxy
  local at
  repeat
    local parent, key = parent_of(above)
    if parent then
      keys[#keys + 1] = key
      at, above = parent[AT], parent[PROXY]
    else
      at = source.root
    end
  until at
  for position = #keys, 1, -1 do
    local key = keys[position]
    if metatables.is_proxy(at) then
      at = nodes.child(at, key, nodes.file_of(at).cold)
    else
      local found, cause = source:step(at, key)
      if not found or found == true then
        return nil, describe_missing(source, proxy, at, key, found, cause), found == nil
      end
      at = found
    end
  end
  return at
end

---The proxies that the file's next sample will cool.
---@param file resource.File
---@return resource.Queue
function warming.queue_of(file)
  file.warm = file.warm or queue.weak()
  return file.warm
end

---Warms a proxy of a loaded file, or returns the proxy that it stands for.
---@param file resource.File
---@param proxy resource.Proxy
---@return resource.Proxy?
function warming.warm(file, proxy)
  local source = file.source --[[@as resource.Source]]
  local meta, node, at = source:fill(proxy)
  if not meta then
    local own = node_of(proxy)
    meta = rawequal(own[PROXY], proxy) and own[META] or nil
    if not meta then
      at = errors.check(warming.locate(source, proxy))
      if metatables.is_proxy(at) then
        return at
      end
      meta, node = source:fill(proxy, at)
    end
  end
  push(file.warm or warming.queue_of(file), proxy)
  if node then
    node[META], node[AT] = meta, at
  end
  wear(proxy, meta)
  return nil
end

---Cools the `count` proxies that have been warm the longest.
---@param file resource.File
---@param count integer
function warming.cool(file, count)
  local warm = file.warm
  if not warm then
    return
  end
  local cold, resting = file.cold, file.resting or queue.weak()
  file.resting = resting
  for _ = 1, math.min(count, size(warm)) do
    local proxy = warm[warm.first]
    if proxy then
      local node = cool(proxy, cold)
      if node.fresh == nil then
        push(resting, node)
      end
      node.fresh = true
    end
    pop(warm)
  end
  if size(warm) == 0 then
    file.warm = nil
  end
end

---Retires those of `count` resting proxies that have not been read since the last sweep.
---@param file resource.File
---@param count integer
function warming.sweep(file, count)
  local resting = file.resting
  if not resting then
    return
  end
  for _ = 1, math.min(count, size(resting)) do
    local node = resting[resting.first]
    if node and (node.fresh or getmetatable(node[PROXY]) ~= file.cold) then
      push(resting, node)
      node.fresh = false
    elseif node then
      nodes.retire(node)
    end
    pop(resting)
  end
  if size(resting) == 0 then
    file.resting = nil
  end
end

---Makes every proxy of the file cold, and forgets all that they have read.
---@param file resource.File
function warming.forget(file)
  local warm, resting, cold = file.warm, file.resting, file.cold
  for position = warm and warm.first or 1, warm and warm.last or 0 do
    local proxy = warm and warm[position]
    if proxy then
      wear(proxy, cold)
      local node = node_of(proxy)
      if rawequal(node[PROXY], proxy) then
        nodes.retire(node)
      end
    end
  end
  for position = resting and resting.first or 1, resting and resting.last or 0 do
    local node = resting and resting[position]
    if node then
      nodes.retire(node)
    end
  end
  file.warm, file.resting = nil, nil
end

---Forgets what the proxies in `warm` have read, though the file no longer has that queue.
---@param file resource.File
---@param warm resource.Queue
function warming.abandon(file, warm)
  warming.forget(file)
  file.warm = warm
  warming.forget(file)
end

return warming
