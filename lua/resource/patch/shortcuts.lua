-- The usual patch, which only gives new values to numbers, strings and booleans. A shortcut keeps
-- none of the records that messages need, and gives up on any other patch, having changed nothing.

local compat = require "resource.compat"
local entities = require "resource.prefab.entities"
local jobs = require "resource.patch.jobs"
local metatables = require "resource.proxy.metatables"
local values = require "resource.values"

compat.interpret_next()

local getmetatable, next, type = getmetatable, next, type
local first_level, is_plain, is_proxy = values.first_level, metatables.is_plain, metatables.is_proxy
local IS_SCALAR, MAX_DEPTH = jobs.IS_SCALAR, jobs.MAX_DEPTH

local shortcuts = {}

local IS_SPECIAL = { ["$set"] = true, ["$remove"] = true, ["$prefab"] = true }

---@param proxy resource.Proxy
---@param changes table
---@param depth integer
---@return table? patched
local function on_proxy(proxy, changes, depth)
  local level = first_level(proxy)
  for key, value in next, changes do
    local old, kind = level[key], type(value)
    if IS_SPECIAL[key] then
      return nil
    elseif kind == "table" then
      local is_nested = getmetatable(value) == nil and not entities[value] and is_proxy(old)
      value = is_nested and depth < MAX_DEPTH and on_proxy(old, value, depth + 1)
      if not value then
        return nil
      end
    elseif not (IS_SCALAR[kind] and IS_SCALAR[type(old)]) then
      return nil
    end
    level[key] = value
  end
  return level
end

shortcuts.on_proxy = on_proxy

---Adds a table, a key and a value to `writes` for each change.
---@param level table
---@param changes table
---@param depth integer
---@param writes any[]
---@return boolean is_simple
local function gather(level, changes, depth, writes)
  for key, value in next, changes do
    local old = level[key]
    if IS_SPECIAL[key] then
      return false
    elseif not (IS_SCALAR[type(value)] and IS_SCALAR[type(old)]) then
      if not is_plain(value) or entities[value] or depth == MAX_DEPTH then
        return false
      elseif is_plain(old) and gather(old, value, depth + 1, writes) then
        value = nil
      else
        -- A deeper table may be reached twice, and a second copy would lose the first's changes.
        value = depth == 0 and is_proxy(old) and on_proxy(old, value, 1)
        if not value then
          return false
        end
      end
    end
    if value ~= nil then
      local count = #writes
      writes[count + 1], writes[count + 2], writes[count + 3] = level, key, value
    end
  end
  return true
end

---@param level table A plain table, to change in place.
---@param changes table
---@return table? level
function shortcuts.in_place(level, changes)
  local writes = {}
  if not gather(level, changes, 0, writes) then
    return nil
  end
  for position = 1, #writes, 3 do
    writes[position][writes[position + 1]] = writes[position + 2]
  end
  return level
end

return shortcuts
