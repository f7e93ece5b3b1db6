-- Files that no writer would make.

local xxh3 = math.type and require "xxh3"

local forge = {}

--- Sealing needs 64-bit integers.
forge.CAN_SEAL = xxh3 ~= nil

--- `bytes` with those from the 1-based `position` on replaced by `part`.
function forge.splice(bytes, position, part)
  return bytes:sub(1, position - 1) .. part .. bytes:sub(position + #part)
end

--- An edited binary file, with checksums that are valid again.
function forge.seal(bytes)
  local header, body = bytes:sub(1, 72), bytes:sub(81, 80 + string.unpack("<I8", bytes, 25))
  local parts = { header, string.pack("<i8", xxh3.hash(header, 0)), body }
  for block = 0, math.ceil(#body / 1024) - 1 do
    local seed = string.unpack("<i8", header, 17) + block
    local checksum = xxh3.hash(body:sub(block * 1024 + 1, block * 1024 + 1024), seed)
    parts[#parts + 1] = string.pack("<i8", checksum)
  end
  return table.concat(parts)
end

local function little(number, size)
  return size == 0 and "" or string.char(number % 256) .. little(math.floor(number / 256), size - 1)
end

local CONTENT, CONTENT_CRC = "[1]", 0x4C2F32B8

--- A zip whose entries all hold `[1]`. Each is `{ name, size = a lie, is_link = true }`.
function forge.zip(entries)
  local locals, directory = "", ""
  for _, entry in ipairs(entries) do
    local name, method = entry[1], entry.size and 8 or 0
    local shared = little(20, 4)
      .. little(method, 2)
      .. little(0x210000, 4)
      .. little(CONTENT_CRC, 4)
    shared = shared .. little(#CONTENT, 4) .. little(entry.size or #CONTENT, 4) .. little(#name, 4)
    local mode = little(entry.is_link and 0xA1FF0000 or 0x81A40000, 4)
    local place = little(0, 6) .. mode .. little(#locals, 4)
    directory = directory .. "PK\1\2\20\3" .. shared .. place .. name
    locals = locals .. "PK\3\4" .. shared .. name .. CONTENT
  end
  local ending = little(#entries, 2):rep(2) .. little(#directory, 4) .. little(#locals, 6)
  return locals .. directory .. "PK\5\6\0\0\0\0" .. ending
end

return forge
