local resource_love = require "resource.love"
local support = require "support"

local case, raises, same = support.case, support.raises, support.same

case("an idle image is released, and comes back when it is read", function(manager)
  local texture = manager.load("assets/corners.png")
  local image = texture.handle
  same(3 * 2 * 4, manager.stats().bytes)
  local before = love.graphics.getStats().images
  support.pass(manager, 15)
  same("unloaded", manager.status(texture))
  assert(support.is_released(image))
  same(before - 1, love.graphics.getStats().images)
  same(32, texture.width)
  support.settle(manager, texture)
  same("ff0000ff", support.drawn(texture.handle, 0, 0))
end)

case("the budget evicts the image that is not drawn", function(manager)
  support.write_image("drawn.png", 16, 1, 0, 0)
  support.write_image("idle.png", 16, 0, 1, 0)
  manager.configure({ memory_budget = 1500 })
  local drawn, idle = manager.load("drawn.png"), manager.load("idle.png")
  for _ = 1, 5 do
    love.graphics.draw(drawn.handle)
    manager.update(1)
  end
  same("loaded", manager.status(drawn))
  same("unloaded", manager.status(idle))
end)

case("an edit shows live, and a broken one keeps the last good image", function(manager)
  support.write_image("edited.png", 4, 1, 0, 0)
  manager.watch()
  local texture = manager.load("edited.png")
  local old, complaint = texture.handle, nil
  manager.on("error", function(_, message)
    complaint = message
  end)
  love.filesystem.write("edited.png", "half a file")
  support.pump(manager, function()
    return complaint
  end)
  same("ff0000ff", support.drawn(texture.handle, 0, 0))
  support.write_image("edited.png", 8, 0, 0, 1)
  support.pump(manager, function()
    return texture.width == 8
  end)
  same("0000ffff", support.drawn(texture.handle, 7, 7))
  assert(support.is_released(old))
end)

case("a missing image stays a checker and says why", function(manager)
  local texture = manager.proxy("assets/corner.png")
  local checker = texture.handle
  support.settle(manager, texture)
  local status, message = manager.status(texture)
  same("failed", status)
  assert(message:find("did you mean 'assets/corners.png'", 1, true), message)
  same(checker, texture.handle)
end)

case("data under an image's name cannot overrun the texture", function(manager)
  local pixels = manager.blob(("x"):rep(4096))
  love.filesystem.write("false.png", manager.encode({ width = 1, height = 1, pixels = pixels }))
  raises("do not match", manager.load, "false.png")
end)

case("LÖVE's other formats and its @2x names work", function(manager)
  support.write_image("other.tga", 4, 0, 1, 0)
  same("00ff00ff", support.drawn(manager.load("other.tga").handle, 3, 3))
  support.write_image("dense@2x.png", 8, 0, 1, 0)
  same(4, manager.load("dense@2x.png").width)

  local header = love.data.pack("string", "<c4I4I4I4I4", "DDS ", 124, 0x1007, 4, 4)
    .. ("\0"):rep(56)
  local format = love.data.pack("string", "<I4I4c4", 32, 4, "DXT1") .. ("\0"):rep(40)
  love.filesystem.write("block.dds", header .. format .. "\0\248\0\248\0\0\0\0")
  same("ff0000ff", support.drawn(manager.load("block.dds").handle, 0, 0))
  same(8, manager.stats().files["block.dds"].bytes)
end)

case("options set the filter, the wrap, mipmaps and the mode", function(manager)
  local image = manager.proxy("assets/corners.png").handle
  same(3, image:getWidth())
  same("nearest", image:getFilter())
  same("repeat", image:getWrap())
  same(2, image:getMipmapCount())
  same(32, manager.stats().bytes)
  raises("no such file", function()
    return manager.proxy("absent.png").handle
  end)
end, { filter = "nearest", wrap = "repeat", mipmaps = true, mode = "block" })

case("without a filter, LÖVE's default holds", function(manager)
  love.graphics.setDefaultFilter("nearest")
  same("nearest", manager.load("assets/corners.png").handle:getFilter())
  love.graphics.setDefaultFilter("linear")
end)

case("the placeholder can be an image of the game's", function(manager)
  same("ff0000ff", support.drawn(manager.proxy("absent.png").handle, 0, 0))
end, { placeholder = "assets/corners.png" })

case("a wrong setup is refused at the caller's line", function(manager)
  raises('did you mean "filter"', resource_love.setup, manager, { fitler = "nearest" })
  raises('did you mean "nearest"', resource_love.setup, manager, { filter = "neerest" })
  raises("a folder of the game", resource_love.setup, manager, { root = "nowhere" })
  raises("suites/images.lua", function()
    resource_love.setup({ filter = "nearest" })
  end)
  same(7, manager.proxy("assets/hero.json").hp)
end)

case("a proxy or a blob given to LÖVE is a Lua error", function(manager)
  local texture = manager.load("assets/corners.png")
  assert(texture.handle)
  local mistakes = { texture, manager.proxy("cold.json"), manager.blob("bytes"), manager.null }
  local takers = {
    love.graphics.draw,
    love.graphics.newImage,
    love.graphics.setFont,
    love.graphics.setShader,
    love.graphics.setColor,
    love.image.newImageData,
    love.audio.play,
    love.audio.newSource,
    texture.handle.getWidth,
    function(mistake)
      love.thread.newChannel():push(mistake)
    end,
  }
  for which, mistake in ipairs(mistakes) do
    for position, take in ipairs(takers) do
      -- A channel takes any light userdata, and null is one.
      local is_taken = mistake == manager.null and position == #takers
      assert(pcall(take, mistake) == is_taken, ("value %d, function %d"):format(which, position))
    end
  end
end)
