-- Moves a blob's bytes into LÖVE's own kinds of data.

local has_ffi, ffi = pcall(require, "ffi")

local data = {}

---@param image { width: integer, height: integer, pixels: resource.Blob }
---@return any ImageData
function data.of_pixels(image)
  if not has_ffi then
    return love.image.newImageData(image.width, image.height, "rgba8", image.pixels:string())
  end
  local pixels = love.image.newImageData(image.width, image.height)
  -- A binary file under an image's name may claim any size.
  assert(pixels:getSize() == #image.pixels, "the pixels do not match the width and the height")
  ffi.copy(pixels:getPointer(), image.pixels:pointer(), #image.pixels)
  return pixels
end

---@param file { bytes: resource.Blob }
---@param name string LÖVE picks its decoder by the extension.
---@return any FileData
function data.of_file(file, name)
  return love.filesystem.newFileData(file.bytes:string(), name)
end

---Returns `make(source, ...)` and lets go of `source`, whose size the collector cannot see.
---@param source any A LÖVE object.
---@param make function
---@param ... any
---@return any
function data.consume(source, make, ...)
  local is_made, result = pcall(make, source, ...)
  source:release()
  return is_made and result or error(result, 0)
end

return data
