-- A second reader of the binary format, written from docs/format.md alone. It checks the
-- description and the native code against each other, so it must not borrow from `src/format/`.
--
-- A 64-bit number is two 32-bit halves, `high, low`, which every Lua can hold exactly.

-- Hashes need 64-bit integers, so the older Luas do not check them.
local xxh3 = math.type and require "xxh3"

local decoder = {}

local floor = math.floor
local HALF = 4294967296
local MAGIC, HEADER, BLOCK = "\137RES\r\n\26\n", 80, 1024

local function signed(high, low)
  return (high >= HALF / 2 and high - HALF or high) * HALF + low
end

local function unzigzag(high, low)
  local is_negative = low % 2 == 1
  high, low = floor(high / 2), floor(low / 2) + high % 2 * floor(HALF / 2)
  if is_negative then
    return HALF - 1 - high, HALF - 1 - low
  end
  return high, low
end

--- An IEEE 754 number from its three fields.
local function float(is_negative, exponent, fraction, exponent_bits, fraction_bits)
  local bias, size = 2 ^ (exponent_bits - 1) - 1, fraction / 2 ^ fraction_bits
  if exponent == 2 * bias + 1 then
    size = fraction == 0 and math.huge or 0 / 0
  elseif exponent == 0 then
    size = size * 2 ^ (1 - bias)
  else
    size = (1 + size) * 2 ^ (exponent - bias)
  end
  return is_negative and -size or size
end

local function single(_, low)
  return float(low >= 2 ^ 31, floor(low / 2 ^ 23) % 256, low % 2 ^ 23, 8, 23)
end

local function double(high, low)
  return float(high >= 2 ^ 31, floor(high / 2 ^ 20) % 2048, high % 2 ^ 20 * HALF + low, 11, 52)
end

-- Building blocks ---------------------------------------------------------------------------------

local Cursor = {}
Cursor.__index = Cursor

local function cursor(bytes, at)
  return setmetatable({ bytes = bytes, at = at }, Cursor)
end

