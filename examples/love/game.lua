-- The rules: collect every gem, and keep away from the slimes. Positions are in tiles.

local Island = require "island"
local resource = require "resource"

local world = resource.proxy "world.json"

local game = { world = world, islands = {}, gems = 0, time = 0 }

-- How far beyond the screen's edge an island wakes, and how near a touch is.
local LOOKAHEAD, TOUCH = 2, 0.6

local function respawn()
  game.hero.x, game.hero.y = game.checkpoint.x, game.checkpoint.y
end

function game.start()
  for position, place in ipairs(world.islands) do
    game.islands[position] = Island.new(place, world.island_size)
  end
  game.hero = resource.instantiate(world.hero.prefab)
  game.checkpoint, game.island = world.hero, game.islands[1]
  respawn()

  -- Edits to textures and prefabs show by themselves. Where the entities stand is the game's state.
  resource.on("reload", function(name)
    for _, island in ipairs(game.islands) do
      if island.entities and resource.proxy(name) == island.place.map then
        -- A mistake in the map leaves the entities as they were.
        game.mistake = select(2, pcall(island.populate, island))
      end
    end
  end)
end

---The island that can be walked on at a position, and its tile there.
local function ground_at(x, y)
  for _, island in ipairs(game.islands) do
    local tile = island.entities and island:tile_at(x, y) or " "
    if tile ~= " " then
      return island, tile
    end
  end
end

local function is_free(x, y)
  local island = ground_at(x, y)
  for _, other in ipairs(island and island.entities or {}) do
    local reach = other.obstacle and other.obstacle.reach
    if reach and math.abs(other.x - x) < reach and math.abs(other.y - 0.2 - y) < reach * 0.7 then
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
  local step = entity.walk.speed * dt / math.sqrt(x * x + y * y)
  if is_free(entity.x + x * step, entity.y) then
    entity.x = entity.x + x * step
  end
  if is_free(entity.x, entity.y + y * step) then
    entity.y = entity.y + y * step
  end
  entity.facing = x < 0 and -1 or x > 0 and 1 or entity.facing
end

local function update_entities(island, dt)
  local hero = game.hero
  for position = #island.entities, 1, -1 do
    local entity = island.entities[position]
    if entity.walk then
      local heading = love.math.noise(position * 7.3, game.time * 0.2) * 4 * math.pi
      walk(entity, math.cos(heading), math.sin(heading), dt)
    end
    local is_touched = (entity.x - hero.x) ^ 2 + (entity.y - hero.y) ^ 2 < TOUCH ^ 2
    if is_touched and entity.treasure then
      entity.treasure.sound.handle:clone():play()
      game.gems, island.taken[entity.home] = game.gems + 1, true
      table.remove(island.entities, position)
    elseif is_touched and entity.sting then
      entity.sting.sound.handle:play()
      respawn()
    end
  end
end

---`x` and `y` are the player's input, and `reach` is half the screen's width.
function game.update(dt, x, y, reach)
  local hero = game.hero
  game.time = game.time + dt
  walk(hero, x, y, dt)
  local under_hero, tile = ground_at(hero.x, hero.y)
  game.island = under_hero or game.island
  if tile == "=" then
    game.checkpoint = { x = hero.x, y = hero.y }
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
