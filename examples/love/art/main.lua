-- Draws every picture and sound in ../assets. Run it with `love examples/love/art`.

local aseprite = require "aseprite"
local palettes = require "palettes"
local sprites = require "sprites"
local tiles = require "tiles"

local function write(name, bytes)
  local file = assert(io.open(love.filesystem.getSource() .. "/../assets/" .. name, "wb"))
  assert(file:write(bytes))
  assert(file:close())
end

local function write_picture(name, picture)
  write(name, picture.pixels:encode("png"):getString())
end

---A WAV file of fading notes, each given in hertz.
local function jingle(notes, seconds_each)
  local rate, samples = 11025, {}
  local length = math.floor(rate * seconds_each)
  for _, hertz in ipairs(notes) do
    for tick = 0, length - 1 do
      local wave = math.sin(tick / rate * hertz * 2 * math.pi) * (1 - tick / length)
      samples[#samples + 1] = string.char(128 + math.floor(wave * 60))
    end
  end
  local pack = love.data.pack
  local format = pack("string", "<I2I2I4I4I2I2", 1, 1, rate, rate, 1, 8)
  local body = pack("string", "<c8s4c4s4", "WAVEfmt ", format, "data", table.concat(samples))
  return pack("string", "<c4s4", "RIFF", body)
end

function love.load()
  for island, palette in pairs(palettes) do
    write_picture(island .. "/tiles.png", tiles(palette))
    write_picture(island .. "/tree.png", sprites[palette.tree](palette))
    write_picture(island .. "/rock.png", sprites.rock(palette))
    write_picture(island .. "/slime.png", sprites.slime(palette))
  end
  write("hero.aseprite", aseprite(sprites.hero().pixels, 4, { { "rest", 1, 1 }, { "walk", 1, 4 } }))
  write_picture("gem.png", sprites.gem())
  write_picture("hut.png", sprites.hut())
  write("gem.wav", jingle({ 880, 1175, 1760 }, 0.06))
  write("ouch.wav", jingle({ 220, 147 }, 0.09))
  love.event.quit()
end
