-- The things that stand on an island. Frames lie side by side.

local Picture = require "picture"

local BARK = { 0x4a3036, 0x70463c, 0x8f5d45 }

local sprites = {}

local function with_trunk()
  local picture = Picture.new(32, 40)
  picture:box(13, 24, 6, 14, BARK[1])
  picture:box(13, 31, 4, 7, BARK[2])
  picture:box(14, 32, 1, 5, BARK[3])
  picture:box(12, 37, 8, 2, BARK[2])
  return picture
end

function sprites.oak(palette)
  local picture = with_trunk()
  local crowns = { { 16, 23, 8 }, { 23, 20, 8 }, { 9, 20, 8 }, { 21, 12, 8 }, { 12, 11, 9 } }
  for layer, crown in ipairs(crowns) do
    local ramp = { unpack(palette.leaves, 1, layer < 2 and 3 or layer < 4 and 4 or 5) }
    picture:ball(crown[1], crown[2], crown[3], crown[3] - 0.5, ramp, 0.35)
  end
  return picture:outlined()
end

function sprites.pine(palette)
  local picture = with_trunk()
  for tier = 3, 1, -1 do
    local top, height, reach = tier * 8 - 7, 11 + tier * 2, 4 + tier * 3
    for y = 0, height do
      local half = math.floor(1 + reach * y / height)
      for x = -half, half - 1 do
        local light = 1.15 - y / height - x / reach * 0.25 + math.sin(x * 1.4) * 0.09
        if y < height or x % 4 < 2 then
          picture:dot(16 + x, top + y, Picture.shade(palette.leaves, light))
        end
      end
    end
  end
  return picture:outlined()
end

function sprites.cactus(palette)
  local picture = Picture.new(32, 40)
  local limbs = { { 12, 28, 5, 2.5 }, { 8, 23, 2.8, 7 }, { 20, 24, 5, 2.5 }, { 24, 19, 2.8, 7 } }
  for _, limb in ipairs(limbs) do
    picture:ball(limb[1], limb[2], limb[3], limb[4], palette.leaves)
  end
  for x, shade in ipairs({ 3, 4, 5, 3, 4, 2, 3, 1 }) do
    local top = 9 + math.floor((x - 4.5) ^ 2 / 4)
    picture:box(11 + x, top, 1, 39 - top, palette.leaves[shade])
  end
  picture:stamp(14, 7, { "f.f", "fyf" }, { f = palette.flowers[1], y = 0xffe066 })
  return picture:outlined()
end

function sprites.rock(palette)
  local picture = Picture.new(16, 16)
  picture:ball(7, 10, 6, 5, palette.stone, 0.3)
  picture:ball(12, 12.5, 3, 2.5, palette.stone, 0.3)
  return picture:outlined()
end

function sprites.slime(palette)
  local picture = Picture.new(64, 16)
  for frame, body in ipairs({ { 6, 5, 0 }, { 7, 4, 0 }, { 5, 6, 1 }, { 6, 5, 2 } }) do
    local x, y = frame * 16 - 8, 15 - body[2] - body[3]
    picture:ball(x, y, body[1], body[2], palette.slime)
    picture:stamp(x - 2, y - 1, { "w..w", "k..k", "k..k" }, { w = 0xffffff, k = 0x1e1b32 })
  end
  return picture:outlined()
end

function sprites.gem()
  local picture = Picture.new(64, 16)
  local rows = { ".wlllm.", "wwlllmd", "lllmmdd", ".lmmdd.", "..lmd..", "...d..." }
  for frame, lift in ipairs({ 0, 1, 2, 1 }) do
    local colours = { w = 0xffffff, l = 0xfff08a, m = 0xffc533, d = 0xe8861e }
    picture:stamp(frame * 16 - 12, 6 - lift, rows, colours)
  end
  return picture:outlined()
end

function sprites.hero()
  local picture = Picture.new(64, 20)
  local colours = {
    r = 0xe8483f,
    R = 0xa82a3f,
    o = 0xff8566,
    s = 0xffd9b0,
    h = 0x70463c,
    k = 0x1e1b32,
    w = 0xfff6e0,
    b = 0x3f6fd0,
    B = 0x2c478f,
    y = 0xffc533,
  }
  local body = {
    "...roorr...",
    "..roorrrr..",
    ".Rrorrrrrr.",
    ".RRrrrrrrrr",
    "RRRRRRRRRRR",
    ".hhssssssh.",
    ".hssskssks.",
    ".hssskssks.",
    "..sssssss..",
    "..wwwwwww..",
    ".Bbbbbwbbb.",
    ".sBbbbbbbs.",
    "..hhhyhhh..",
  }
  local still = { "...BB.BB...", "...hh.hh..." }
  local legs = { still, { "..BB...BB..", "..hh...BB..", ".......hh.." }, still }
  legs[4] = { "...BB.BB...", "...BB..hh..", "...hh......" }
  for frame, stride in ipairs(legs) do
    picture:stamp(frame * 16 - 14, 6 - #stride, body, colours)
    picture:stamp(frame * 16 - 14, 19 - #stride, stride, colours)
  end
  return picture:outlined()
end

function sprites.hut()
  local picture = Picture.new(48, 48)
  local roof = { 0x7a2a3a, 0xb5403f, 0xd95f4a, 0xf08a5f }
  picture:box(6, 27, 36, 20, 0xf2e2c0)
  picture:box(6, 27, 36, 4, 0xb8a08a)
  picture:box(6, 44, 36, 3, 0x8a8496)
  for _, x in ipairs({ 6, 40 }) do
    picture:box(x, 27, 2, 17, BARK[2])
  end
  picture:box(19, 33, 10, 14, BARK[1])
  picture:box(20, 34, 8, 13, BARK[3])
  picture:dot(26, 41, 0xffc533)
  for _, x in ipairs({ 10, 31 }) do
    local window = { "hhhhhhh", "hwyhwyh", "hyyhyyh", "hhhhhhh", "hyyhyyh", "hhhhhhh" }
    picture:stamp(x, 33, window, { h = BARK[2], y = 0xffd55c, w = 0xfff6e0 })
  end
  for y = 0, 19 do
    local inset = 7 - math.floor(y / 4)
    for x = inset, 47 - inset do
      local is_gap = y % 4 == 3 or (x + math.floor(y / 4) * 3) % 6 == 0
      picture:dot(x, 8 + y, roof[y == 19 and 1 or is_gap and 2 or y % 4 == 0 and 4 or 3])
    end
  end
  picture:box(32, 3, 6, 10, 0x8a8496)
  picture:box(31, 2, 8, 2, 0xbfbac8)
  return picture:outlined()
end

return sprites
