-- TrueType and OpenType files as fonts, in any number of sizes.

local Shelf = require "resource.love.shelf"
local arguments = require "resource.arguments"
local assets = require "resource.love.assets"
local data = require "resource.love.data"
local errors = require "resource.errors"

local fonts = {}

---@class resource.LoveFont
---@field handle any A LÖVE `Font` at `font_size`; absent without `love.graphics`.
---@field at fun(size: number): any The same at another size, made once.

fonts.SIZE = arguments.rule("a whole number above 0", function(size)
  return arguments.COUNT.accepts(size) and size > 0
end)

---@param file resource.File
---@param source any FileData
---@param options resource.LoveOptions
---@param shelf resource.LoveShelf
---@return resource.LoveAsset
local function new_asset(file, source, options, shelf)
  local name, asset = file.name, { data = {}, source = source, bytes = source:getSize() }
  local by_size, kept = setmetatable({}, { __mode = "v" }), {}

  function asset.new_object(...)
    local loan = { bytes = asset.bytes, shares = source }
    return assets.lend(file, love.graphics.newFont(source, ...), loan)
  end

  function asset.data.at(size)
    arguments.check(name .. ": at", "the size", size, fonts.SIZE)
    local font = by_size[size]
    if not assets.is_alive(source) then
      errors.raise("%s: at: the font has been unloaded; read `at` from its proxy again", name)
    elseif not assets.is_alive(font) and love.graphics and love.font then
      font = asset.new_object(size)
      if options.filter then
        font:setFilter(options.filter)
      end
      by_size[size] = shelf:put(size .. ":" .. name, font)
    end
    kept[size] = font
    return font
  end

  function asset.new_handle()
    return asset.data.at(options.font_size)
  end

  function asset.let_go()
    local had_any = next(kept) ~= nil
    for size in next, by_size do
      shelf:visit(size .. ":" .. name)
    end
    kept = {}
    return had_any
  end
  asset.free = asset.let_go

  return asset
end

---@param api resource
---@param options resource.LoveOptions
function fonts.register(api, options)
  local shelf = Shelf.new({ "Filter", "LineHeight" })
  local spec = assets.spec(api, "font", function(tree, file)
    return new_asset(file, data.of_file(tree, file.name), options, shelf)
  end)
  api.register("ttf", spec)
  api.register("otf", spec)
end

return fonts
