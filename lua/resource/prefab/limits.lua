-- How far one prefab, or one call of `instantiate` or `to_prefab`, may expand.

local errors = require "resource.errors"

local limits = {}

local MAX_ENTITIES = 200000
local MAX_VALUES = 2 ^ 22

---@param place string
---@param count number
function limits.check_entities(place, count)
  if count > MAX_ENTITIES then
    errors.raise("%s: the prefab expands beyond the limit of %d entities", place, MAX_ENTITIES)
  end
end

---@param place string
---@param count number
function limits.check_values(place, count)
  if count > MAX_VALUES then
    errors.raise("%s: the prefab expands beyond the limit of %d values", place, MAX_VALUES)
  end
end

---@alias resource.Meter fun(level: table, size: integer?) `size` is its number of entries.

---An `on_copy` for jobs, which stops them long before what they make could be measured.
---@param place string
---@return resource.Meter
function limits.meter(place)
  local count = 0
  return function(level, size)
    if size then
      count = count + size
    else
      for _ in next, level do
        count = count + 1
      end
    end
    if count > MAX_VALUES then
      limits.check_values(place, count)
    end
  end
end

return limits
