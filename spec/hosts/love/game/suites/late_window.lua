local support = require "support"

support.case("the window may open after the setup, and change its mode", function(manager)
  love.window.setMode(64, 64)
  local texture = manager.proxy("assets/corners.png")
  support.same(32, texture.handle:getWidth())
  manager.load(texture)
  love.window.setMode(128, 128, { msaa = 2 })
  support.same("ff0000ff", support.drawn(texture.handle, 0, 0))
end)
