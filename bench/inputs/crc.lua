-- The CRC-32 of PNG and zip files. Needs Lua 5.3 or later.

-- In a string, since not every build of StyLua parses the bitwise operators.
local xor = load("local a, b = ... return a ~ b")
local floor = math.floor

local REMAINDERS = {}
for byte = 0, 255 do
  local crc = byte
  for _ = 1, 8 do
    crc = xor(floor(crc / 2), crc % 2 * 0xEDB88320)
  end
  REMAINDERS[byte] = crc
end

---@param bytes string
---@return integer
return function(bytes)
  local crc = 0xFFFFFFFF
  for position = 1, #bytes do
    crc = xor(REMAINDERS[xor(crc % 256, bytes:byte(position))], floor(crc / 256))
  end
  return 0xFFFFFFFF - crc
end