function Cursor:take(count)
  assert(self.at + count <= #self.bytes, "a read past the end")
  self.at = self.at + count
  return self.bytes:sub(self.at - count + 1, self.at)
end

--- The number in `count` bits from bit `first` of `bytes`, where `count` is at most 32.
local function bits_at(bytes, first, count)
  local number = 0
  for bit = first + count - 1, first, -1 do
    number = number * 2 + floor(bytes:byte(floor(bit / 8) + 1) / 2 ^ (bit % 8)) % 2
  end
  return number
end

local function halves_at(bytes, first, width)
  return bits_at(bytes, first + 32, width - 32), bits_at(bytes, first, math.min(width, 32))
end

function Cursor:uint(size)
  return halves_at(self:take(size), 0, size * 8)
end

function Cursor:byte()
  return self:take(1):byte()
end

function Cursor:varint()
  local high, low = 0, 0
  for shift = 0, 63, 7 do
    local byte = self:byte()
    local part = byte % 128 * 2 ^ shift
    high, low = high + floor(part / HALF), low + floor(part % HALF)
    if byte < 128 then
      return high, low
    end
  end
  error("a varint of more than 10 bytes")
end

function Cursor:count()
  return signed(self:varint())
end

function Cursor:string()
  return self:take(self:count())
end

--- Steps over `fields(count, width)`, and returns a function that gives field `i`, from 0.
function Cursor:fields(count, width)
  assert(width >= 1 and width <= 56 or width == 64, "a bad width")
  local bytes = self:take(math.ceil(count * width / 8))
  return function(index)
    return halves_at(bytes, index * width, width)
  end
end

function Cursor:bits(count)
  return self:fields(count, self:byte())
end

-- Values ------------------------------------------------------------------------------------------

local File = {}
File.__index = File

function File:record(kind, index)
  assert(index >= 0 and index < self.counts[kind], "no such record")
  local offset = signed(self.directory(self.firsts[kind] + index))
  return cursor(self.body, self.records_at + offset)
end

function File:shared(index)
  return self:record("string", index):string()
end

function File:blob(index)
  local record = self:record("blob", index)
  local start = self.blobs_at + record:count()
  assert((HEADER + start) % 16 == 0, "a blob out of line")
  return self.make.blob(cursor(self.body, start):take(record:count()))
end

--- The value of a tag from 176 to 223, which 1 to 8 bytes follow.
function File:sized(from, tag, owner)
  local high, low = from:uint(tag % 8 + 1)
  local number = signed(high, low)
  if tag < 184 then
    return number
  elseif tag < 192 then
    return -1 - number
  elseif tag < 200 then
    return from:take(number)
  elseif tag < 208 then
    return self:shared(number)
  end
  return self:table(tag < 216 and owner - number or number, owner)
end

function File:tagged(from, owner)
  local tag = from:byte()
  self.seen.tags[tag] = true
  if tag < 64 then
    return tag
  elseif tag < 96 then
    return from:take(tag - 64)
  elseif tag < 144 then
    return self:shared(tag - 96)
  elseif tag < 176 then
    return self:table(owner - (tag - 143), owner)
  elseif tag < 224 then
    return self:sized(from, tag, owner)
  elseif tag < 248 then
    return signed(unzigzag(from:uint(tag % 4 + 1))) / 10 ^ floor((tag - 224) / 4)
  elseif tag == 248 then
    return self.make.null
  elseif tag <= 250 then
    return tag == 250
  elseif tag == 251 then
    return single(from:uint(4))
  elseif tag == 252 then
    return double(from:uint(8))
  elseif tag == 253 then
    return {}
  elseif tag == 254 then
    return self:blob(from:count())
  end
  return self.make.reference(self:record("link", from:count()):string())
end

function File:packed(from, count, owner)
  local kind = from:byte()
  assert(kind <= 10, "an unknown kind of column")
  self.seen.columns["packed " .. kind] = true
  local base_high, base_low = unzigzag(from:varint())
  local field, values = from:bits(count), {}
  for index = 1, count do
    local high, low = field(index - 1)
    low = low + base_low
    high, low = (high + base_high + floor(low / HALF)) % HALF, low % HALF
    local x = signed(high, low)
    values[index] = kind == 0 and x
      or kind == 1 and self:table(x, owner)
      or kind == 2 and self:shared(x)
      or kind == 3 and single(high, low)
      or kind == 4 and double(high, low)
      or x / 10 ^ (kind - 5)
  end
  return values
end

function File:column(from, count, is_packed, owner)
  if is_packed then
    return self:packed(from, count, owner)
  end
  local start_of = count > 32 and from:bits(math.ceil(count / 8))
  self.seen.columns[start_of and "indexed" or "tagged"] = true
  local first, values = from.at, {}
  for index = 0, count - 1 do
    if start_of and index % 8 == 0 then
      assert(first + signed(start_of(floor(index / 8))) == from.at, "a wrong index in a column")
    end
    values[index + 1] = self:tagged(from, owner)
  end
  return values
end

--- Fails unless each string key is in its bucket, and nothing else is in any.
local function check_buckets(keys, strings, buckets, starts, positions)
  assert(signed(starts(0)) == 0 and signed(starts(buckets)) == strings, "buckets with gaps")
  for bucket = 0, buckets - 1 do
    local previous = -1
    for slot = signed(starts(bucket)), signed(starts(bucket + 1)) - 1 do
      local position = signed(positions(slot))
      local key = keys[position + 1]
      assert(position > previous and type(key) == "string", "a wrong position in a bucket")
      assert(not xxh3 or xxh3.bucket(key, buckets) == bucket, "a key in the wrong bucket")
      previous = position
    end
  end
end

--- The length of a shape's list part, and its other keys.
function File:shape(index)
  local from = self:record("shape", index)
  local length, head = from:count(), from:count()
  local count, is_packed = floor(head / 4), head % 4 == 2
  local strings = count > 32 and from:count() or 0
  local buckets = math.ceil(strings / 2)
  local starts = strings > 0 and from:bits(buckets + 1)
  local positions = strings > 0 and from:bits(strings)
  local keys = self:column(from, count, is_packed, 0)
  if strings > 0 then
    self.seen.columns.hashed = true
    check_buckets(keys, strings, buckets, starts, positions)
  end
  return length, keys
end

function File:table(at, owner)
  assert(at >= 0 and at < owner, "a table that is not before its owner")
  local from = cursor(self.body, at)
  local head = from:count()
  local length, keys = floor(head / 4), {}
  if head % 2 == 1 then
    length, keys = self:shape(length)
  end
  local result, order = {}, {}
  for index, value in ipairs(self:column(from, length + #keys, head % 4 >= 2, at)) do
    if index <= length then
      order[index] = index
    else
      order[index] = keys[index - length]
    end
    result[order[index]] = value
  end
  self.seen.orders[result] = order
  return result
end

-- The file ----------------------------------------------------------------------------------------

local function check_hashes(bytes, body)
  local id = string.unpack("<i8", bytes, 17)
  assert(id == xxh3.hash(body, 0), "a wrong content id")
  assert(string.unpack("<i8", bytes, 73) == xxh3.hash(bytes:sub(1, 72), 0), "a damaged header")
  for block = 0, math.ceil(#body / BLOCK) - 1 do
    local stored = string.unpack("<i8", bytes, HEADER + #body + block * 8 + 1)
    local content = body:sub(block * BLOCK + 1, (block + 1) * BLOCK)
    assert(stored == xxh3.hash(content, id + block), "a damaged block")
  end
end

--- The value in `bytes`. `make` has `null`, `blob(bytes)` and `reference(path)`.
--- The second result has the `tags` and forms of `columns` met, and the `orders` of tables' keys.
function decoder.decode(bytes, make)
  local header = cursor(bytes, 0)
  local function number(size)
    return signed(header:uint(size))
  end
  assert(header:take(8) == MAGIC, "no magic")
  assert(number(4) == 1, "not version 1")
  assert(number(4) <= 1, "unknown flags")
  header:take(8)
  local size, root_at, blobs_at, width = number(8), number(8), number(8), number(8)
  assert(#bytes == HEADER + size + math.ceil(size / BLOCK) * 8, "a wrong size")

  local body = bytes:sub(HEADER + 1, HEADER + size)
  assert(body:byte() == 0, "no empty table")
  if xxh3 then
    check_hashes(bytes, body)
  end

  local file = { body = body, blobs_at = blobs_at, make = make, counts = {}, firsts = {} }
  file.seen = { tags = {}, columns = {}, orders = {} }
  local entries = 0
  for _, kind in ipairs({ "string", "link", "shape", "blob" }) do
    file.firsts[kind], file.counts[kind] = entries, number(4)
    entries = entries + file.counts[kind]
  end
  local from = cursor(body, 1)
  file.directory = from:fields(entries, width)
  file.records_at = from.at
  return setmetatable(file, File):tagged(cursor(body, root_at), root_at), file.seen
end

return decoder
