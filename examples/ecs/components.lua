-- Binds components to the engine. The others, such as `position` and `stats`, are only data.

local world = require "world"

world.track "team"
world.track "aura"

-- The texture's file stays loaded until the entity is destroyed.
world.track("sprite", function(image)
  return image.texture
end)
