-- Plain tables from proxies.

local access = require "resource.life.access"
local arguments = require "resource.arguments"
local compat = require "resource.compat"
local deep_copy = require "resource.proxy.deep_copy"
local metatables = require "resource.proxy.metatables"
local nodes = require "resource.proxy.nodes"
local references = require "resource.proxy.references"

compat.interpret_next()

local getmetatable, next = getmetatable, next
local carry, is_proxy = references.carry, metatables.is_proxy

local values = {}

---@param proxy resource.Proxy
---@return table
function values.copy_proxy(proxy)
  local target, file, at = access.require(proxy)
  return file.source:copy(target, at)
end

---@param value any
---@return any
function values.copy(value)
  if is_proxy(value) then
    return values.copy_proxy(value)
  end
  return metatables.is_plain(value) and deep_copy(value, "copy", values.copy_proxy) or value
end

---@param proxy resource.Proxy
---@return table
function values.plain(proxy)
  local target, file, at = access.require(proxy)
  local version = file.version --[[@as resource.Version]]
  version.plain = version.plain or {}
  local plain = version.plain[target] or file.source:copy(target, at)
  version.plain[target] = plain
  return plain
end

---A copy of one level of a runtime table, in which references stay references.
---@param original table
---@return table
local function shallow_copy(original)
  local level = {}
  for key, value in next, original do
    level[key] = value
  end
  carry(original, level)
  return level
end

values.shallow_copy = shallow_copy

---@param level table The entries of `proxy`.
---@param proxy resource.Proxy
local function mark_references(level, proxy)
  for key, value in next, level do
    if is_proxy(value) and not nodes.is_child(value, proxy, key) then
      references.mark(level, value)
    end
  end
end

---The warm metatables whose caches are complete, and have had their references marked.
---@type table<table, true>
local is_marked = setmetatable({}, { __mode = "k" })

---A runtime table with the proxy's first level. Its subtrees stay proxies.
---@param proxy resource.Proxy
---@return table
function values.first_level(proxy)
  local meta = getmetatable(proxy)
  if not is_marked[meta] and metatables.complete_cache(proxy) then
    mark_references(meta.__index, proxy)
    is_marked[meta] = true
  end
  if is_marked[meta] then
    return shallow_copy(meta.__index)
  end
  local target, level = access.require(proxy), {}
  for key, value in metatables.pairs(target) do
    level[key] = value
  end
  mark_references(level, target)
  return level
end

local OPAQUE = {}

---@generic T: table
---@param handle T
---@return T
function values.opaque(handle)
  arguments.check("opaque", "the handle", handle, arguments.TABLE)
  return metatables.is_plain(handle) and setmetatable(handle, OPAQUE) or handle
end

return values
