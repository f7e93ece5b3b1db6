-- Writes noisy gradients as compressed PNG files, without zlib. Needs Lua 5.3 or later.

local crc = require "bench.inputs.crc"
local rows = require "bench.inputs.rows"

---@param kind string
---@param content string
---@return string
local function chunk(kind, content)
  local bytes = kind .. content
  return string.pack(">I4", #content) .. bytes .. string.pack(">I4", crc(bytes))
end

local REVERSED = { [0] = 0 }
for code = 1, 511 do
  REVERSED[code] = math.floor(REVERSED[math.floor(code / 2)] / 2) + code % 2 * 256
end

---Deflate writes a code's highest bit first, and fills bytes from their lowest.
local function reversed(code, width)
  return REVERSED[code] / 2 ^ (9 - width)
end

---A zlib stream of one block, in the fixed Huffman code. Its only matches repeat the last pixel.
---@param bytes integer[]
---@return string
local function deflate(bytes)
  local out, pending, used = { "\x78\x01" }, 3, 3
  local function put(code, width)
    pending, used = pending + reversed(code, width) * 2 ^ used, used + width
    while used >= 8 do
      out[#out + 1] = string.char(pending % 256)
      pending, used = (pending - pending % 256) / 256, used - 8
    end
  end
  local position = 1
  while bytes[position] do
    local byte, run = bytes[position], 0
    while
      run < 10
      and bytes[position + run]
      and bytes[position + run] == bytes[position + run - 4]
    do
      run = run + 1
    end
    if run >= 3 then
      put(run - 2, 7)
      put(3, 5)
    elseif byte < 144 then
      put(0x30 + byte, 8)
    else
      put(0x100 + byte, 9)
    end
    position = position + (run >= 3 and run or 1)
  end
  put(0, 7)
  put(0, (8 - used) % 8)
  local low, high = 1, 0
  for _, byte in ipairs(bytes) do
    low = (low + byte) % 65521
    high = (high + low) % 65521
  end
  return table.concat(out) .. string.pack(">I2I2", high, low)
end

---@param width integer
---@param height integer
---@param seed integer
---@return string
return function(width, height, seed)
  local random, filtered = rows.random(seed), {}
  for _ = 1, height do
    -- Filter 1 stores each pixel as its difference from the one on its left.
    filtered[#filtered + 1] = 1
    for x = 1, width do
      local is_flat = x > 1 and random(2) == 1
      for _ = 1, 3 do
        filtered[#filtered + 1] = is_flat and 0 or (random(15) - 7) % 256
      end
      filtered[#filtered + 1] = x == 1 and 255 or 0
    end
  end
  local header = string.pack(">I4I4BBBBB", width, height, 8, 6, 0, 0, 0)
  return "\x89PNG\r\n\x1A\n"
    .. chunk("IHDR", header)
    .. chunk("IDAT", deflate(filtered))
    .. chunk("IEND", "")
end
