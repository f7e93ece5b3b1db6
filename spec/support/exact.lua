-- Comparisons that see what `assert.same` does not: 1 from 1.0, 0 from -0, NaN, the order of keys.

local exact = {}

local function show(value)
  local format = type(value) == "string" and "%q" or type(value) == "number" and "%.17g"
  return format and format:format(value) .. (math.type and math.type(value) or "")
    or tostring(value)
end

local function is_same_leaf(a, b)
  if type(a) ~= "number" or type(b) ~= "number" then
    return a == b
  end
  local is_same_type = not math.type or math.type(a) == math.type(b)
  return is_same_type and (a == b and 1 / a == 1 / b or a ~= a and b ~= b)
end

local function is_plain(value)
  return type(value) == "table" and not getmetatable(value)
end

--- The keys to the first difference and the two values there, as text; nothing if there is none.
function exact.difference(expected, actual)
  if not (is_plain(expected) and is_plain(actual)) then
    return not is_same_leaf(expected, actual)
        and (": expected %s, got %s"):format(show(expected), show(actual))
      or nil
  end
  for key, value in next, expected do
    local difference = exact.difference(value, actual[key])
    if difference then
      return "[" .. show(key) .. "]" .. difference
    end
  end
  for key in next, actual do
    if expected[key] == nil then
      return "[" .. show(key) .. "]: expected no such key"
    end
  end
  return nil
end

function exact.same(expected, actual)
  local difference = exact.difference(expected, actual)
  if difference then
    error("value" .. difference, 2)
  end
end

local function is_before_in_bytes(a, b)
  for position = 1, math.min(#a, #b) do
    if a:byte(position) ~= b:byte(position) then
      return a:byte(position) < b:byte(position)
    end
  end
  return #a < #b
end

--- Pads runs of digits to one width, so that byte order is natural order.
local function pad(text)
  return (text:gsub("%d+", function(digits)
    return ("0"):rep(40 - #digits) .. digits
  end))
end

local function rank(key)
  return type(key) == "number" and 1 or type(key) == "string" and 2 or key and 4 or 3
end

--- The keys of a plain table in the documented order, and the length of its list part.
function exact.keys(plain)
  local keys, others, padded = {}, {}, {}
  while plain[#keys + 1] ~= nil do
    keys[#keys + 1] = #keys + 1
  end
  local length = #keys
  for key in next, plain do
    if not keys[key] then
      others[#others + 1], padded[key] = key, type(key) == "string" and pad(key)
    end
  end
  table.sort(others, function(a, b)
    if rank(a) ~= rank(b) or type(a) == "boolean" then
      return rank(a) < rank(b)
    elseif type(a) == "number" then
      return a < b
    elseif padded[a] == padded[b] then
      return is_before_in_bytes(a, b)
    end
    return is_before_in_bytes(padded[a], padded[b])
  end)
  for position = 1, #others do
    keys[length + position] = others[position]
  end
  return keys, length
end

return exact
