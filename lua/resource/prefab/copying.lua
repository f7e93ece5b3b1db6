-- Copies a prefab's data, though it may hold an integer that this Lua cannot.
--
-- The table with such an integer stays a proxy, so only reading that key raises. That cannot be
-- done where the table has to be copied or merged: on the way to a child, or in an override.

local access = require "resource.access"
local core = require "resource.native"
local errors = require "resource.errors"
local faults = require "resource.faults"
local proxies = require "resource.proxies"
local tables = require "resource.tables"
local versions = require "resource.versions"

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
    return tables.copy_proxy(proxy), true
  end
  local _, file = access.require(proxy)
  local keys = core.keys(proxy, nil, ALL_KEYS)
  -- The list stops short of a key that is such an integer.
  if not (keys and core.keys(proxy, keys[#keys], 1)) then
    return tables.copy_proxy(proxy), false
  end
  local level, has_child, fault = {}, false, nil
  for _, key in ipairs(keys) do
    local is_read, value = core.protect(read, proxy, key)
    if not is_read then
      fault = fault or errors.without_blame(value)
    elseif proxies.is_child(value, proxy, key) then
      local is_on_the_way
      level[key], is_on_the_way = copy_around(value)
      has_child = has_child or is_on_the_way
    else
      tables.put(level, key, value)
    end
  end
  if fault and has_child then
    errors.raise(fault)
  end
  versions.cache(file.version or {}, "uncopied")[proxy] = fault
  return fault and proxy or level, has_child
end

---@param proxy resource.Proxy
---@return table|resource.Proxy copy The proxy itself, if such an integer is in its first level.
function copying.copy(proxy)
  local copy, target, kind, detail, more = access.follow(tables.try_copy, proxy, access.demand)
  if kind == "inexact_integer" then
    return (copy_around(target))
  end
  return copy or errors.raise(faults.describe(target, kind, detail, more))
end

---If `value`, found in a copy, is data that was left as a proxy rather than a reference: why.
---@param value any
---@return string?
function copying.fault_of(value)
  local version = proxies.is_proxy(value) and core.file_of(value).version
  return version and versions.cache(version, "uncopied")[value] or nil
end

---@param value any
function copying.expect_copied(value)
  local fault = copying.fault_of(value)
  if fault then
    errors.raise(fault)
  end
end

return copying
