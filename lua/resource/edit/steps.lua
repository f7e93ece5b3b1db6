-- The fewest changes that turn one tree into another, in the order in which a source can take them.

local core = require "resource.native"
local entities = require "resource.entities"
local iteration = require "resource.iteration"
local keys = require "resource.patch.keys"
local proxies = require "resource.proxies"
local tables = require "resource.tables"

local is_plain, is_proxy = proxies.is_plain, proxies.is_proxy

local steps = {}

---@class resource.EditStep
---@field keys any[]
---@field value any Without one, the entry is removed.

---Whether two values hold the same data and children, though they may be of different managers.
---A source's `2.0` equals `2`, which is all that some Luas can give for it.
---@param a any
---@param b any
---@return boolean
function steps.are_equal(a, b)
  if rawequal(a, b) then
    return true
  elseif is_proxy(a) and is_proxy(b) then
    return proxies.path(a) == proxies.path(b)
  elseif entities[a] ~= entities[b] then
    return false
  elseif not (is_plain(a) and is_plain(b)) then
    return a ~= a and b ~= b or core.is_blob(a) and core.is_blob(b) and a:string() == b:string()
  end
  for key, value in next, a do
    if not steps.are_equal(value, b[key]) then
      return false
    end
  end
  return #core.list_keys(a) == #core.list_keys(b)
end

---For each key of `new`, the key that the entry had in `old`. They differ where a list has closed
---the gaps of removed items.
---@param old table
---@param new table
---@return table<any, any>
function steps.origins(old, new)
  local origins = {}
  for key in next, new do
    origins[key] = key
  end
  local gone, from = keys.is_list(old) and keys.is_list(new) and #old - #new or 0, 1
  for position = 1, gone > 0 and #new or 0 do
    for skipped = 0, gone do
      if steps.are_equal(old[from + skipped], new[position]) then
        from, gone = from + skipped, gone - skipped
        break
      end
    end
    origins[position], from = from, from + 1
  end
  return origins
end

---@param old table
---@param new table
---@return boolean
local function are_alike(old, new)
  return next(old) == nil and next(new) == nil
    or keys.is_list(old) == keys.is_list(new)
    or next(new) == nil
end

---Adds the steps from `old` to `new`, both of which `trail` leads to.
---@param list resource.EditStep[]
---@param trail any[]
---@param old table
---@param new table
function steps.add(list, trail, old, new)
  local function path_to(key)
    local path = tables.shallow_copy(trail)
    path[#path + 1] = key
    return path
  end
  local origins, is_kept = steps.origins(old, new), {}
  for _, key in ipairs(iteration.keys(new)) do
    local from, value = origins[key], new[key]
    is_kept[from] = true
    if not steps.are_equal(old[from], value) then
      if is_plain(old[from]) and is_plain(value) and are_alike(old[from], value) then
        steps.add(list, path_to(from), old[from], value)
      else
        list[#list + 1] = { keys = path_to(from) }
        tables.move(list[#list], "value", value, new, key)
      end
    end
  end
  local old_keys = iteration.keys(old)
  for position = #old_keys, 1, -1 do
    list[#list + 1] = not is_kept[old_keys[position]] and { keys = path_to(old_keys[position]) }
      or nil
  end
end

return steps
