-- The loading bar, the score, and what is wrong with a file that was saved.

local resource = require "resource"

local graphics = love.graphics

local hud = {}

local SMALL, LARGE = graphics.newFont(13), graphics.newFont(20)
local PANEL, TRACK = { 0.07, 0.08, 0.16, 0.94 }, { 1, 1, 1, 0.12 }
local TEXT, FAINT = { 0.95, 0.96, 1 }, { 0.6, 0.65, 0.78 }
local GREEN, GOLD, RED = { 0.45, 0.86, 0.55 }, { 1, 0.8, 0.3 }, { 1, 0.45, 0.45 }
local MARGIN, PADDING = 16, 14

local complaints = {}

-- Only "error" comes with a message, so the others withdraw it.
for _, event in ipairs({ "error", "load", "reload" }) do
  resource.on(event, function(name, message)
    complaints[name] = message
  end)
end

local function box(colour, x, y, width, height)
  graphics.setColor(colour)
  graphics.rectangle("fill", x, y, width, height, math.min(8, height / 2, width / 2))
end

local function bar(colour, x, y, width, height, share)
  box(TRACK, x, y, width, height)
  box(colour, x, y, width * math.min(share, 1), height)
end

local function text(colour, font, words, x, y, width, align)
  graphics.setColor(colour)
  graphics.printf(words, font, x, y, width, align)
end

function hud.draw_loading(done, total)
  local x, y = graphics.getWidth() / 2 - 200, graphics.getHeight() / 2
  graphics.clear(PANEL)
  text(TEXT, LARGE, "Islands", x, y - 44, 400, "center")
  bar(GREEN, x, y, 400, 12, done / total)
  text(FAINT, SMALL, ("%d of %d files"):format(done, total), x, y + 26, 400, "center")
end

local function draw_note(colour, words)
  local width, lines = SMALL:getWrap(words, graphics.getWidth() - 2 * (MARGIN + PADDING))
  local height = #lines * SMALL:getHeight() + PADDING
  local y = graphics.getHeight() - MARGIN - height
  box(PANEL, MARGIN, y, width + 2 * PADDING, height)
  text(colour, SMALL, words, MARGIN + PADDING, y + PADDING / 2, width + 1)
end

function hud.draw(game)
  local total = game.data.gems
  local score = game.gems >= total and "You have them all!"
    or ("%d of %d gems"):format(game.gems, total)
  box(PANEL, MARGIN, MARGIN, 190, 68)
  text(TEXT, LARGE, game.island:title(), MARGIN + PADDING, MARGIN + 10, 190)
  text(GOLD, SMALL, score, MARGIN + PADDING, MARGIN + 40, 190)
  local mistake = select(2, next(complaints)) or game.mistake
  local help = "Arrows walk · Tab opens the inspector · Edit anything in assets/ while you play"
  draw_note(mistake and RED or TEXT, mistake or help)
end

return hud
