-- What counts as a list, and which key a decimal string stands for where JSON has no other way.

local keys = {}

---@param level table
---@return integer numbers, integer others How many keys of each kind it has.
local function count(level)
  local numbers, others = 0, 0
  for key in next, level do
    if type(key) == "number" then
      numbers = numbers + 1
    else
      others = others + 1
    end
  end
  return numbers, others
end

---If the number keys of `level` are 1 to n: n, and whether it has no other keys.
---@param level table
---@return integer?, boolean?
function keys.sequence(level)
  local numbers, others = count(level)
  for position = 1, numbers do
    if rawequal(rawget(level, position), nil) then
      return nil
    end
  end
  return numbers, others == 0
end

---Whether the keys of `level` are 1 to n and no others. An empty table is a list.
---@param level table
---@return boolean
function keys.is_list(level)
  return select(2, keys.sequence(level)) == true
end

---@param key any
---@return integer?
local function as_integer(key)
  local is_decimal = type(key) == "string" and #key <= 15 and key:find("^%-?[1-9]%d*$")
  return (is_decimal or key == "0") and tonumber(key) --[[@as integer]] or nil
end

---The key of `level` that `key` names: itself, or else the integer that it spells.
---@param level table
---@param key any
---@return any
function keys.existing(level, key)
  local integer = rawequal(level[key], nil) and as_integer(key)
  return integer and not rawequal(level[integer], nil) and integer or key
end

---Whether a job's changes may have been JSON. Those that code gives to `patch` never were.
---@param job resource.Merge
---@return boolean
function keys.takes_decimals(job)
  return job.file ~= nil or job.make_child ~= nil
end

---The key of `level` that the job's changes mean by `written`.
---@param job resource.Merge
---@param level table
---@param written any
---@return any
function keys.meant(job, level, written)
  return keys.takes_decimals(job) and keys.existing(level, written) or written
end

---Whether the decimal keys that `added` brings to `level` are integers, as those of `level` are.
---@param level table
---@param added table
---@return boolean
function keys.are_numbered(level, added)
  local numbers, others = count(level)
  return others == 0 and (numbers > 0 or not rawequal(added["1"], nil))
end

---As `existing`, for a key that may be new.
---@param level table
---@param key any
---@param is_numbered boolean What `are_numbered` said.
---@return any
function keys.added(level, key, is_numbered)
  return is_numbered and as_integer(key) or keys.existing(level, key)
end

return keys
