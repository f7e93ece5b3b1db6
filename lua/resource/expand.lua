-- Tells the encoder what to write for a value that is not plain data.

local core = require "resource.native"
local errors = require "resource.errors"
local proxies = require "resource.proxies"
local references = require "resource.references"

local expand = {}

---Written as a reference, though it stands for a subtree.
---@class resource.Ref
---@field private proxy resource.Proxy
local Ref = {}

---@param ref resource.Ref
---@return string
function Ref.__tostring(ref)
  return proxies.path(rawget(ref, "proxy"))
end

---@param proxy resource.Proxy
---@return resource.Ref
function expand.ref(proxy)
  return setmetatable({ proxy = proxy }, Ref)
end

---@param value any
---@return resource.Proxy? target If `value` is a `resource.Ref`.
function expand.target_of(value)
  return getmetatable(value) == Ref and rawget(value, "proxy") or nil
end

---Writes every proxy as a reference.
---@type resource.Expand
function expand.to_reference(value)
  if proxies.is_proxy(value) or expand.target_of(value) then
    return tostring(value)
  elseif type(value) == "table" then
    return nil, "a table with a metatable is a handle, and cannot be stored"
  end
  return nil, errors.show(value) .. " cannot be stored"
end

---Writes references as they are, and other proxies as what `copy` makes of them.
---@return resource.Expand
function expand.by_copying()
  local copies = {}
  return function(value, holder, key)
    if not proxies.is_proxy(value) or holder and references.is_one(holder, value, key) then
      return expand.to_reference(value)
    elseif not copies[value] then
      local is_copied, result = core.protect(require("resource.tables").copy_proxy, value)
      if not is_copied then
        return nil, errors.without_blame(result)
      end
      copies[value] = result
    end
    return copies[value]
  end
end

return expand
