-- The usual patch, which only gives new values to numbers, strings and booleans. A shortcut keeps
-- none of the records that messages need, and gives up on any other patch, having changed nothing.

local entities = require "resource.entities"
local jobs = require "resource.patch.jobs"
local proxies = require "resource.proxies"
local storing = require "resource.patch.storing"
local tables = require "resource.tables"

local next, type = next, type
local first_level, is_plain = tables.first_level, proxies.is_plain
local is_data, is_shared = storing.is_data, storing.is_shared
local IS_SCALAR, MAX_DEPTH = jobs.IS_SCALAR, jobs.MAX_DEPTH

local shortcuts = {}

local IS_SPECIAL = { ["$set"] = true, ["$remove"] = true, ["$prefab"] = true }

---@param shared table|resource.Proxy A proxy or a live table.
---@param changes table
---@param depth integer
---@return table? patched
local function on_shared(shared, changes, depth)
  local level = first_level(shared)
  for key, value in next, changes do
    local old, kind = level[key], type(value)
    if IS_SPECIAL[key] then
      return nil
    elseif kind == "table" then
      value = is_data(value)
        and is_shared(old)
        and depth < MAX_DEPTH
        and on_shared(old, value, depth + 1)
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

shortcuts.on_shared = on_shared

---As a prefab's overrides go into the tree of its base, which is left as it is.
---@param tree table
---@param changes table From a file, where a list would replace the old one.
---@param on_copy fun(level: table, size: integer)
---@param is_root? boolean Whether `changes` is the table that has `$prefab`.
---@return table? patched
local function on_base(tree, changes, on_copy, is_root)
  local level, size = tables.shallow_copy(tree)
  for key, value in next, changes do
    local old = level[key]
    if IS_SPECIAL[key] or type(key) ~= "string" then
      if not (is_root and key == "$prefab") then
        return nil
      end
    elseif IS_SCALAR[type(value)] and IS_SCALAR[type(old)] then
      level[key] = value
    else
      local is_merged = is_plain(value) and is_plain(old) and next(value) ~= nil
      level[key] = is_merged and on_base(old, value, on_copy)
      if not level[key] then
        return nil
      end
    end
  end
  on_copy(level, size)
  if entities[tree] then
    entities[level] = entities[tree]
  end
  return level
end

shortcuts.on_base = on_base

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
      if not is_data(value) or depth == MAX_DEPTH then
        return false
      elseif is_shared(old) then
        -- A deeper table may be reached twice, and a second copy would lose the first's changes.
        value = depth == 0 and on_shared(old, value, 1)
        if not value then
          return false
        end
      elseif is_plain(old) and gather(old, value, depth + 1, writes) then
        value = nil
      else
        return false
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
---@param must_own? boolean Whether to give up where a copy would keep shared subtrees.
---@return table? level
function shortcuts.in_place(level, changes, must_own)
  local writes = {}
  if not gather(level, changes, must_own and 1 or 0, writes) then
    return nil
  end
  for position = 1, #writes, 3 do
    writes[position][writes[position + 1]] = writes[position + 2]
  end
  return level
end

return shortcuts
