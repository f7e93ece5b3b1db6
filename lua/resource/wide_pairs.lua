-- The `pairs` of a stored table that is filled key by key.

local access = require "resource.access"
local core = require "resource.native"

local KEYS_AT_ONCE = 64

---@param proxy resource.Proxy
---@param after any
---@return any[]?, any, any, any
local function next_keys(proxy, after)
  return core.keys(proxy, after.key, after.count)
end

---@param start resource.Proxy
---@return resource.Step, resource.Proxy, nil
return function(start)
  -- `keys[index]` is the key that was given last.
  local keys, index = {}, 0
  ---@type resource.Step
  local function step(proxy, key)
    -- `next` starts a loop for each key, so the first look ahead is a short one.
    local count = key ~= nil and keys[index] ~= key and 1 or KEYS_AT_ONCE
    if count == 1 or key == nil or keys[index + 1] == nil then
      keys, index = access.call(next_keys, proxy, { key = key, count = count }), 0
    end
    index = index + 1
    key = keys[index]
    if key == nil then
      return nil
    end
    local value = proxy[key]
    if not value and value ~= false then
      return step(proxy, key)
    end
    return key, value
  end
  return step, start, nil
end
