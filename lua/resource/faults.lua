-- Why a native read gave no result. It returns `nil`, one of these kinds, and two details.

local compat = require "resource.compat"
local core = require "resource.native"
local errors = require "resource.errors"
local proxies = require "resource.proxies"

local faults = {}

---@alias resource.Fault
---| "closed" # The file has no data, or Lua has yet to hear of this read.
---| "reference" # The path leads through one. Then comes the proxy that it stands for.
---| "absent" # Then come the proxy of the last table on the path, and a key that it lacks.
---| "no_table" # The same, but the key's value is no table.
---| "unreadable" # Then come the cause, and any keys that lead from the proxy to the value.
---| "inexact_integer" # The same, for an integer that this Lua cannot hold.
---| "cycle" # From `access.follow`. Then comes its limit on references.

-- Keys that are searched for a near match.
local MOST_SUGGESTED = 2000

---The first keys of a table that is known to be there.
---@param proxy resource.Proxy
---@return any[]
function faults.some_keys(proxy)
  local keys, is_loaders = core.keys(proxy, nil, MOST_SUGGESTED)
  return is_loaders == true and core.list_keys(keys) or keys or {}
end

---@param proxy resource.Proxy What was read.
---@param kind resource.Fault
---@param detail any
---@param more any
---@return string
function faults.describe(proxy, kind, detail, more)
  if kind == "closed" then
    local file = core.file_of(proxy)
    return file.version and file.version.message or file.name .. ": not in memory"
  elseif kind == "cycle" then
    local message = "%s: its references form a cycle, or a chain beyond the limit of %d"
    return message:format(proxies.path(proxy), detail)
  elseif kind == "no_table" then
    local message = "%s: no such subtree: the value at %s is not a table"
    return message:format(proxies.path(proxy), errors.show(more))
  elseif kind == "absent" then
    local hint = errors.suggest(more, faults.some_keys(detail))
    local message = "%s: no such subtree: there is no key %s%s"
    return message:format(proxies.path(proxy), errors.show(more), hint)
  end
  return proxies.path(proxy, more) .. ": " .. detail
end

---For one key of a warm proxy.
---@param proxy resource.Proxy
---@param key any
---@param kind resource.Fault
---@param cause any
---@param trail? any[]
function faults.raise_for_key(proxy, key, kind, cause, trail)
  errors.raise(faults.describe(proxy, kind, cause, { key, compat.unpack(trail or {}) }))
end

return faults
