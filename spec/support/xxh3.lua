-- XXH3-64 for `decoder.lua`, after its specification. It needs the integers of Lua 5.3 or later.

local xxh3 = {}

local SECRET = ([[
  b8fe6c3923a44bbe7c01812cf721ad1cded46de9839097db7240a4a4b7b3671f
  cb79e64eccc0e578825ad07dccff7221b8084674f743248ee03590e6813a264c
  3c2852bb91c300cb88d0658b1b532ea371644897a20df94e3819ef46a9deacd8
  a8fa763fe39c343ff9dcbbc7c70b4f1d8a51e04bcdb45931c89f7ec9d9787364
  eac5ac8334d3ebc3c581a0fffa1363eb170ddd51b7f0da49d316552629d4689e
  2b16be587d47a1fc8ff8b8d17ad031ce45cb3a8f95160428afd7fbcabb4b407e
]]):gsub("%s", ""):gsub("..", function(digits)
  return string.char(tonumber(digits, 16))
end)

local LOW = 0xFFFFFFFF
local P32 = { 0x9E3779B1, 0x85EBCA77, 0xC2B2AE3D }
local P64 = {
  0x9E3779B185EBCA87,
  0xC2B2AE3D27D4EB4F,
  0x165667B19E3779F9,
  0x85EBCA77C2B2AE63,
  0x27D4EB2F165667C5,
}
local MX1, MX2 = 0x165667919E3779F9, 0x9FB21C651E98DF25

local function u32(bytes, at)
  return (string.unpack("<I4", bytes, at + 1))
end

local function u64(bytes, at)
  return (string.unpack("<i8", bytes, at + 1))
end

local function swap(number, size)
  return (string.unpack(">I" .. size, string.pack("<I" .. size, number)))
end

--- The halves of the 128-bit product, xored.
local function fold(a, b)
  local a_low, a_high, b_low, b_high = a & LOW, a >> 32, b & LOW, b >> 32
  local cross = (a_low * b_low >> 32) + (a_high * b_low & LOW) + a_low * b_high
  return a * b ~ (a_high * b_low >> 32) + (cross >> 32) + a_high * b_high
end

local function avalanche(hash)
  hash = (hash ~ hash >> 37) * MX1
  return hash ~ hash >> 32
end

local function avalanche64(hash)
  hash = (hash ~ hash >> 33) * P64[2]
  hash = (hash ~ hash >> 29) * P64[3]
  return hash ~ hash >> 32
end

local function short(bytes, size, seed)
  if size == 0 then
    return avalanche64(seed ~ u64(SECRET, 56) ~ u64(SECRET, 64))
  elseif size <= 3 then
    local first, middle, last = bytes:byte(1), bytes:byte(size // 2 + 1), bytes:byte(size)
    local mixed = last | size << 8 | first << 16 | middle << 24
    return avalanche64(mixed ~ (u32(SECRET, 0) ~ u32(SECRET, 4)) + seed)
  elseif size <= 8 then
    local key = (u64(SECRET, 8) ~ u64(SECRET, 16)) - (seed ~ swap(seed & LOW, 4) << 32)
    local hash = key ~ (u32(bytes, size - 4) | u32(bytes, 0) << 32)
    hash = (hash ~ (hash << 49 | hash >> 15) ~ (hash << 24 | hash >> 40)) * MX2
    hash = (hash ~ (hash >> 35) + size) * MX2
    return hash ~ hash >> 28
  end
  local low = u64(bytes, 0) ~ (u64(SECRET, 24) ~ u64(SECRET, 32)) + seed
  local high = u64(bytes, size - 8) ~ (u64(SECRET, 40) ~ u64(SECRET, 48)) - seed
  return avalanche(size + swap(low, 8) + high + fold(low, high))
end

local function medium(bytes, size, seed)
  local hash = size * P64[1]
  local function mix(at, key_at)
    local low = u64(bytes, at) ~ u64(SECRET, key_at) + seed
    hash = hash + fold(low, u64(bytes, at + 8) ~ u64(SECRET, key_at + 8) - seed)
  end
  if size <= 128 then
    for round = 0, (size - 1) // 32 do
      mix(16 * round, 32 * round)
      mix(size - 16 * round - 16, 32 * round + 16)
    end
    return avalanche(hash)
  end
  for round = 0, 7 do
    mix(16 * round, 16 * round)
  end
  hash = avalanche(hash)
  for round = 8, size // 16 - 1 do
    mix(16 * round, 16 * (round - 8) + 3)
  end
  mix(size - 16, 119)
  return avalanche(hash)
end

local function long(bytes, size, seed)
  local secret = ""
  for at = 0, #SECRET - 16, 16 do
    secret = secret .. string.pack("<i8i8", u64(SECRET, at) + seed, u64(SECRET, at + 8) - seed)
  end
  local sums = { [0] = P32[3], P64[1], P64[2], P64[3], P64[4], P32[2], P64[5], P32[1] }
  local function stripe(at, key_at)
    for lane = 0, 7 do
      local word = u64(bytes, at + 8 * lane)
      local keyed = word ~ u64(secret, key_at + 8 * lane)
      sums[lane ~ 1] = sums[lane ~ 1] + word
      sums[lane] = sums[lane] + (keyed & LOW) * (keyed >> 32)
    end
  end
  for index = 0, (size - 1) // 64 - 1 do
    stripe(64 * index, 8 * (index % 16))
    for lane = 0, index % 16 == 15 and 7 or -1 do
      sums[lane] = (sums[lane] ~ sums[lane] >> 47 ~ u64(secret, 128 + 8 * lane)) * P32[1]
    end
  end
  stripe(size - 64, 121)
  local hash = size * P64[1]
  for lane = 0, 6, 2 do
    local key_at = 11 + 8 * lane
    hash = hash + fold(sums[lane] ~ u64(secret, key_at), sums[lane + 1] ~ u64(secret, key_at + 8))
  end
  return avalanche(hash)
end

function xxh3.hash(bytes, seed)
  return (#bytes <= 16 and short or #bytes <= 240 and medium or long)(bytes, #bytes, seed)
end

--- Which of `count` buckets a string key belongs in.
function xxh3.bucket(key, count)
  return (xxh3.hash(key, 0) >> 32) * count >> 32
end

return xxh3
