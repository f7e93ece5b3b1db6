-- Image files as textures.

local File = require "resource.file"
local Shelf = require "resource.love.shelf"
local assets = require "resource.love.assets"
local calls = require "resource.calls"
local core = require "resource.native"
local data = require "resource.love.data"
local loading = require "resource.loading"
local registry = require "resource.registry"
local stores = require "resource.stores"
local types = require "resource.types"
local versions = require "resource.versions"

local images = {}

---@class resource.LoveImage
---@field handle any A LÖVE `Image`; absent without `love.graphics`.
---@field width? number As it is drawn: half the pixels for a name that ends in `@2x`.
---@field height? number
---@field bytes number
---@field frames? table[] Of an Aseprite file, as are `tags` and `slices`.
---@field tags? table<string, table>
---@field slices? table<string, table>

---@class resource.TextureLoan: resource.Loan
---@field shape? string That of the pixels which can replace its own.
---@field pixels any Those that it shows.
---@field is_own? boolean Whether the game made it, so that no proxy will give it a newer one.

---By syntax. The pool decodes the first kind, and LÖVE the second.
local EXTENSIONS = {
  image = { "png", "jpg", "jpeg" },
  raw = { "bmp", "tga", "hdr", "exr", "dds", "ktx", "pkm", "astc" },
}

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

---LÖVE's rule: the number after the last `@`, if an `x` comes just before the last dot.
---@param name string
---@return number
local function density_of(name)
  local stem = name:match("^(.*)%.") or name
  return math.max(tonumber(stem:match("@%s*%+?(%d+)[^@]*[xX]$") or 1) or 1, 1)
end

---@param width number In pixels.
---@param height number
---@param name string
---@param bytes number
---@return resource.LoveImage
local function describe(width, height, name, bytes)
  local density = density_of(name)
  width, height = math.floor(width / density + 0.5), math.floor(height / density + 0.5)
  return { width = width, height = height, bytes = bytes }
end

---@param pixels any ImageData or CompressedImageData
---@return string? shape Absent for compressed ones, which LÖVE cannot replace.
local function shape_of(pixels)
  local width, height = pixels:getDimensions()
  return pixels:typeOf("ImageData") and ("%dx%d %s"):format(width, height, pixels:getFormat())
    or nil
end

---@param pixels any
---@param has_mipmaps? boolean
---@return number
local function bytes_of(pixels, has_mipmaps)
  local are_generated = has_mipmaps and pixels:typeOf("ImageData")
  return math.floor(pixels:getSize() * (are_generated and 4 / 3 or 1))
end

---A new texture of `file`, which later versions will fill again.
---@param file resource.File
---@param pixels any
---@param given? table The settings of `newImage`.
---@return any image, resource.TextureLoan loan
function images.upload(file, pixels, given)
  local settings = {}
  for key, value in next, given or {} do
    settings[key] = value
  end
  settings.dpiscale = tonumber(settings.dpiscale) or density_of(file.name)
  local image = love.graphics.newImage(pixels, settings)
  local bytes = bytes_of(pixels, settings.mipmaps)
  local loan = { bytes = bytes, shape = shape_of(pixels), pixels = pixels, is_own = true }
  return assets.lend(file, image, loan), loan
end

---Puts `pixels` in each of the file's textures that can take them.
---@param file resource.File
---@param pixels any
local function refill(file, pixels)
  local shape, is_any_left = shape_of(pixels), false
  for loan, image in next, assets.loans(file):of(file) do
    ---@cast loan resource.TextureLoan
    if shape and loan.shape == shape and not rawequal(loan.pixels, pixels) then
      image:replacePixels(pixels)
      loan.pixels = pixels
    end
    if loan.is_own and not rawequal(loan.pixels, pixels) then
      is_any_left = true
    end
  end
  if is_any_left and file.data then
    local cause = shape and "its size or format has changed" or "it is compressed"
    assets.warn(("%s: images that were made earlier stay as they are: %s"):format(file.name, cause))
  end
end

