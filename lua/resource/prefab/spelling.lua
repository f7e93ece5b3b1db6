-- How to write keys in overrides so that they are read back as the same keys, in any syntax.

local keys = require "resource.patch.keys"
local tables = require "resource.tables"

local spelling = {}

---@param key any
---@return any
local function as_decimal(key)
  local is_integer = type(key) == "number" and key % 1 == 0 and math.abs(key) < 1e14
  return is_integer and ("%.0f"):format(key) or key
end

---@param level table
---@param key any One of its keys.
---@return any
function spelling.existing(level, key)
  local decimal = as_decimal(key)
  return keys.existing(level, decimal) == key and decimal or key
end

---@param level table
---@param entries table
---@param spell fun(key: any): any
---@return table?
local function respell(level, entries, spell)
  local written = {}
  for key, value in next, entries do
    tables.put(written, spell(key), value)
  end
  local is_numbered = keys.are_numbered(level, written)
  for key in next, entries do
    if keys.added(level, spell(key), is_numbered) ~= key then
      return nil
    end
  end
  return written
end

---The `$set` that gives `level` these entries, if any does.
---@param level table
---@param entries table
---@return table?
function spelling.set(level, entries)
  return respell(level, entries, as_decimal)
    or respell(level, entries, function(key)
      return key
    end)
end

---Whether `$remove` would close a gap that `new`, which `old` is to become, must keep.
---@param old table
---@param new table
---@return boolean
function spelling.would_shift(old, new)
  local both = {}
  for _, level in ipairs({ old, new }) do
    for key in next, level do
      both[key] = true
    end
  end
  return keys.sequence(both) ~= nil and keys.sequence(new) == nil
end

return spelling
