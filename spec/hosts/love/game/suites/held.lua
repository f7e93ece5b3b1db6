-- A handle that the game holds is never released, and one that it drops is freed.

local support = require "support"

local case, same = support.case, support.same

local RED, BLUE = "ff0000ff", "0000ffff"

local function load_red(manager, name)
  support.write_image(name, 16, 1, 0, 0)
  return manager.load(name)
end

local function repaint(manager, name)
  support.write_image(name, 16, 0, 0, 1)
  assert(manager.reload(name))
end

case("a kept handle stays, is counted and watched, and goes once it is dropped", function(manager)
  manager.watch()
  local kept = { load_red(manager, "kept.png").handle }
  support.pass(manager, 60)
  same(1024, manager.stats().bytes)
  same("loaded", manager.status("kept.png"))
  support.write_image("kept.png", 16, 0, 0, 1)
  support.pump(manager, function()
    return support.drawn(kept[1], 0, 0) == BLUE
  end)
  same(kept[1], manager.proxy("kept.png").handle)
  local is_alive = support.watch_life(table.remove(kept))
  support.pass(manager, 25)
  assert(not is_alive())
  same(0, manager.stats().bytes)
end)

case("every kind of handle works after idleness, a reload, unload and close", function(manager)
  support.write_sound("blip.wav", 0.05)
  love.filesystem.write("s.glsl", "vec4 effect(vec4 c, Image t, vec2 a, vec2 b) { return c; }")
  local names, kept = { "assets/corners.png", "assets/font.ttf", "blip.wav", "s.glsl" }, {}
  for position, name in ipairs(names) do
    kept[position] = manager.load(name).handle
  end
  local bytes = manager.stats().bytes
  support.pass(manager, 60)
  same(bytes, manager.stats().bytes)
  for position, name in ipairs(names) do
    same(kept[position], manager.proxy(name).handle)
  end
  assert(manager.reload(names))
  manager.close()
  collectgarbage()
  same(bytes, manager.stats().bytes)
  same(RED, support.drawn(kept[1], 0, 0, kept[4]) == "ffffffff" and support.drawn(kept[1], 0, 0))
  assert(kept[2]:getWidth("Text") > 0 and kept[3]:play())
end)

case("a file that is loaded again fills the same image", function(manager)
  local image = load_red(manager, "again.png").handle
  manager.unload("again.png")
  same(1024, manager.stats().files["again.png"].bytes)
  support.write_image("again.png", 16, 0, 0, 1)
  same(image, manager.load("again.png").handle)
  same(BLUE, support.drawn(image, 0, 0))
  same(1024, manager.stats().bytes)
end)

case("a read between letting go and eviction makes the handle again", function(manager)
  local texture = load_red(manager, "late.png")
  local is_alive = support.watch_life(texture.handle)
  repeat
    manager.update(0.5)
    collectgarbage()
  until not is_alive()
  same("loaded", manager.status(texture))
  same(RED, support.drawn(texture.handle, 0, 0))
end)

local HOLDERS = {
  ["a sprite batch"] = function(image)
    local batch = love.graphics.newSpriteBatch(image)
    batch:add(0, 0)
    return batch
  end,
  ["a mesh"] = function(image)
    local mesh = love.graphics.newMesh({ { 0, 0 }, { 8, 0 }, { 0, 8 } })
    mesh:setTexture(image)
    return mesh
  end,
  ["a clone of a particle system"] = function(image)
    local particles = love.graphics.newParticleSystem(image):clone()
    particles:setParticleLifetime(100)
    particles:emit(1)
    return particles
  end,
  ["a shader"] = function(image)
    local code = "uniform Image i; vec4 effect(vec4 c, Image t, vec2 a, vec2 b) { return %s; }"
    local shader = love.graphics.newShader(code:format("Texel(i, a)"))
    shader:send("i", image)
    return love.graphics.newCanvas(1, 1), shader
  end,
}

for what, make in pairs(HOLDERS) do
  case("a texture that only " .. what .. " holds follows a reload", function(manager)
    local held = { make(load_red(manager, "inner.png").handle) }
    support.pass(manager, 30)
    same(1024, manager.stats().bytes)
    repaint(manager, "inner.png")
    same(BLUE, support.drawn(held[1], 0, 0, held[2]))
    held[1], held[2] = nil, nil
    support.pass(manager, 25)
    same(0, manager.stats().bytes)
  end)
end

case("a reload that fails elsewhere puts the old pixels back", function(manager)
  manager.on("error", function() end)
  local image = load_red(manager, "first.png").handle
  load_red(manager, "second.png")
  support.write_image("first.png", 16, 0, 0, 1)
  love.filesystem.write("second.png", support.image("png", 16, 0, 0, 1):sub(1, 50))
  assert(not manager.reload({ "first.png", "second.png" }))
  same(RED, support.drawn(image, 0, 0))
  same(image, manager.proxy("first.png").handle)
end)

case("an image that the game has released is not filled again", function(manager)
  load_red(manager, "gone.png").handle:release()
  repaint(manager, "gone.png")
  same(BLUE, support.drawn(manager.proxy("gone.png").handle, 0, 0))
end)

case("short frames bring dropped textures back under the budget", function(manager)
  manager.configure({ memory_budget = 2500, idle_time = 1000 })
  local kept = {}
  for number = 1, 4 do
    kept[number] = load_red(manager, number .. ".png").handle
  end
  local function play(seconds)
    for _ = 1, seconds * 60 do
      manager.update(1 / 60)
    end
  end
  play(5)
  assert(manager.stats().over_budget)
  kept[1], kept[2] = nil, nil
  play(15)
  same(2048, manager.stats().bytes)
  same(RED, support.drawn(kept[3], 0, 0))
end)

case("a collector that the game has stopped stays so", function(manager)
  local is_alive = support.watch_life(load_red(manager, "stopped.png").handle)
  collectgarbage("stop")
  support.pass(manager, 15)
  local has_run = collectgarbage("isrunning") or not is_alive()
  collectgarbage("restart")
  assert(not has_run)
end)
