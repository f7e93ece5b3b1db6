-- An island's tile set, 16 tiles wide. In the first two rows, land and path, a tile's column says
-- which of its corners are covered: 1 and 2 at the top, 4 and 8 at the bottom. The third row holds
-- ground details and, last, the bridge.

local Picture = require "picture"

local SIZE, CLIFF = 16, 5
local FOAM, SHALLOWS = 0xeafcff, 0x7fe0e0
local WOOD = { 0x4a3036, 0x8f5d45, 0xb9824f, 0xd6a566 }

local function ease(position)
  local t = math.max(0, math.min(1, (position + 0.5) / SIZE))
  return t * t * (3 - 2 * t)
end

---Above 0 inside the shape. The wobble repeats with each tile, so that neighbours meet.
local function cover(corners, x, y)
  local function corner(flag)
    return math.floor(corners / flag) % 2
  end
  local u, v, turn = ease(x), ease(y), 2 * math.pi / SIZE
  local top = corner(1) * (1 - u) + corner(2) * u
  local bottom = corner(4) * (1 - u) + corner(8) * u
  local wobble = math.sin(x * turn + 1) + math.sin(y * turn) + 0.7 * math.sin((x + y) * 2 * turn)
  return top * (1 - v) + bottom * v - 0.5 + wobble * 0.035
end

local function land(palette, corners, x, y)
  if cover(corners, x, y) > 0 then
    if cover(corners, x, y + 1) <= 0 then
      return palette.ground[1]
    end
    local nearest = math.min(cover(corners, x, y - 1), cover(corners, x - 1, y))
    return palette.ground[math.min(nearest, cover(corners, x + 1, y)) <= 0 and 4 or 2]
  end
  local foot = -1
  for drop = 1, CLIFF do
    foot = math.max(foot, cover(corners, x, y - drop))
    if foot > 0 then
      local is_crack = (x * 5 + math.floor(drop / 3) * 3) % 8 < 2
      return palette.cliff[(drop == 1 or drop == CLIFF) and 1 or is_crack and 2 or 3]
    end
  end
  foot = math.max(foot, cover(corners, x, y))
  if foot > -0.11 then
    return FOAM, 0.9
  elseif foot > -0.34 then
    return SHALLOWS, 0.4
  end
end

local function path(palette, corners, x, y)
  if cover(corners, x, y) > 0.05 then
    local is_pebble = (x * 7 + y * y * 3) % 37 == 0
    return palette.path[cover(corners, x, y - 1) <= 0.05 and 1 or is_pebble and 3 or 2]
  end
end

local function draw_details(picture, palette, column)
  local random, left, top = love.math.newRandomGenerator(column + 7), column * SIZE, 2 * SIZE
  local colours =
    { d = palette.ground[1], m = palette.ground[3], l = palette.ground[4], y = 0xffc94a }
  local function scatter(count, rows)
    for _ = 1, count do
      picture:stamp(left + random:random(1, 9), top + random:random(1, 9), rows, colours)
    end
  end
  scatter(2, { ".mmmm", "mmmmmm", "..mmm" })
  if column >= 11 then
    colours.f = palette.flowers[column % 3 + 1]
    scatter(column % 2 + 1, { ".f", "fyf", ".f", ".d" })
  elseif column >= 6 then
    scatter(column % 2 + 1, { "..l", "l.d.l", "d.d.d" })
  elseif column >= 3 then
    scatter(2, { "l" })
  end
end

local function draw_bridge(picture, left, top)
  for x = 0, SIZE - 1 do
    picture:box(left + x, top + 2, 1, 11, WOOD[x % 4 == 3 and 2 or x % 8 < 4 and 3 or 4])
    picture:dot(left + x, top + 15, 0x12305a, 0.4)
  end
  picture:box(left, top + 13, SIZE, 2, WOOD[1])
  picture:box(left, top + 1, SIZE, 1, WOOD[1])
  for _, y in ipairs({ 0, 11 }) do
    picture:box(left + 6, top + y, 3, 4, WOOD[1])
    picture:box(left + 6, top + y, 3, 1, WOOD[4])
  end
end

return function(palette)
  local picture = Picture.new(16 * SIZE, 3 * SIZE)
  for row, colour_at in ipairs({ land, path }) do
    for x = 0, 16 * SIZE - 1 do
      for y = 0, SIZE - 1 do
        local colour, alpha = colour_at(palette, math.floor(x / SIZE), x % SIZE, y)
        if colour then
          picture:dot(x, (row - 1) * SIZE + y, colour, alpha)
        end
      end
    end
  end
  for column = 0, 14 do
    draw_details(picture, palette, column)
  end
  draw_bridge(picture, 15 * SIZE, 2 * SIZE)
  return picture
end
