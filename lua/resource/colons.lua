-- Refuses calls with a colon, which many functions of the API would answer wrongly.

local core = require "resource.native"
local errors = require "resource.errors"
local loops = require "resource.loops"
local proxies = require "resource.proxies"

local colons = {}

---@param is_api table<table, true> A lookup, as `==` would call the `__eq` of a handle.
---@param name string
---@param work function
---@return function
local function guarded(is_api, name, work)
  return function(first, second, third)
    -- Code that walks `package.loaded` may well ask whether the module is a proxy.
    if is_api[first] and (name ~= "is_proxy" or second ~= nil) then
      errors.raise("%s: call it with a dot, not a colon", name)
    end
    return work(first, second, third)
  end
end

---@param api table<string, any>
function colons.refuse(api)
  local is_api = { [api] = true }
  for _, name in ipairs(core.list_keys(api)) do
    if type(api[name]) == "function" then
      api[name] = guarded(is_api, name, api[name])
    end
  end
  -- Loops call these at every turn, so their usual cases go ahead of the guard.
  api.pairs = loops.pairs_or(api.pairs)
  api.is_proxy = proxies.is_proxy_or(api.is_proxy)
end

return colons
