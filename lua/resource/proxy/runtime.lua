-- The source of a file whose data is what its loader returned. A table is its own `at`.

local compat = require "resource.compat"
local core = require "resource.native"
local deep_copy = require "resource.proxy.deep_copy"
local iteration = require "resource.iteration"
local metatables = require "resource.proxy.metatables"
local nodes = require "resource.proxy.nodes"

local is_plain, is_proxy = metatables.is_plain, metatables.is_proxy

---@class resource.RuntimeSource: resource.Source
---@field cold table
local Runtime = {}
Runtime.__index = Runtime

-- Tables of up to this many entries are filled at once.
local NARROW = 48

---@param root table|resource.Proxy
---@param cold table
---@return resource.RuntimeSource
function Runtime.new(root, cold)
  return setmetatable({ root = root, cold = cold }, Runtime)
end

function Runtime:fill(proxy, at)
  if not at then
    return nil
  end
  local cold = self.cold
  local function fill_key(cache, key)
    local value = at[key]
    -- No path leads through a key that is a table or a function, so its value is left as it is.
    local kind = type(key)
    if is_plain(value) and (kind == "string" or kind == "number" or kind == "boolean") then
      value = nodes.child_for_cache(proxy, key, cold)
    end
    if not rawequal(value, nil) then
      cache[key] = value
    end
    return value
  end
  local cache = {}
  local keys = self:some_keys(at, NARROW + 1)
  if #keys > NARROW then
    setmetatable(cache, { __index = fill_key })
  else
    for _, key in ipairs(keys) do
      fill_key(cache, key)
    end
  end
  local length = iteration.len(at)
  local pairs = metatables.keyed_pairs(0, function()
    return iteration.keys(at)
  end)
  return metatables.new(cache, metatables.LENGTHS[length], pairs), core.own_node(proxy), at
end

function Runtime.step(_, at, key)
  local value = at[key]
  return (is_plain(value) or is_proxy(value)) and value or not rawequal(value, nil)
end

function Runtime.some_keys(_, at, most)
  local keys = {}
  for key in next, at do
    keys[#keys + 1] = key
    if #keys == most then
      break
    end
  end
  return keys
end
compat.interpret_next(Runtime.some_keys)

function Runtime.copy(_, proxy, at)
  return deep_copy(at, nodes.path_of(proxy))
end

function Runtime.links(_, at)
  local links, waiting, is_seen = {}, { at }, { [at] = true }
  while #waiting > 0 do
    for key, value in next, table.remove(waiting) do
      if is_proxy(value) or key == "$prefab" and type(value) == "string" then
        links[#links + 1] = value
      elseif is_plain(value) and not is_seen[value] then
        is_seen[value], waiting[#waiting + 1] = true, value
      end
    end
  end
  return links
end
compat.interpret_next(Runtime.links)

function Runtime.release() end

return Runtime
