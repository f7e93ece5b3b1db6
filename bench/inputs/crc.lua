-- The CRC-32 of PNG and zip files. Needs Lua 5.3 or later.

local REMAINDERS = {}
for byte = 0, 255 do
  local crc = byte
  for _ = 1, 8 do
    crc = (crc >> 1) ~ (crc & 1) * 0xEDB88320
  end
  REMAINDERS[byte] = crc
end

---@param bytes string
---@return integer
return function(bytes)
  local crc = 0xFFFFFFFF
  for position = 1, #bytes do
    crc = REMAINDERS[(crc ~ bytes:byte(position)) & 0xFF] ~ (crc >> 8)
  end
  return crc ~ 0xFFFFFFFF
end
