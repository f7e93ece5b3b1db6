-- Sends the game's own calls of LÖVE's constructors through a manager.
--
-- As in LÖVE, each call gives an object of its own; only what it is made from is shared. A call
-- that the library cannot serve goes to LÖVE, so every error is LÖVE's, at the game's line.

local File = require "resource.file"
local assets = require "resource.love.assets"
local calls = require "resource.calls"
local core = require "resource.native"
local data = require "resource.love.data"
local files = require "resource.files"
local filesystem = require "resource.love.filesystem"
local header = require "resource.love.header"
local hooks = require "resource.love.hooks"
local images = require "resource.love.images"
local loading = require "resource.loading"
local origins = require "resource.origins"
local pooling = require "resource.pooling"
local types = require "resource.types"
local unloading = require "resource.unloading"
local usage = require "resource.usage"

local api ---@type resource
local manager ---@type resource.Manager
local options ---@type resource.LoveInstallOptions

---@param path any
---@param kind string
---@return resource.File?
local function find(path, kind)
  local name = type(path) == "string" and filesystem.name_of(api, manager, path)
  local root = name and not name:find(":", 1, true) and files.find(manager, name)
  local file = root and core.file_of(root)
  return file and assets.kind_of(types.of(file)) == kind and file or nil
end

---@param file resource.File
local function arrive(file)
  if file.data and not file.data.handle then
    assets.loans(file):let_go(file)
  end
  assets.set_intercepted(file, nil)
end

---@param file resource.File
---@param how "blocking"|"background"
local function intercept(file, how)
  -- A proxy or a request that is waiting for the file wants its `handle` made with it.
  if file.state == "unloaded" then
    assets.set_intercepted(file, how)
    File.set_waiter(file, arrive, true)
  end
end

---@param file resource.File
---@param fetch? resource.Fetch
---@return resource.LoveAsset?
local function load_now(file, fetch)
  local is_new = file.state == "unloaded"
  intercept(file, "blocking")
  if is_new and fetch then
    loading.load(file, fetch)
  end
  loading.ensure(file)
  if is_new and not file.data then
    -- Games probe for files that may not be there.
    unloading.unload({ file })
  end
  usage.note_indirect_use(file)
  return assets.of(file)
end

---What the file holds now, as LÖVE would read it.
---@param file resource.File?
---@param fetch? resource.Fetch
---@return resource.LoveAsset?
local function load(file, fetch)
  if not file then
    return nil
  elseif file.version and origins.is_outdated(file) then
    api.reload(file.root)
    -- The reload has failed, or has been put off.
    if file.version and origins.is_outdated(file) then
      return nil
    end
  end
  return (calls.run(manager, load_now, file, fetch))
end

---@param file resource.File
local function queue(file)
  intercept(file, "background")
  pooling.queue(file, 0)
  -- So that no job can cancel the load.
  File.set_waiter(file, arrive, true)
end

---The size of an image that is not in memory, unless only LÖVE can decode it.
---@param file resource.File
---@param path string
---@return resource.ImageHeader?
local function look_at(file, path)
  local size = not file.version and header.read(path) or nil
  if file.state == "unloaded" and not size and love.filesystem.getInfo(path) then
    images.leave_to_love(file)
  end
  return size
end

---@param path any
---@param settings any
---@return any
local function new_image(path, settings)
  local file = (settings == nil or type(settings) == "table") and find(path, "image")
  if not file then
    return nil
  end
  local size = look_at(file, path)
  -- A mod's version may have another size than the one that LÖVE sees.
  if size and options.background and not filesystem.has_mods(api, manager) then
    local image = data.consume(love.image.newImageData(size.width, size.height), function(blank)
      return (images.upload(file, blank, settings))
    end)
    calls.hold(manager, queue, file)
    return image
  end
  -- Two decoders of a JPEG do not give quite the same pixels.
  local asset = load(file, size and size.is_jpeg and images.read_raw or nil)
  return asset and asset.new_object(settings)
end

---@param make function LÖVE's own.
---@param path any
---@param ... any
---@return any
local function new_image_font(make, path, ...)
  local file = find(path, "image")
  if file then
    look_at(file, path)
    local asset = load(file)
    return asset and assets.lend(file, make(asset.source, ...), { bytes = asset.bytes })
  end
end

---@param path any
---@param ... any
---@return any
local function new_font(path, ...)
  local asset = load(find(path, "font"))
  return asset and asset.new_object(...)
end

---@param make function LÖVE's own.
---@param ... any One or two paths, or code.
---@return any
local function new_shader(make, ...)
  local stages, used = { ... }, {}
  for position = 1, 2 do
    local file = find(stages[position], "shader")
    local asset = load(file)
    if file and asset then
      stages[position], used[file] = asset.source, asset
    end
  end
  local shader = next(used) and make(stages[1], stages[2])
  for file, asset in next, used do
    assets.lend(file, shader, { bytes = asset.bytes })
  end
  return shader
end

---@param path any
---@param kind any
---@return any
local function new_source(path, kind)
  local asset = (kind == "static" or kind == "stream") and load(find(path, "sound"))
  return asset and asset.new_object(kind)
end

---@param module table?
---@param name string
---@param serve fun(make: function, ...): any Gives nothing, or raises, to leave the call to LÖVE.
local function replace(module, name, serve)
  local make = module and module[name]
  if not (module and make) then
    return
  end
  module[name] = function(...)
    if type((...)) == "string" or type((select(2, ...))) == "string" then
      local is_ok, object = pcall(serve, make, ...)
      if is_ok and object then
        return object
      end
    end
    return make(...)
  end
end

---@param serve function
---@return function
local function without_make(serve)
  return function(_, ...)
    return serve(...)
  end
end

---Updates the manager once a frame, unless the game does.
local function update_each_frame()
  local own_clock = manager.clock
  hooks.before(love.event, "pump", function()
    if manager.clock == own_clock and manager.calls.depth == 0 then
      api.update()
    end
    own_clock = manager.clock
  end)
end

---@param given_api resource
---@param given resource.LoveInstallOptions
return function(given_api, given)
  options = given
  if api then
    return
  end
  api, manager = given_api, assets.manager_of(given_api)
  replace(love.graphics, "newImage", without_make(new_image))
  replace(love.graphics, "newImageFont", new_image_font)
  replace(love.graphics, "newFont", without_make(new_font))
  replace(love.graphics, "newShader", new_shader)
  replace(love.audio, "newSource", without_make(new_source))
  if love.event then
    update_each_frame()
  end
  if not (love.filesystem.isFused() or filesystem.source():lower():find("%.love$")) then
    api.watch()
  end
end
