local support = require "support"

support.case("with LÖVE's modules off, every type loads without a handle", function(manager)
  support.write_sound("blip.wav", 0.05)
  love.filesystem.write("tint.glsl", "")
  love.filesystem.write("other.tga", "")
  support.same(nil, manager.proxy("assets/corners.png").handle)
  local names = { "assets/corners.png", "assets/font.ttf", "blip.wav", "tint.glsl", "other.tga" }
  for _, name in ipairs(names) do
    support.same(nil, manager.load(name).handle)
  end
  support.same(3, manager.proxy("assets/corners.png").width)
  support.pass(manager, 15)
  support.same(0, manager.stats().loaded)
end)
