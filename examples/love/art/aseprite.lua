-- An Aseprite file of one layer, from frames that lie side by side.

local MILLISECONDS = 140
local LAYER, CEL, TAGS = 0x2004, 0x2005, 0x2018

local function pack(format, ...)
  return love.data.pack("string", "<" .. format, ...)
end

local function zeros(count)
  return ("\0"):rep(count)
end

local function chunk(kind, body)
  return pack("I4I2", #body + 6, kind) .. body
end

local function tags_chunk(tags)
  local body = pack("I2", #tags) .. zeros(8)
  for _, tag in ipairs(tags) do
    body = body .. pack("I2I2", tag[2] - 1, tag[3] - 1) .. zeros(13) .. pack("s2", tag[1])
  end
  return chunk(TAGS, body)
end

local function cel_chunk(pixels)
  local start = pack("I2i2i2BI2", 0, 0, 0, 255, 2)
    .. zeros(7)
    .. pack("I2I2", pixels:getDimensions())
  return chunk(CEL, start .. love.data.compress("string", "zlib", pixels:getString()))
end

---Each tag is a name, a first frame and a last.
return function(strip, count, tags)
  local width, height, frames = strip:getWidth() / count, strip:getHeight(), ""
  for number = 1, count do
    local pixels = love.image.newImageData(width, height)
    pixels:paste(strip, 0, 0, (number - 1) * width, 0, width, height)
    local chunks = { cel_chunk(pixels) }
    if number == 1 then
      local layer = pack("I2I2I2I4I2B", 3, 0, 0, 0, 0, 255) .. zeros(3) .. pack("s2", "Layer")
      chunks = { chunk(LAYER, layer), tags_chunk(tags), chunks[1] }
    end
    local body = table.concat(chunks)
    frames = frames
      .. pack("I4I2I2I2xxI4", #body + 16, 0xF1FA, #chunks, MILLISECONDS, #chunks)
      .. body
  end
  local header = pack("I4I2I2I2I2I2I4", #frames + 128, 0xA5E0, count, width, height, 32, 1)
  return header .. zeros(128 - #header) .. frames
end
