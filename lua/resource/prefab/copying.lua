-- Copies a prefab's data, though it may hold an integer that this Lua cannot.
--
-- The table with such an integer stays a proxy, so only reading that key raises. That cannot be
-- done where the table has to be copied or merged: on the way to a child, or in an override.

local access = require "resource.life.access"
local core = require "resource.native"
local errors = require "resource.errors"
local metatables = require "resource.proxy.metatables"
local nodes = require "resource.proxy.nodes"
local references = require "resource.proxy.references"
local values = require "resource.values"

local copying = {}

local ALL_KEYS = 2 ^ 31 - 1

---@param proxy resource.Proxy
---@param key any
---@return any
local function read(proxy, key)
  return proxy[key]
end

---@param proxy resource.Proxy
---@return table|resource.Proxy copy, boolean has_child
local function copy_around(proxy)
  if proxy["$prefab"] ~= nil then
    return values.copy_proxy(proxy), true
  end
  local _, file, at = access.require(proxy)
  local store = (file.source --[[@as resource.StoredSource]]).store
  local keys = core.keys(store, at, 1, ALL_KEYS)
  -- The list stops short of a key that is such an integer.
  if not (keys and core.keys(store, at, #keys + 1, 1)) then
    return values.copy_proxy(proxy), false
  end
  local level, has_child, fault = {}, false, nil
  for _, key in ipairs(keys) do
    local is_read, value = core.protect(read, proxy, key)
    if not is_read then
      fault = fault or errors.without_blame(value)
    elseif metatables.is_proxy(value) and nodes.is_child(value, proxy, key) then
      local is_on_the_way
      value, is_on_the_way = copy_around(value)
      has_child = has_child or is_on_the_way
    elseif metatables.is_proxy(value) then
      references.mark(level, value)
    end
    level[key] = value
  end
  if fault and has_child then
    errors.raise(fault)
  end
  local version = file.version --[[@as resource.Version]]
  version.uncopied = version.uncopied or {}
  version.uncopied[proxy] = fault
  return fault and proxy or level, has_child
end

---@param proxy resource.Proxy
---@return table|resource.Proxy copy The proxy itself, if such an integer is in its first level.
function copying.copy(proxy)
  local is_copied, result = core.protect(values.copy_proxy, proxy)
  if is_copied then
    return result
  elseif not errors.text_of(result):find("is beyond 2^53", 1, true) then
    error(result, 0)
  end
  return (copy_around((access.require(proxy))))
end

---If `value`, found in a copy, is data that was left as a proxy rather than a reference: why.
---@param value any
---@return string?
function copying.fault_of(value)
  local version = metatables.is_proxy(value) and nodes.file_of(value).version
  return version and version.uncopied and version.uncopied[value] or nil
end

---@param value any
function copying.expect_copied(value)
  local fault = copying.fault_of(value)
  if fault then
    errors.raise(fault)
  end
end

return copying
