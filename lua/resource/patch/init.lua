-- `patch`: the one way to change data.

local drafts = require "resource.patch.drafts"
local entities = require "resource.prefab.entities"
local errors = require "resource.errors"
local merge = require "resource.patch.merge"
local metatables = require "resource.proxy.metatables"
local values = require "resource.values"

local getmetatable, next, type = getmetatable, next, type
local first_level, is_plain, is_proxy = values.first_level, metatables.is_plain, metatables.is_proxy
local IS_SCALAR, MAX_DEPTH = merge.IS_SCALAR, merge.MAX_DEPTH

---The usual patch, which gives new values to numbers, strings and booleans below a proxy. It gives
---up on any other, having changed nothing, and keeps none of the records that messages need.
---@param proxy resource.Proxy
---@param changes table
---@param depth integer
---@return table?
local function replace_scalars(proxy, changes, depth)
  local level = first_level(proxy)
  for key, value in next, changes do
    local old, kind = level[key], type(value)
    if key == "$set" or key == "$remove" then
      return nil
    elseif kind == "table" then
      local is_nested = getmetatable(value) == nil and not entities[value] and is_proxy(old)
      value = is_nested and depth < MAX_DEPTH and replace_scalars(old, value, depth + 1)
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

---@param value table|resource.Proxy
---@param changes table|resource.Proxy
---@return table
return function(value, changes)
  if is_proxy(value) then
    local patched = is_plain(changes) and replace_scalars(value, changes, 0)
    if patched then
      return patched
    end
  elseif not (is_plain(value) or entities[value]) then
    local what = type(value) == "table" and "a table with a metatable" or errors.show(value)
    errors.raise("patch: the value must be a plain table or a proxy, not %s", what)
  end
  local job, data = merge.begin("patch", "the changes", changes)
  job.drafts = {}
  local patched = merge.into(job, value, data)
  drafts.commit(job.drafts)
  return patched
end
