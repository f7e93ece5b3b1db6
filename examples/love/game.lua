-- The rules: collect every gem, and keep away from the slimes. Positions are in pixels.

local Island = require "island"
local resource = require "resource"

local game = { data = resource.proxy "game.json", islands = {}, gems = 0, time = 0 }

-- How far beyond the screen's edge an island wakes, and how near a touch is.
local LOOKAHEAD, TOUCH = 32, 10

local function copy_position(from, to)
  to.x, to.y = from.x, from.y
  return to
end

function game.start()
  for position, place in ipairs(game.data.world.maps) do
    game.islands[position] = Island.new(place)
  end
  game.hero, game.island = resource.spawn(game.data.hero), game.islands[1]
  game.checkpoint = copy_position(game.hero.position, {})

  -- Edits to tiles, pictures and prefabs show by themselves. The entities are the game's state.
  resource.on("reload", function(name)
    for _, island in ipairs(game.islands) do
      if island.entities and resource.proxy(name) == island.place.map then
        -- A mistake in the map leaves the entities as they were.
        game.mistake = select(2, pcall(island.populate, island))
      end
    end
  end)
end

---The island that can be walked on at a position, and its ground there.
local function ground_at(x, y)
  for _, island in ipairs(game.islands) do
    local ground = island.entities and island:ground_at(x, y)
    if ground then
      return island, ground
    end
  end
end

local function is_free(x, y)
  local island = ground_at(x, y)
  for _, other in ipairs(island and island.entities or {}) do
    local reach, at = other.obstacle and other.obstacle.reach, other.position
    if reach and math.abs(at.x - x) < reach and math.abs(at.y - 3 - y) < reach * 0.7 then
      return false
    end
  end
  return island ~= nil
end

local function walk(entity, x, y, dt)
  entity.is_resting = x == 0 and y == 0
  if entity.is_resting then
    return
  end
  local at, step = entity.position, entity.walk.speed * dt / math.sqrt(x * x + y * y)
  if is_free(at.x + x * step, at.y) then
    at.x = at.x + x * step
  end
  if is_free(at.x, at.y + y * step) then
    at.y = at.y + y * step
  end
  entity.facing = x < 0 and -1 or x > 0 and 1 or entity.facing
end

local function update_entities(island, dt)
  local hero = game.hero.position
  for position = #island.entities, 1, -1 do
    local entity = island.entities[position]
    if entity.walk then
      local heading = love.math.noise(entity.id * 7.3, game.time * 0.2) * 4 * math.pi
      walk(entity, math.cos(heading), math.sin(heading), dt)
    end
    local at = entity.position
    local is_touched = (at.x - hero.x) ^ 2 + (at.y - hero.y) ^ 2 < TOUCH ^ 2
    if is_touched and entity.treasure then
      entity.treasure.sound.handle:clone():play()
      game.gems, island.taken[entity.id] = game.gems + 1, true
      table.remove(island.entities, position)
    elseif is_touched and entity.sting then
      entity.sting.sound.handle:play()
      copy_position(game.checkpoint, hero)
    end
  end
end

---`x` and `y` are the player's input, and `reach` is half the screen's width.
function game.update(dt, x, y, reach)
  local hero = game.hero.position
  game.time = game.time + dt
  walk(game.hero, x, y, dt)
  local under_hero, ground = ground_at(hero.x, hero.y)
  game.island = under_hero or game.island
  if ground == "bridge" then
    copy_position(hero, game.checkpoint)
  end
  for _, island in ipairs(game.islands) do
    if island:distance_to(hero.x) < reach + LOOKAHEAD then
      island:wake()
    else
      island:sleep()
    end
    if island.entities then
      update_entities(island, dt)
    end
  end
end

return game
