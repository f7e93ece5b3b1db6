-- TrueType and OpenType files as fonts, in any number of sizes.

local arguments = require "resource.arguments"
local data = require "resource.love.data"
local errors = require "resource.errors"

local fonts = {}

---@class resource.LoveFont
---@field handle any A LÖVE `Font` at `font_size`; absent without `love.graphics`.
---@field at fun(size: number): any The same at another size, made once.

fonts.SIZE = arguments.rule("a whole number above 0", function(size)
  return arguments.COUNT.accepts(size) and size > 0
end)

---The LÖVE objects behind each loaded font: its file, and a `Font` by size.
---@type table<resource.LoveFont, table<number|"file", any>>
local objects_of = {}

---@param font resource.LoveFont
local function unload(font)
  for key, object in pairs(objects_of[font]) do
    objects_of[font][key] = nil
    object:release()
  end
  objects_of[font] = nil
end

---@param file { bytes: resource.Blob }
---@param name string
---@param options resource.LoveOptions
---@return resource.LoveFont
local function load(file, name, options)
  local font, objects = {}, { file = data.of_file(file, name) }

  function font.at(size)
    arguments.check(name .. ": at", "the size", size, fonts.SIZE)
    if not objects.file then
      errors.raise("%s: at: the font has been unloaded; read `at` from its proxy again", name)
    elseif not objects[size] and love.graphics and love.font then
      objects[size] = love.graphics.newFont(objects.file, size)
      if options.filter then
        objects[size]:setFilter(options.filter)
      end
    end
    return objects[size]
  end

  font.handle = font.at(options.font_size)
  objects_of[font] = objects
  return font
end

---@param manager resource
---@param options resource.LoveOptions
function fonts.register(manager, options)
  for _, extension in ipairs({ "ttf", "otf" }) do
    manager.register(extension, {
      syntax = "raw",
      load = function(file, name)
        return load(file, name, options)
      end,
      unload = unload,
      size = function(font)
        return objects_of[font].file:getSize()
      end,
    })
  end
end

return fonts
