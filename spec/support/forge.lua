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

--- Not every Lua has bitwise operators.
local function xor(a, b)
  local result, bit = 0, 1
  while a > 0 and b > 0 do
    result, bit = result + (a + b) % 2 * bit, bit * 2
    a, b = math.floor(a / 2), math.floor(b / 2)
  end
  return result + (a + b) * bit
end

local CRC_OF_BYTE = {}
for byte = 0, 255 do
  local crc = byte
  for _ = 1, 8 do
    crc = xor(math.floor(crc / 2), crc % 2 * 0xEDB88320)
  end
  CRC_OF_BYTE[byte] = crc
end

local function crc32(bytes)
  local crc = 0xFFFFFFFF
  for position = 1, #bytes do
    crc = xor(math.floor(crc / 256), CRC_OF_BYTE[xor(crc % 256, bytes:byte(position))])
  end
  return little(0xFFFFFFFF - crc, 4)
end

--- A zip of `{ name, content }` entries, which may have `claims = size` or `is_link = true`.
function forge.zip(entries)
  local stored, directory = "", ""
  for _, entry in ipairs(entries) do
    local name, content = entry[1], entry[2]
    local method = little(20, 4) .. little(entry.claims and 8 or 0, 2) .. little(0x210000, 4)
    local sizes = little(#content, 4) .. little(entry.claims or #content, 4) .. little(#name, 4)
    local shared = method .. crc32(content) .. sizes
    local mode = little(0, 6) .. little(entry.is_link and 0xA1FF0000 or 0x81A40000, 4)
    directory = directory .. "PK\1\2\20\3" .. shared .. mode .. little(#stored, 4) .. name
    stored = stored .. "PK\3\4" .. shared .. name .. content
  end
  local ending = little(#entries, 2):rep(2) .. little(#directory, 4) .. little(#stored, 6)
  return stored .. directory .. "PK\5\6\0\0\0\0" .. ending
end

--- A workbook whose sheet "s" has the XML `rows`. `part` is one more entry of its zip, and `sheets`
--- the XML of further sheets.
function forge.workbook(rows, part, sheets)
  sheets = '<sheet name="s" r:id="1"/>' .. (sheets or "")
  local function link(kind, target)
    local xml = '<Relationships><Relationship Id="1" Type="%s%s" Target="%s"/></Relationships>'
    local prefix = "http://schemas.openxmlformats.org/officeDocument/2006/relationships/"
    return xml:format(prefix, kind, target)
  end
  return forge.zip({
    { "_rels/.rels", link("officeDocument", "xl/workbook.xml") },
    { "xl/workbook.xml", "<workbook><sheets>" .. sheets .. "</sheets></workbook>" },
    { "xl/_rels/workbook.xml.rels", link("worksheet", "worksheets/s.xml") },
    { "xl/worksheets/s.xml", "<worksheet><sheetData>" .. rows .. "</sheetData></worksheet>" },
    part,
  })
end

--- A PNG that claims to be `side` pixels square, and has none.
function forge.png(side)
  local function chunk(kind, content)
    return little(#content, 4):reverse() .. kind .. content .. crc32(kind .. content):reverse()
  end
  local header = chunk("IHDR", little(side, 4):reverse():rep(2) .. "\8\6\0\0\0")
  return "\137PNG\r\n\26\n" .. header .. chunk("IDAT", "") .. chunk("IEND", "")
end

return forge
