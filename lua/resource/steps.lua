-- The steps of loops over proxies, for LuaJIT to compile into the loop. Other Luas get native ones.

local getmetatable, rawget, type = getmetatable, rawget, type

-- A value may be a handle, and LuaJIT calls the `__eq` of a cdata even to compare it with `nil`.

---@type resource.Step
local function list_step(proxy, position)
  position = (position or 0) + 1
  local value = proxy[position]
  if value or value == false then
    return position, value
  end
  return nil
end

---@param first any
---@param after table Each key's successor.
---@return resource.Step
local function keyed_step(first, after)
  ---@type resource.Step
  local function step(proxy, key)
    if key == nil then
      key = first
    else
      key = after[key]
    end
    if key == nil then
      return nil
    end
    local value = proxy[key]
    if not value and value ~= false then
      -- The key has gone in a reload since the loop began.
      return step(proxy, key)
    end
    return key, value
  end
  return step
end

---What the metatable of a value has at two keys.
---@type fun(value: any, first: any, second: any): any, any
local function metafields(value, first, second)
  local meta = getmetatable(value)
  if type(meta) == "table" then
    return rawget(meta, first), rawget(meta, second)
  end
  return nil, nil
end

return { list_step = list_step, keyed_step = keyed_step, metafields = metafields }
