-- Image files as textures.

local data = require "resource.love.data"

local images = {}

---@class resource.LoveImage
---@field handle any A LÖVE `Image`; absent without `love.graphics`.
---@field width? number As it is drawn: half the pixels for a name that ends in `@2x`.
---@field height? number
---@field bytes number

local DECODED_ON_POOL = { "png", "jpg", "jpeg" }
local DECODED_BY_LOVE = { "bmp", "tga", "hdr", "exr", "dds", "ktx", "pkm", "astc" }

local CHECKER_SIZE, CHECKER_CELL = 32, 4

---@return boolean
local function can_draw()
  return love.graphics ~= nil and love.image ~= nil
end

---@return any Image
local function new_checker()
  local pixels = love.image.newImageData(CHECKER_SIZE, CHECKER_SIZE)
  pixels:mapPixel(function(x, y)
    local light = (math.floor(x / CHECKER_CELL) + math.floor(y / CHECKER_CELL)) % 2
    return 0.2 + 0.6 * light, 0.2, 0.2 + 0.6 * light, 1
  end)
  local image = data.consume(pixels, love.graphics.newImage)
  image:setFilter("nearest")
  image:setWrap("repeat")
  return image
end

-- Its handle is made at the first read, as there may be no window before that.
local CHECKER = setmetatable({ width = CHECKER_SIZE, height = CHECKER_SIZE, bytes = 0 }, {
  __index = function(checker, key)
    if key == "handle" and can_draw() then
      checker.handle = new_checker()
    end
    return rawget(checker, key)
  end,
})

---@param name string
---@return number
local function density_of(name)
  return tonumber(name:match("@([1-9]%d*)x%.[^/]*$")) or 1
end

---@param pixels any ImageData or CompressedImageData
---@param name string
---@param options resource.LoveOptions
---@return resource.LoveImage
local function upload(pixels, name, options)
  local bytes, is_compressed = pixels:getSize(), pixels:typeOf("CompressedImageData")
  local has_mipmaps = options.mipmaps and (not is_compressed or pixels:getMipmapCount() > 1)
  local image =
    love.graphics.newImage(pixels, { dpiscale = density_of(name), mipmaps = has_mipmaps })
  image:setWrap(options.wrap)
  if options.filter then
    image:setFilter(options.filter)
  end
  return {
    handle = image,
    width = image:getWidth(),
    height = image:getHeight(),
    bytes = has_mipmaps and not is_compressed and math.floor(bytes * 4 / 3) or bytes,
  }
end

---@param file any FileData
---@return any
local function decode(file)
  local is_compressed = love.image.isCompressed(file)
  return (is_compressed and love.image.newCompressedData or love.image.newImageData)(file)
end

---@param image resource.LoveImage
local function unload(image)
  if image.handle then
    image.handle:release()
  end
end

---@param image resource.LoveImage
---@return number
local function size(image)
  return image.bytes
end

---@param manager resource
---@param options resource.LoveOptions
function images.register(manager, options)
  ---@param extensions string[]
  ---@param syntax resource.Syntax
  ---@param load fun(tree: table, name: string): resource.LoveImage
  local function register(extensions, syntax, load)
    for _, extension in ipairs(extensions) do
      manager.register(extension, {
        syntax = syntax,
        mode = options.mode,
        placeholder = options.placeholder or options.mode == "async" and CHECKER or nil,
        load = load,
        unload = unload,
        size = size,
      })
    end
  end

  register(DECODED_ON_POOL, "image", function(image, name)
    if can_draw() then
      return data.consume(data.of_pixels(image), upload, name, options)
    end
    local density = density_of(name)
    return { width = image.width / density, height = image.height / density, bytes = 0 }
  end)

  register(DECODED_BY_LOVE, "raw", function(file, name)
    if can_draw() then
      return data.consume(data.consume(data.of_file(file, name), decode), upload, name, options)
    end
    return { bytes = 0 }
  end)
end

return images
