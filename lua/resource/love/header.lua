-- The size of a PNG or a JPEG, from its first bytes.

local header = {}

---@class resource.ImageHeader
---@field width integer
---@field height integer
---@field is_jpeg? boolean

---@param stream any File
---@return resource.ImageHeader?
local function of_jpeg(stream)
  local position = 2
  while stream:seek(position) do
    local bytes = stream:read(9) or ""
    if #bytes < 9 or bytes:byte() ~= 0xFF then
      return nil
    end
    local marker, length, _, height, width = love.data.unpack(">xBI2BI2I2", bytes)
    if marker >= 0xC0 and marker <= 0xC2 then
      return { width = width, height = height, is_jpeg = true }
    end
    position = position + (marker == 0xFF and 1 or 2 + length)
  end
end

---@param stream any File
---@return resource.ImageHeader?
local function of_stream(stream)
  local start = stream:read(25) or ""
  if #start == 25 and start:find("^\137PNG........IHDR") then
    local width, height, depth = love.data.unpack(">I4I4B", start, 17)
    -- LÖVE keeps all 16 bits.
    return depth <= 8 and { width = width, height = height } or nil
  end
  return start:find("^\255\216\255") and of_jpeg(stream) or nil
end

---@param path string As `love.filesystem` takes it.
---@return resource.ImageHeader? # Absent for an image that only LÖVE can decode.
function header.read(path)
  local stream = love.filesystem.newFile(path, "r")
  local found = stream and of_stream(stream)
  if stream then
    stream:release()
  end
  return found
end

return header
