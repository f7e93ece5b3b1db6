-- Draws the world. Reading `texture.handle` each frame is all that keeps a texture in memory.

local graphics = love.graphics

local view = {}

local ZOOM, SECONDS_PER_FRAME = 3, 0.14

-- The bits of a tile's number from this one up flip it, which this game does not do.
local FLIPS = 2 ^ 28

local quad = graphics.newQuad(0, 0, 1, 1, 1, 1)

---Half the screen's width, in the world's pixels.
function view.reach()
  return graphics.getWidth() / ZOOM / 2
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

local function draw_tile(tilesets, number, x, y)
  local position = #tilesets
  while tilesets[position].firstgid > number do
    position = position - 1
  end
  local set = tilesets[position]
  local index, width, height = number - set.firstgid, set.tilewidth, set.tileheight
  local left, top = index % set.columns * width, math.floor(index / set.columns) * height
  quad:setViewport(left, top, width, height, set.imagewidth, set.imageheight)
  graphics.draw(set.texture.handle, quad, x, y)
end

local function draw_ground(place)
  local map = place.map
  for _, layer in ipairs(map.layers) do
    local left, top = place.x + (layer.offsetx or 0), place.y + (layer.offsety or 0)
    for position, number in ipairs(layer.visible and layer.data or {}) do
      if number > 0 then
        local column, row = (position - 1) % layer.width, math.floor((position - 1) / layer.width)
        local x, y = left + column * map.tilewidth, top + row * map.tileheight
        draw_tile(map.tilesets, number % FLIPS, x, y)
      end
    end
  end
end

---The frame of an Aseprite file's tag at a time.
local function frame_of(texture, tag, time)
  local length = 0
  for number = tag.from, tag.to do
    length = length + texture.frames[number].duration
  end
  local left, number = time * 1000 % length, tag.from
  while left >= texture.frames[number].duration do
    left, number = left - texture.frames[number].duration, number + 1
  end
  return texture.frames[number]
end

---Where an entity's picture is in its texture. In a PNG the frames lie side by side.
local function picture_of(entity, time)
  local texture, count = entity.sprite.texture, entity.sprite.frames
  if not count then
    local frame = frame_of(texture, texture.tags[entity.is_resting and "rest" or "walk"], time)
    return frame.x, frame.y, frame.w, frame.h
  end
  local width = texture.width / count
  return math.floor(time / SECONDS_PER_FRAME) % count * width, 0, width, texture.height
end

local function draw_entities(entities, time)
  table.sort(entities, function(a, b)
    a, b = a.position, b.position
    return a.y < b.y or a.y == b.y and a.x < b.x
  end)
  graphics.setColor(0.08, 0.1, 0.25, 0.25)
  for _, entity in ipairs(entities) do
    local at, radius = entity.position, entity.sprite.shadow
    graphics.ellipse("fill", at.x, at.y - 2, radius, 1 + radius * 0.25)
  end
  graphics.setColor(1, 1, 1)
  for _, entity in ipairs(entities) do
    local at, texture = entity.position, entity.sprite.texture
    local left, top, width, height = picture_of(entity, time)
    quad:setViewport(left, top, width, height, texture.width, texture.height)
    graphics.draw(texture.handle, quad, at.x, at.y, 0, entity.facing or 1, 1, width / 2, height)
  end
end

function view.draw(game)
  local left = math.floor(game.hero.position.x * ZOOM - graphics.getWidth() / 2)
  local top = math.floor(game.hero.position.y * ZOOM - graphics.getHeight() / 2)
  graphics.setColor(1, 1, 1)
  draw_sea(game.data.sea.handle, left / ZOOM, top / ZOOM, game.time)
  graphics.push()
  graphics.translate(-left, -top)
  graphics.scale(ZOOM)
  local entities = { game.hero }
  for _, island in ipairs(game.islands) do
    if island.entities then
      draw_ground(island.place)
      for _, entity in ipairs(island.entities) do
        entities[#entities + 1] = entity
      end
    end
  end
  draw_entities(entities, game.time)
  graphics.pop()
end

return view
