-- Sound files as audio sources.

local data = require "resource.love.data"

local sounds = {}

---@class resource.LoveSound
---@field handle any A LÖVE `Source`; absent without `love.audio`.
---@field bytes number

local EXTENSIONS = { "wav", "ogg", "oga", "mp3", "flac", "mod", "s3m", "xm", "it" }

---@param decoder any
---@param file_size integer
---@param stream_after number
---@return resource.LoveSound
local function new_sound(decoder, file_size, stream_after)
  local seconds = decoder:getDuration()
  if seconds < 0 or seconds > stream_after then
    return { handle = love.audio.newSource(decoder, "stream"), bytes = file_size }
  end
  local samples = love.sound.newSoundData(decoder)
  local bytes = samples:getSize()
  return { handle = data.consume(samples, love.audio.newSource), bytes = bytes }
end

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

---A paused source counts too, as eviction would lose its place.
---@param sound resource.LoveSound
---@return boolean
local function in_use(sound)
  return sound.handle ~= nil and (sound.handle:isPlaying() or sound.handle:tell() > 0)
end

---@param manager resource
---@param options resource.LoveOptions
function sounds.register(manager, options)
  -- By name. A reload makes the new version before it unloads the old.
  local newest = {}

  ---@type resource.TypeSpec
  local spec = {
    syntax = "raw",
    load = function(file, name)
      if not (love.audio and love.sound) then
        return { bytes = 0 }
      end
      local decoder = data.consume(data.of_file(file, name), love.sound.newDecoder)
      local sound = data.consume(decoder, new_sound, #file.bytes, options.stream_after)
      newest[name] = sound.handle
      return sound
    end,
    unload = function(sound, name)
      if newest[name] == sound.handle then
        newest[name] = nil
      elseif newest[name] and sound.handle then
        hand_over(sound.handle, newest[name])
      end
      if sound.handle then
        sound.handle:stop()
        sound.handle:release()
      end
    end,
    size = function(sound)
      return sound.bytes
    end,
    in_use = in_use,
  }
  for _, extension in ipairs(EXTENSIONS) do
    manager.register(extension, spec)
  end
end

return sounds
