-- The small functions of the API that make or describe a value.

local core = require "resource.native"
local defer = require "resource.defer"
local files = require "resource.files"
local proxies = require "resource.proxies"

local arguments = defer "resource.arguments"
local expand = defer "resource.expand"
local tables = defer "resource.tables"

local values = {}

local OPAQUE = {}

---@param manager resource.Manager
---@param x resource.Target|table
---@return table
function values.plain(manager, x)
  return proxies.is_plain(x) and tables.copy(x) or tables.plain(files.proxy(manager, "plain", x))
end

---@param manager resource.Manager
---@param x resource.Target
---@return resource.Ref
function values.ref(manager, x)
  return expand.ref(files.proxy(manager, "ref", x))
end

---@param bytes string
---@return resource.Blob
function values.blob(bytes)
  arguments.check("blob", "the bytes", bytes, arguments.STRING)
  return core.blob(bytes)
end

---@param handle table
---@return table
function values.opaque(handle)
  arguments.check("opaque", "the handle", handle, arguments.TABLE)
  return proxies.is_plain(handle) and setmetatable(handle, OPAQUE) or handle
end

---@param entity any
---@return string?
function values.prefab_of(entity)
  local origin = require("resource.entities")[entity]
  return type(origin) == "string" and origin or nil
end

return values
