-- What a proxy is, and its path.

local compat = require "resource.compat"
local core = require "resource.native"
local defer = require "resource.defer"

local errors = defer "resource.errors"

local getmetatable, rawget, type = getmetatable, rawget, type
local PROXY_TYPE = compat.PROXY_TYPE

local proxies = {}

---A read-only stand-in for one subtree of one file.
---@alias resource.Proxy table<any, any>

---The canonical path of `proxy`, or of what further keys lead to.
---@param proxy resource.Proxy
---@param further? any[]
---@return string
function proxies.path(proxy, further)
  local keys = core.keys_of(proxy)
  for _, key in ipairs(further or {}) do
    keys[#keys + 1] = key
  end
  return core.format_path(core.file_of(proxy).name, keys)
end

---The proxy that `keys` lead to. It reads nothing.
---@param proxy resource.Proxy
---@param keys? any[]
---@return resource.Proxy
function proxies.descend(proxy, keys)
  for position = 1, keys and #keys or 0 do
    proxy = core.child(proxy, keys and keys[position])
  end
  return proxy
end

---Whether `value` is the child of `parent` at `key`, rather than a reference that is found there.
---@param value any
---@param parent resource.Proxy
---@param key any
---@return boolean
function proxies.is_child(value, parent, key)
  if not proxies.is_proxy(value) then
    return false
  end
  local own_parent, own_key = core.parent_of(value)
  return rawequal(own_parent, parent) and own_key == key
end

---The proxy that has the same path, if `value` is a live table.
---@param value any
---@return resource.Proxy?
function proxies.of_live(value)
  local file, keys = core.place_of(value)
  return file and proxies.descend(file.root, keys)
end

---The `__newindex` of every proxy, by which one is known.
---@param proxy resource.Proxy
---@param key any
local function refuse(proxy, key)
  errors.raise("%s is read-only; use patch to get a changed copy", proxies.path(proxy, { key }))
end
proxies.refuse = refuse

---An `is_proxy` that leaves a call with more than one argument to `otherwise`.
---@param otherwise? function
---@return fun(value: any, second?: any): boolean
function proxies.is_proxy_or(otherwise)
  return not compat.jit and core.proxy_test(refuse, otherwise)
    or function(value, second)
      if otherwise and not rawequal(second, nil) then
        return otherwise(value, second)
      end
      local meta = type(value) == PROXY_TYPE and getmetatable(value)
      return type(meta) == "table" and rawget(meta, "__newindex") == refuse
    end
end

proxies.is_proxy = proxies.is_proxy_or()

---Whether `value` is a table of data, as opposed to a proxy or a handle.
---@param value any
---@return boolean
function proxies.is_plain(value)
  return type(value) == "table" and getmetatable(value) == nil
end

return proxies