---@param file resource.File
---@param pixels any
---@param options resource.LoveOptions
---@param shelf resource.LoveShelf
---@return resource.LoveAsset
local function new_asset(file, pixels, options, shelf)
  local name, shape = file.name, shape_of(pixels)
  local has_mipmaps = options.mipmaps and (shape ~= nil or pixels:getMipmapCount() > 1)
  local bytes = bytes_of(pixels, has_mipmaps)
  local asset = { source = pixels, bytes = bytes }
  asset.data = describe(pixels:getWidth(), pixels:getHeight(), name, bytes)

  function asset.new_handle()
    local last = shelf:visit(name)
    for loan, image in next, assets.loans(file):of(file) do
      ---@cast loan resource.TextureLoan
      if rawequal(image, last) and shape and loan.shape == shape then
        return image
      end
    end
    local image, loan = images.upload(file, pixels, { mipmaps = has_mipmaps })
    loan.is_own = false
    image:setWrap(options.wrap)
    if options.filter then
      image:setFilter(options.filter)
    end
    return shelf:put(name, image)
  end

  function asset.new_object(settings)
    return (images.upload(file, pixels, settings))
  end

  function asset.activate()
    refill(file, pixels)
    if asset.data.handle then
      shelf:put(name, asset.data.handle)
    end
  end

  function asset.let_go()
    shelf:visit(name)
  end
  asset.free = asset.let_go

  return asset
end

---@param file any FileData
---@return any
local function decode(file)
  local is_compressed = love.image.isCompressed(file)
  return (is_compressed and love.image.newCompressedData or love.image.newImageData)(file)
end

---Reads a file without decoding it, which leaves that to LÖVE.
---@type resource.Fetch
function images.read_raw(file)
  return file.manager.io:load(file.manager.host, file.name, types.RAW, false, false)
end

---@param file resource.File
---@return boolean
local function is_for_pool(file)
  return assets.kind_of(types.of(file)) == "image" and types.of(file).syntax == "image"
end

---Has LÖVE decode this file from now on.
---@param file resource.File
function images.leave_to_love(file)
  if is_for_pool(file) then
    registry.read_as_raw(file)
  end
end

---@param file resource.File
---@return boolean
local function is_another_format(file)
  local _, store = images.read_raw(file)
  local bytes = store and stores.copy(file, store).bytes
  local start = bytes and bytes:string(1, 3) or ""
  core.release(store)
  return #start == 3 and start ~= "\137PN" and start ~= "\255\216\255"
end

---LÖVE knows an image by its content, so it reads a BMP that is named `.png`. The pool does not.
---@param file resource.File
---@param message string
---@return boolean
function images.retry(file, message)
  if not (is_for_pool(file) and is_another_format(file)) then
    return false
  end
  images.leave_to_love(file)
  if file.version and file.version.message == message then
    File.clear(file)
    loading.load(file, versions.read_now)
  else
    calls.put_off(file.manager, require("resource.reload").run, { file }, file)
  end
  return true
end

---@param api resource
---@param options resource.LoveOptions
function images.register(api, options)
  local shelf = Shelf.new({ "Filter", "Wrap", "MipmapFilter" })

  local function make(tree, file)
    if not can_draw() then
      local size = tree.pixels and describe(tree.width, tree.height, file.name, 0)
      return { data = size or { bytes = 0 }, bytes = 0 }
    end
    local pixels = tree.pixels and data.of_pixels(tree)
      or data.consume(data.of_file(tree, file.name), decode)
    return new_asset(file, pixels, options, shelf)
  end

  local spec = assets.spec(api, "image", make)
  spec.mode = options.mode
  spec.placeholder = options.placeholder or options.mode == "async" and CHECKER or nil
  for syntax, extensions in next, EXTENSIONS do
    spec.syntax = syntax
    for _, extension in ipairs(extensions) do
      api.register(extension, spec)
    end
  end

  -- These block, as no placeholder could stand in for the frames.
  local sprite = assets.spec(api, "sprite", function(tree, file)
    local asset = make(tree, file)
    asset.data.frames, asset.data.tags, asset.data.slices = tree.frames, tree.tags, tree.slices
    return asset
  end)
  sprite.syntax = core.syntax_of("aseprite", true)
  for _, extension in ipairs(sprite.syntax and { "ase", "aseprite" } or {}) do
    api.register(extension, sprite)
  end
end

return images
