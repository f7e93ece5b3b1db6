-- Draws the world. Reading `texture.handle` each frame is all that keeps a texture in memory.

local graphics = love.graphics

local scene = {}

local TILE, ZOOM = 16, 3
local LAND_ROW, PATH_ROW, DETAIL_ROW, BRIDGE_COLUMN = 0, 1, 2, 15

local quad = graphics.newQuad(0, 0, 1, 1, 1, 1)

---Half the screen's width, in tiles.
function scene.reach()
  return graphics.getWidth() / ZOOM / TILE / 2
end

local function draw_sea(shader, left, top, time)
  for name, value in pairs({ corner = { left, top }, zoom = ZOOM, time = time }) do
    -- An edit may have removed it.
    if shader:hasUniform(name) then
      shader:send(name, value)
    end
  end
  graphics.setShader(shader)
  graphics.rectangle("fill", 0, 0, graphics.getDimensions())
  graphics.setShader()
end

local function draw_tile(tiles, column, row, x, y)
  quad:setViewport(column * TILE, row * TILE, TILE, TILE, 16 * TILE, 3 * TILE)
  graphics.draw(tiles, quad, x * TILE, y * TILE)
end

---Which of the four tiles that meet at a point match `pattern`, as a column of the tile set.
local function corners(island, x, y, pattern)
  local column = 0
  for corner = 0, 3 do
    if island:tile_at(x - 1 + corner % 2, y - 1 + math.floor(corner / 2)):find(pattern) then
      column = column + 2 ^ corner
    end
  end
  return column
end

local function draw_ground(island)
  local place, size = island.place, island.size
  local tiles = place.map.tiles.handle
  for y = place.y, place.y + size.height do
    for x = place.x, place.x + size.width do
      local land = corners(island, x, y, "[^ =]")
      draw_tile(tiles, land, LAND_ROW, x - 0.5, y - 0.5)
      if land == 15 then
        draw_tile(
          tiles,
          (x * x * 31 + y * y * 17 + x * y * 7) % 101 % 15,
          DETAIL_ROW,
          x - 0.5,
          y - 0.5
        )
      end
      draw_tile(tiles, corners(island, x, y, ":"), PATH_ROW, x - 0.5, y - 0.5)
      if island:tile_at(x - 1, y - 1) == "=" then
        draw_tile(tiles, BRIDGE_COLUMN, DETAIL_ROW, x - 1, y - 1)
      end
    end
  end
end

local function draw_entities(entities, time)
  table.sort(entities, function(a, b)
    return a.y < b.y or a.y == b.y and a.x < b.x
  end)
  graphics.setColor(0.08, 0.1, 0.25, 0.25)
  for _, entity in ipairs(entities) do
    local radius = entity.sprite.shadow
    graphics.ellipse("fill", entity.x * TILE, entity.y * TILE, radius, 1 + radius * 0.25)
  end
  graphics.setColor(1, 1, 1)
  for _, entity in ipairs(entities) do
    local sprite = entity.sprite
    local width, height = sprite.width, sprite.height
    local frame = entity.is_resting and 0 or math.floor(time * 7) % sprite.frames
    quad:setViewport(frame * width, 0, width, height, sprite.frames * width, height)
    local x, y, facing = entity.x * TILE, entity.y * TILE, entity.facing or 1
    graphics.draw(sprite.texture.handle, quad, x, y, 0, facing, 1, width / 2, height - 2)
  end
end

function scene.draw(game)
  local left = math.floor(game.hero.x * TILE * ZOOM - graphics.getWidth() / 2)
  local top = math.floor(game.hero.y * TILE * ZOOM - graphics.getHeight() / 2)
  graphics.setColor(1, 1, 1)
  draw_sea(game.world.sea.handle, left / ZOOM, top / ZOOM, game.time)
  graphics.push()
  graphics.translate(-left, -top)
  graphics.scale(ZOOM)
  local entities = { game.hero }
  for _, island in ipairs(game.islands) do
    if island.entities then
      draw_ground(island)
      for _, entity in ipairs(island.entities) do
        entities[#entities + 1] = entity
      end
    end
  end
  draw_entities(entities, game.time)
  graphics.pop()
end

return scene
