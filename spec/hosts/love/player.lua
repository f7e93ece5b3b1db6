-- Plays examples/love by script. `run` puts it in the place of main.lua, which becomes islands.lua.

function love.errorhandler(message)
  io.stderr:write(debug.traceback(tostring(message)), "\n")
  os.exit(1)
end

require "islands"

local game = require "game"
local resource = require "resource"

local held, frames = {}, 0

function love.keyboard.isDown(key) -- luacheck: ignore 122
  return held[key] or false
end

local function frame()
  love.update(0.05)
  -- A software renderer is slow, and this is still more than once in a sample period.
  if frames % 5 == 0 then
    love.graphics.clear()
    love.draw()
    love.graphics.present()
  end
  frames = frames + 1
  love.timer.sleep(0.001)
end

local function play_for(what, is_done)
  local limit = love.timer.getTime() + 120
  while not is_done() do
    assert(love.timer.getTime() < limit, "it never happened: " .. what)
    frame()
  end
end

local function play_until(what, is_done)
  play_for(what, is_done)
  print("ok: " .. what)
end

---In tiles.
local function walk_to(x, y)
  local hero = game.hero.position
  play_for(("the hero walks to %g, %g"):format(x, y), function()
    local east, south = x + 0.5 - hero.x / 16, y + 0.5 - hero.y / 16
    held = { left = east < -0.2, right = east > 0.2, up = south < -0.2, down = south > 0.2 }
    return not (held.left or held.right or held.up or held.down)
  end)
end

local function edit(name, pattern, replacement)
  local text, count = love.filesystem.read("assets/" .. name):gsub(pattern, replacement)
  assert(count > 0, name)
  local file = io.open(love.filesystem.getSource() .. "/assets/" .. name, "wb")
  if file then
    file:write(text)
    file:close()
  else
    -- A packaged game is changed as a mod would do it, in the save directory.
    love.filesystem.createDirectory("assets/" .. name:match(".*/"))
    assert(love.filesystem.write("assets/" .. name, text))
  end
end

local function slimes_on(island)
  local count = 0
  for _, entity in ipairs(island.entities) do
    count = count + (entity.sting and 1 or 0)
  end
  return count
end

local function play()
  -- A small window spares the software renderer. It still shows two islands at most.
  love.window.setMode(640, 240, { vsync = 0 })
  love.load()
  play_until("the loading screen ends", function()
    return game.hero and game.island.entities
  end)
  assert(resource.status("meadow/tiles.png") == "loaded" and slimes_on(game.island) == 1)
  assert(resource.status("dunes/tiles.png") == "unloaded")

  -- This also clears the hero's way. A gem has no speed.
  edit("dunes/map.tmx", '<property name="walk.speed".-/>', "")
  for _, island in ipairs({ "meadow", "autumn", "tundra", "dunes" }) do
    edit(island .. "/map.tmx", ' gid="51"', ' gid="55"')
  end
  play_until("an edit to a map turns its slime into a gem", function()
    return slimes_on(game.island) == 0
  end)
  edit("prefabs/hero.prefab", '"speed": 80', '"speed": 96')
  play_until("an edit to a prefab reaches its instance", function()
    return game.hero.walk.speed == 96
  end)

  walk_to(12.5, 5.7)
  assert(game.gems == 1)
  local route =
    { { 12.5, 7.5 }, { 25.5, 7.5 }, { 25.5, 5.5 }, { 44.5, 5.5 }, { 44.5, 7.5 }, { 59, 7.5 } }
  for _, stop in ipairs(route) do
    walk_to(stop[1], stop[2])
  end
  play_until("textures have streamed in and out, within the budget", function()
    return resource.status("dunes/tiles.png") == "loaded"
      and resource.status("meadow/tiles.png") == "unloaded"
      and not resource.stats().over_budget
  end)
  assert(resource.stats().failed == 0 and not game.mistake)
end

function love.run()
  return function()
    play()
    return 0
  end
end
