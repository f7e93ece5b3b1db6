-- Sets `resource` up for LÖVE 11: the game's own files, images, sounds, fonts and shaders.
-- `docs/hosts/love.md` is its reference.

local require = require "resource.modules"

local arguments = require "resource.arguments"
local assets = require "resource.love.assets"
local errors = require "resource.errors"
local files = require "resource.files"
local filesystem = require "resource.love.filesystem"
local fonts = require "resource.love.fonts"
local holders = require "resource.love.holders"
local images = require "resource.love.images"
local listeners = require "resource.listeners"
local resource = require "resource"
local shaders = require "resource.love.shaders"
local sounds = require "resource.love.sounds"
local types = require "resource.types"

if type(love) ~= "table" or not love.filesystem or love.getVersion() < 11 then
  error("resource.love: this module runs only inside LÖVE 11 or later", 0)
end

---@class resource.LoveOptions
---@field root? string The game's folder in which names start.
---@field save_directory? boolean Whether its files shadow the game's.
---@field mode? "block"|"async" # Of images.
---@field placeholder? string The path of an image to show instead of the checker.
---@field filter? "linear"|"nearest" Of images and fonts; else LÖVE's default filter.
---@field wrap? "clamp"|"clampzero"|"repeat"|"mirroredrepeat"
---@field mipmaps? boolean
---@field font_size? number That of a font's `handle`.
---@field stream_after? number Sounds of more seconds than this are decoded as they play.

local DEFAULTS = {
  root = "",
  save_directory = true,
  mode = "async",
  wrap = "clamp",
  mipmaps = false,
  font_size = 12,
  stream_after = 10,
}

local RULES = {
  root = arguments.rule("a folder of the game", filesystem.is_folder),
  save_directory = arguments.BOOLEAN,
  mode = arguments.one_of({ "async", "block" }),
  placeholder = arguments.STRING,
  filter = arguments.one_of({ "linear", "nearest" }),
  wrap = arguments.one_of({ "clamp", "clampzero", "repeat", "mirroredrepeat" }),
  mipmaps = arguments.BOOLEAN,
  font_size = fonts.SIZE,
  stream_after = arguments.AMOUNT,
}

local INSTALL_RULES = { background = arguments.BOOLEAN }

local INSPECT_RULES = {
  key = arguments.rule('the name of a key, such as "f12"', function(key)
    return type(key) == "string" and (not love.keyboard or pcall(love.keyboard.isDown, key))
  end),
}

---@type resource.FailureHandler
local FAILURES = {
  retry = images.retry,
  report = function(file, message)
    -- Any other failure is raised: by a read, or by LÖVE, which is about to try the file itself.
    local is_hidden = file.data or types.of(file).placeholder or assets.is_in_background(file)
    if is_hidden and not assets.is_on_trial(file) then
      assets.warn(message)
    end
  end,
}

---Mounts the game and registers the types, in place of any earlier setup of the same manager.
---Files that are loaded already keep their settings until they load again.
---@param manager resource The module, or a result of `resource.new`.
---@param given? resource.LoveOptions
local function setup(manager, given)
  if type(manager) ~= "table" or type(manager.register) ~= "function" then
    errors.raise("setup: the first argument must be a manager, as in setup(resource, options)")
  end
  local options = arguments.options("setup", given, RULES)
  setmetatable(options, { __index = DEFAULTS })
  local own = assets.manager_of(manager)
  listeners.set_failure_handler(own, FAILURES)
  for _, kind in ipairs({ images, sounds, fonts, shaders }) do
    kind.register(manager, options)
  end
  files.allow_leading_slash(own)
  filesystem.mount(manager, options)
end

---@class resource.LoveInstallOptions
---@field background? boolean Whether `newImage` returns before the pixels have been decoded.

---Sends the game's own calls of `newImage` and the like through the module's manager, which is then
---updated each frame, and watches the game if it is a folder.
---@param options? resource.LoveInstallOptions
local function install(options)
  require("resource.love.install")(resource, arguments.options("install", options, INSTALL_RULES))
end

---@class resource.LoveInspectOptions
---@field key? string The `KeyConstant` that opens and closes it; `"f12"` when absent.

---Adds a panel that shows the module's files and entities, and tunes and saves their values.
---@param options? resource.LoveInspectOptions
local function inspect(options)
  local key = arguments.options("inspect", options, INSPECT_RULES).key or "f12"
  if love.graphics and love.font and love.event and love.keyboard and love.mouse then
    require("resource.love.inspector")(resource, key)
  end
end

holders.track()
setup(resource)

---@class resource.Love
return { setup = setup, install = install, inspect = inspect }
