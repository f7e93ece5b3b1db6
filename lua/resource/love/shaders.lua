-- GLSL files as shaders.

local data = require "resource.love.data"

local shaders = {}

---@class resource.LoveShader
---@field handle any A LÖVE `Shader`; absent without `love.graphics`.

---@type resource.TypeSpec
local SPEC = {
  syntax = "raw",
  load = function(file, name)
    if not love.graphics then
      return {}
    end
    -- As data, since LÖVE would try a string as a file's name first.
    return { handle = data.consume(data.of_file(file, name), love.graphics.newShader) }
  end,
  unload = function(shader)
    if shader.handle then
      shader.handle:release()
    end
  end,
}

---@param manager resource
function shaders.register(manager)
  for _, extension in ipairs({ "glsl", "frag", "vert" }) do
    manager.register(extension, SPEC)
  end
end

return shaders
