local support = require "support"

local case, raises, same = support.case, support.raises, support.same

support.write_sound("blip.wav", 0.05)
support.write_sound("music.wav", 120)

case("short sounds are decoded and long ones stream", function(manager)
  same("static", manager.proxy("blip.wav").handle:getType())
  same("stream", manager.proxy("music.wav").handle:getType())
  same(400, manager.stats().files["blip.wav"].bytes)
  love.filesystem.write("noise.ogg", "no sound at all")
  raises("noise.ogg", manager.load, "noise.ogg")
end)

case("a sound stays while it plays or is paused, and is freed after", function(manager)
  local music = manager.proxy("music.wav")
  local has_music = support.watch_life(music.handle)
  local has_blip = support.watch_life(manager.proxy("blip.wav").handle)
  music.handle:play()
  manager.proxy("blip.wav").handle:play()
  support.pump(manager, function()
    return love.audio.getActiveSourceCount() == 1 and music.handle:tell() > 0
  end)
  support.pass(manager, 30)
  assert(music.handle:isPlaying() and not has_blip())
  music.handle:pause()
  support.pass(manager, 30)
  same("loaded", manager.status("music.wav"))
  music.handle:stop()
  support.pass(manager, 30)
  assert(not has_music())
end)

case("music plays on through a reload, and stops at an unload", function(manager)
  local music = manager.proxy("music.wav")
  local old = music.handle
  old:setLooping(true)
  old:setVolume(0.5)
  old:seek(30)
  old:play()
  assert(manager.reload(music))
  assert(not old:isPlaying() and music.handle:isPlaying() and music.handle:isLooping())
  same(0.5, music.handle:getVolume())
  assert(music.handle:tell() >= 29)
  manager.unload(music)
  same(0, love.audio.getActiveSourceCount())
end)

case("reloading a streamed sound keeps none of its old versions", function(manager)
  local function resident_megabytes()
    collectgarbage()
    collectgarbage()
    local status = assert(io.open("/proc/self/status"))
    local kilobytes = status:read("*a"):match("VmRSS:%s*(%d+)")
    status:close()
    return kilobytes / 1024
  end
  local music = manager.proxy("music.wav")
  music.handle:play()
  local before = resident_megabytes()
  for _ = 1, 100 do
    assert(manager.reload(music))
  end
  -- The file has a megabyte, so keeping each version would take 100.
  local growth = resident_megabytes() - before
  assert(growth < 50, growth)
end)

case("a font comes in any size, each made once and freed", function(manager)
  local font = manager.proxy("assets/font.ttf")
  local at = font.at
  same(love.graphics.newFont("assets/font.ttf", 20):getWidth("Text"), font.handle:getWidth("Text"))
  same(love.graphics.newFont("assets/font.ttf", 40):getWidth("Text"), at(40):getWidth("Text"))
  same(at(40), font.at(40))
  raises("a whole number above 0", font.at, 0)
  at(40):setFilter("nearest")
  love.graphics.setFont(at(40))
  local has_small, has_large = support.watch_life(font.handle), support.watch_life(at(40))
  support.pass(manager, 15)
  assert(not (has_small() or has_large()))
  love.graphics.print("LÖVE keeps the font that is set")
  raises("has been unloaded", at, 40)
  same("nearest", font.at(40):getFilter())
  love.filesystem.write("broken.ttf", "no font at all")
  raises("broken.ttf", manager.load, "broken.ttf")
end, { font_size = 20 })

case("a shader draws, reloads, and outlives a mistake in its file", function(manager)
  local function write(colour)
    local code = "vec4 effect(vec4 c, Image t, vec2 uv, vec2 xy) { return %s; }"
    love.filesystem.write("tint.glsl", code:format(colour))
  end
  local image, shader = manager.load("assets/corners.png").handle, manager.proxy("tint.glsl")
  write("vec4(1.0, 1.0, 0.0, 1.0)")
  local old = shader.handle
  same("ffff00ff", support.drawn(image, 0, 0, old))
  write("no_such_name")
  local _, message = manager.reload(shader)
  assert(message:find("tint.glsl", 1, true) and message:find("no_such_name", 1, true), message)
  same(old, shader.handle)
  write("vec4(0.0, 1.0, 1.0, 1.0)")
  assert(manager.reload(shader))
  same("00ffffff", support.drawn(image, 0, 0, shader.handle))
  same("ffff00ff", support.drawn(image, 0, 0, old))
end)
