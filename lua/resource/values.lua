-- Plain tables from proxies.

local access = require "resource.life.access"
local arguments = require "resource.arguments"
local deep_copy = require "resource.proxy.deep_copy"
local metatables = require "resource.proxy.metatables"
local nodes = require "resource.proxy.nodes"
local references = require "resource.proxy.references"

local is_proxy = metatables.is_proxy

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

---A runtime table with the proxy's first level. Its subtrees stay proxies.
---@param proxy resource.Proxy
---@return table
function values.first_level(proxy)
  local target, level = access.require(proxy), {}
  for key, value in metatables.pairs(target) do
    level[key] = value
    if is_proxy(value) and not nodes.is_child(value, target, key) then
      references.mark(level, value)
    end
  end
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
