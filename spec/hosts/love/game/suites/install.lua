-- After `install`, LÖVE's constructors go through the library, and nothing else is different.

local resource = require "resource"
local resource_love = require "resource.love"
local support = require "support"

local raises, same = support.raises, support.same
local graphics, audio = love.graphics, love.audio

local RED, BLUE = "ff0000ff", "0000ffff"
local EFFECT = "vec4 effect(vec4 c, Image t, vec2 a, vec2 b) { return %s; }"

local plain = { newImage = graphics.newImage, newFont = graphics.newFont }
plain.newImageFont = graphics.newImageFont

resource.configure({ sample_period = 1, idle_time = 10 })
resource_love.install()

---Writes into the game's own folder, as an editor does.
local function save(name, bytes)
  local file = assert(io.open(love.filesystem.getSource() .. "/" .. name, "wb"))
  file:write(bytes)
  file:close()
end

local function case(title, body)
  support.case(title, function()
    body()
    collectgarbage()
    support.pass(resource, 25)
    same(0, resource.stats().bytes)
  end)
end

local function pump_until(is_done)
  support.pump({ update = love.event.pump }, is_done)
end

local function pixels_of(image)
  local canvas = graphics.newCanvas(image:getDimensions())
  canvas:renderTo(function()
    graphics.draw(image)
  end)
  return canvas:newImageData():getString()
end

case("each image is the caller's own, and the file is decoded once", function()
  local loads, textures = resource.stats().loads, graphics.getStats().images
  local first = graphics.newImage("/assets/corners.png")
  graphics.setDefaultFilter("nearest")
  local second = graphics.newImage("assets/corners.png", { mipmaps = true, dpiscale = 0.5 })
  graphics.setDefaultFilter("linear")
  same(loads + 1, resource.stats().loads)
  assert(graphics.getStats().images <= textures + 2)
  same(24 + 32, resource.stats().bytes)
  same("linear nearest", first:getFilter() .. " " .. second:getFilter())
  same("3 6 2", first:getWidth() .. " " .. second:getWidth() .. " " .. second:getMipmapCount())
  second:release()
  same(24, resource.stats().bytes)
  same(pixels_of(plain.newImage("assets/corners.png")), pixels_of(first))
  same(RED, support.drawn(resource.proxy("assets/corners.png").handle, 0, 0))
end)

case("a JPEG, a deep PNG and a mislabelled file have LÖVE's own pixels", function()
  save("bmp.png", support.bmp(1, 0, 0))
  save("deep.png", love.image.newImageData(2, 2, "rgba16"):encode("png"):getString())
  for _, name in ipairs({ "bmp.png", "deep.png", "photo.jpg" }) do
    local ours, theirs = graphics.newImage(name), plain.newImage(name)
    same("loaded", resource.status(name))
    same(theirs:getFormat(), ours:getFormat())
    same(pixels_of(theirs), pixels_of(ours))
    assert(resource.reload(name))
  end
end)

case("a save shows in a sprite batch, long after, with no call of update", function()
  save("tiles.png", support.image("png", 4, 1, 0, 0))
  local batch = graphics.newSpriteBatch(graphics.newImage("tiles.png"))
  batch:add(0, 0)
  batch:getTexture():setFilter("nearest")
  batch:getTexture():setWrap("repeat")
  support.pass(resource, 60)
  save("tiles.png", support.image("png", 4, 0, 0, 1))
  pump_until(function()
    return support.drawn(batch, 0, 0) == BLUE
  end)
  same("nearest repeat", batch:getTexture():getFilter() .. " " .. batch:getTexture():getWrap())
end)

case("a save of another size reaches only new images, and says so", function()
  save("grows.png", support.image("png", 4, 1, 0, 0))
  local old = graphics.newImage("grows.png")
  save("grows.png", support.image("png", 8, 0, 0, 1))
  local written = support.stderr_of(function()
    same(8, graphics.newImage("grows.png"):getWidth())
  end)
  assert(written:find("grows.png: images that were made earlier stay", 1, true), written)
  same(RED, support.drawn(old, 0, 0))
end)

case("images from a file that the game keeps writing stay apart", function()
  support.write_image("shot.png", 4, 1, 0, 0)
  local first = graphics.newImage("shot.png")
  support.write_image("shot.png", 4, 0, 0, 1)
  same(BLUE, support.drawn(graphics.newImage("shot.png"), 0, 0))
  same(RED, support.drawn(first, 0, 0))
end)

case("a mod replaces an image in place, and adds one", function()
  save("base.png", support.image("png", 4, 1, 0, 0))
  local image, mod = graphics.newImage("base.png"), {}
  function mod.read(name)
    return (name == "base.png" or name == "new.png") and support.image("png", 4, 0, 0, 1) or nil
  end
  resource.mount(mod)
  same(BLUE, support.drawn(image, 0, 0))
  same(BLUE, support.drawn(graphics.newImage("new.png"), 0, 0))
  resource.unload("new.png")
  resource.unmount(mod)
  same(RED, support.drawn(image, 0, 0))
end)

