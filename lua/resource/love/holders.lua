-- A sprite batch, a mesh, a particle system or a shader holds a texture in C++, where the collector
-- does not see it. The texture's Lua object would die, and with it the way to reload and count it.
-- So each holder's userdata is given a reference to that object too.

local holders = {}

local TEXTURES = {}

---@param holder any
---@param slot any
---@param texture any
local function hold(holder, slot, texture)
  if type(holder) == "userdata" and slot ~= nil then
    local held = debug.getfenv(holder)
    if getmetatable(held) ~= TEXTURES then
      held = setmetatable({}, TEXTURES)
      debug.setfenv(holder, held)
    end
    held[slot] = texture
  end
end

---@param value any
---@return boolean
local function is_image(value)
  return type(value) == "userdata" and getmetatable(value) == debug.getregistry().Image
end

---@param owner table
---@param name string Of a function that returns a new holder.
---@param texture_in fun(first: any): any Finds the texture from its first argument.
local function track_maker(owner, name, texture_in)
  local make = owner[name]
  owner[name] = function(...)
    local _, texture = pcall(texture_in, (...))
    local is_made, holder = false, nil
    if is_image(texture) then
      is_made, holder = pcall(make, ...)
    end
    if not is_made then
      -- As a tail call, so that LÖVE's errors blame the game's line.
      return make(...)
    end
    hold(holder, "texture", texture)
    return holder
  end
end

---@param value any
---@return any
local function itself(value)
  return value
end

local is_tracking = false

function holders.track()
  local types = debug and debug.getregistry()
  if is_tracking or not (love.graphics and types) then
    return
  end
  is_tracking = true
  track_maker(love.graphics, "newSpriteBatch", itself)
  track_maker(love.graphics, "newParticleSystem", itself)
  track_maker(types.ParticleSystem, "clone", types.ParticleSystem.getTexture)

  for _, name in ipairs({ "SpriteBatch", "ParticleSystem", "Mesh" }) do
    local set_texture = types[name].setTexture
    types[name].setTexture = function(...)
      hold((...), "texture", (select(2, ...)))
      return set_texture(...)
    end
  end

  local send = types.Shader.send
  function types.Shader.send(shader, uniform, ...)
    if type((...)) == "userdata" then
      hold(shader, uniform, { ... })
    end
    return send(shader, uniform, ...)
  end
end

return holders
