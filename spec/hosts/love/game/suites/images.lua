local resource_love = require "resource.love"
local support = require "support"

local case, raises, same = support.case, support.raises, support.same

case("an idle image is freed, and comes back when it is read", function(manager)
  local texture = manager.load("assets/corners.png")
  local is_alive = support.watch_life(texture.handle)
  collectgarbage()
  same(3 * 2 * 4, manager.stats().bytes)
  local before = love.graphics.getStats().images
  support.pass(manager, 15)
  same("unloaded", manager.status(texture))
  assert(not is_alive())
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
  same("ff0000ff", support.drawn(old, 0, 0))
end)

case("a missing image stays a checker and says why", function(manager)
  local texture = manager.proxy("assets/corner.png")
  local checker = texture.handle
  local written = support.stderr_of(function()
    support.settle(manager, texture)
    support.pass(manager, 3)
  end)
  local status, message = manager.status(texture)
  same("resource: " .. message .. "\n", written)
  same("failed", status)
  assert(message:find("did you mean 'assets/corners.png'", 1, true), message)
  same(checker, texture.handle)
end)

case("a failure that is raised is not written to stderr too", function(manager)
  local written = support.stderr_of(function()
    raises("no such file", manager.load, "slot9.json")
  end)
  same("", written)
end)

case("a game that listens for errors gets no line on stderr", function(manager)
  local heard = 0
  local stop = manager.on("error", function()
    heard = heard + 1
  end)
  local function load_absent()
    manager.request("absent.png"):wait()
  end
  same("", support.stderr_of(load_absent))
  same(1, heard)
  stop()
  assert(support
    .stderr_of(function()
      manager.request("absent too.png"):wait()
    end)
    :find("^resource: absent too.png[^\n]*\n$"))
end)

case("a name gives the size that LÖVE gives it", function(manager)
  love.filesystem.createDirectory("d@2")
  local names = "h@2X.png h@2x.n.png h@3x.png h@02x.png h@1.5x.png h@0x.png h@x.png h@2x@y.png "
    .. "h@4ax.png h@-2x.png d@2/box.png d@2/a.png /h@2x.png //d@2//b.png"
  for name in names:gmatch("%S+") do
    support.write_image(name, 8, 0, 1, 0)
    local width = love.graphics.newImage(name):getWidth()
    same(width, manager.load(name).width)
    same(width, manager.proxy(name).handle:getWidth())
  end
end)

case("an image is known by its content, whatever its extension", function(manager)
  manager.on("error", error)
  for _, name in ipairs({ "block.png", "async.png", "job.jpg" }) do
    love.filesystem.write(name, support.bmp(1, 0, 0))
  end
  same("ff0000ff", support.drawn(manager.load("block.png").handle, 0, 0))
  same(32, manager.proxy("async.png").width)
  support.settle(manager, "async.png")
  same(1, manager.proxy("async.png").width)
  same(0, select(3, manager.request("job.jpg"):wait()))
  love.filesystem.write("block.png", support.bmp(0, 0, 1))
  assert(manager.reload("block.png"))
  same("0000ffff", support.drawn(manager.proxy("block.png").handle, 0, 0))
  love.filesystem.write("really a.bmp", support.image("png", 2, 0, 1, 0))
  same(2, manager.load("really a.bmp").width)
end)

case("the filter and the wrap last through a reload and an eviction", function(manager)
  support.write_image("set.png", 4, 1, 0, 0)
  local texture = manager.load("set.png")
  texture.handle:setFilter("nearest", "linear")
  texture.handle:setWrap("repeat", "mirroredrepeat")
  local function check()
    same("nearest linear 1", table.concat({ manager.load(texture).handle:getFilter() }, " "))
    same("repeat mirroredrepeat", table.concat({ texture.handle:getWrap() }, " ", 1, 2))
  end
  for _, size in ipairs({ 4, 8 }) do
    support.write_image("set.png", size, 0, 1, 0)
    assert(manager.reload(texture))
    check()
  end
  support.pass(manager, 15)
  same("unloaded", manager.status(texture))
  check()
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