case("errors are LÖVE's own, and leave nothing behind", function()
  save("broken.png", support.image("png", 4, 1, 0, 0):sub(1, 50))
  local mistakes = { { "absent.png" }, { "broken.png" }, { "./photo.jpg" }, { "assets" }, {} }
  mistakes[#mistakes + 1] = { "photo.jpg", { mipmap = true } }
  for _, arguments in ipairs(mistakes) do
    local written = support.stderr_of(function()
      local function width_by(make)
        return make(unpack(arguments)):getWidth()
      end
      local _, expected = pcall(width_by, plain.newImage)
      same(expected, select(2, pcall(width_by, graphics.newImage)))
    end)
    same("", written)
  end
  same(0, resource.stats().failed)
  raises("Could not open file absent.wav", audio.newSource, "absent.wav", "static")
end)

case("fonts measure as LÖVE's do", function()
  for _, arguments in ipairs({ {}, { 30 }, { 30, "mono", 2 } }) do
    local ours = graphics.newFont("assets/font.ttf", unpack(arguments))
    local theirs = plain.newFont("assets/font.ttf", unpack(arguments))
    same(theirs:getWidth("Some text"), ours:getWidth("Some text"))
    same(theirs:getDPIScale(), ours:getDPIScale())
  end
  same(love.filesystem.getInfo("assets/font.ttf").size, resource.stats().bytes)
  assert(graphics.newFont(14):getHeight() > 0)

  local glyphs = love.image.newImageData(8, 2)
  glyphs:mapPixel(function(x)
    return (x == 0 or x == 3 or x == 7) and 1 or 0, 1, 0, 1
  end)
  save("glyphs.png", glyphs:encode("png"):getString())
  local ours = graphics.newImageFont("glyphs.png", "ab", 1)
  same(plain.newImageFont("glyphs.png", "ab", 1):getWidth("abb"), ours:getWidth("abb"))
  same("loaded", resource.status("glyphs.png"))
end)

case("a shader comes from one file, from two, or from code", function()
  local image = graphics.newImage("assets/corners.png")
  save("one.glsl", EFFECT:format("vec4(0.0, 0.0, 1.0, 1.0)"))
  save("two.vert", "varying vec4 v; vec4 position(mat4 m, vec4 p) { v = vec4(1.0); return m * p; }")
  save("two.frag", "varying vec4 v; " .. EFFECT:format("v"))
  same(BLUE, support.drawn(image, 0, 0, graphics.newShader("one.glsl")))
  same("ffffffff", support.drawn(image, 0, 0, graphics.newShader("two.frag", "two.vert")))
  same("loaded loaded", resource.status("one.glsl") .. " " .. resource.status("two.vert"))
  same("00000000", support.drawn(image, 0, 0, graphics.newShader(EFFECT:format("vec4(0.0)"))))
  save("one.glsl", EFFECT:format("no_such_name"))
  raises("no_such_name", graphics.newShader, "one.glsl")
end)

case("sources are of the type asked for, and play apart", function()
  save("tone.wav", support.sound(20))
  local first, second = audio.newSource("tone.wav", "static"), audio.newSource("tone.wav", "static")
  local stream = audio.newSource("tone.wav", "stream")
  same("static stream", first:getType() .. " " .. stream:getType())
  same("loaded", resource.status("tone.wav"))
  first:setVolume(0.5)
  first:play()
  stream:play()
  support.pass(resource, 30)
  assert(resource.reload("tone.wav"))
  assert(first:isPlaying() and stream:isPlaying() and not second:isPlaying())
  same(1, audio.newSource("tone.wav", "static"):getVolume())
  audio.stop()
end)

case("in the background, an image has its size at once and its pixels later", function()
  resource_love.install({ background = true })
  save("late@2x.png", support.image("png", 8, 0, 0, 1))
  local image, photo = graphics.newImage("late@2x.png"), graphics.newImage("photo.jpg")
  same("loading loading", resource.status("late@2x.png") .. " " .. resource.status("photo.jpg"))
  same(4, image:getWidth())
  same("24 16", table.concat({ photo:getDimensions() }, " "))
  same("00000000", support.drawn(image, 0, 0))
  pump_until(function()
    return resource.stats().loading == 0
  end)
  same(BLUE, support.drawn(image, 0, 0))
  same("ff", support.drawn(photo, 0, 0):sub(7))
  same(8 * 8 * 4 + 24 * 16 * 4, resource.stats().bytes)
  resource_love.install()
end)
