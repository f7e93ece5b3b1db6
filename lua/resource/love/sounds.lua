-- Sound files as audio sources.

local assets = require "resource.love.assets"
local data = require "resource.love.data"

local sounds = {}

---@class resource.LoveSound
---@field handle any A LÖVE `Source`; absent without `love.audio`.
---@field bytes number

local EXTENSIONS = { "wav", "ogg", "oga", "mp3", "flac", "mod", "s3m", "xm", "it" }

---Lets a new version of a sound go on where the old one is.
---@param old any Source
---@param new any Source
local function hand_over(old, new)
  new:setLooping(old:isLooping())
  new:setVolume(old:getVolume())
  new:setPitch(old:getPitch())
  local position = old:tell()
  if position > 0 and position < new:getDuration() then
    new:seek(position)
  end
  if old:isPlaying() then
    new:play()
  end
end

---@param source any FileData
---@return { original: any, bytes: number } # A static `Source`, whose clones share its samples.
local function decode(source)
  local samples = love.sound.newSoundData(source)
  local bytes = samples:getSize()
  return { bytes = bytes, original = data.consume(samples, love.audio.newSource) }
end

---@param source any FileData
---@param stream_after number
---@return boolean
local function is_short(source, stream_after)
  local decoder = love.sound.newDecoder(source)
  local seconds = data.consume(decoder, decoder.getDuration)
  return seconds >= 0 and seconds <= stream_after
end

---@param file resource.File
---@param source any FileData
---@param stream_after number
---@param needs_handle boolean
---@return resource.LoveAsset
local function new_asset(file, source, stream_after, needs_handle)
  local asset, decoded = { source = source, bytes = source:getSize() }, nil
  if needs_handle and is_short(source, stream_after) then
    decoded = data.consume(source, decode)
    asset.source, asset.bytes = nil, decoded.bytes
  end
  asset.data = { bytes = asset.bytes }

  function asset.new_object(kind)
    if kind == "stream" then
      local loan = { bytes = asset.bytes, shares = source }
      return asset.source and assets.lend(file, love.audio.newSource(source, kind), loan)
    elseif not decoded then
      decoded = decode(source)
      assets.lend(file, decoded.original, { bytes = decoded.bytes, shares = decoded })
    end
    return assets.lend(file, decoded.original:clone(), { bytes = decoded.bytes, shares = decoded })
  end

  function asset.new_handle()
    local is_static = not asset.source or not needs_handle and is_short(source, stream_after)
    return asset.new_object(is_static and "static" or "stream")
  end

  ---A paused source counts too, as eviction would lose its place.
  function asset.in_use()
    local handle = asset.handle and asset.handle()
    return handle ~= nil and (handle:isPlaying() or handle:tell() > 0)
  end

  local function drop_samples()
    if decoded then
      decoded.original:release()
      decoded = nil
    end
  end

  function asset.let_go()
    if asset.source then
      drop_samples()
    end
  end

  function asset.free(successor)
    local old, new = asset.handle and asset.handle(), successor and successor.data.handle
    if old and new then
      hand_over(old, new)
    end
    if old and (new or not successor) then
      old:stop()
    end
    drop_samples()
  end

  return asset
end

---@param api resource
---@param options resource.LoveOptions
function sounds.register(api, options)
  local spec = assets.spec(api, "sound", function(tree, file, needs_handle)
    if not (love.audio and love.sound) then
      return { data = { bytes = 0 }, bytes = 0 }
    end
    return new_asset(file, data.of_file(tree, file.name), options.stream_after, needs_handle)
  end)
  for _, extension in ipairs(EXTENSIONS) do
    api.register(extension, spec)
  end
end

return sounds
