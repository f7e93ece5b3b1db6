-- The loading bar, the score, and the overlay of what is in memory.

local resource = require "resource"

local graphics = love.graphics

local hud = { shows_memory = true }

local SMALL, LARGE = graphics.newFont(13), graphics.newFont(20)
local PANEL, TRACK = { 0.07, 0.08, 0.16, 0.94 }, { 1, 1, 1, 0.12 }
local TEXT, FAINT = { 0.95, 0.96, 1 }, { 0.6, 0.65, 0.78 }
local GREEN, GOLD, RED = { 0.45, 0.86, 0.55 }, { 1, 0.8, 0.3 }, { 1, 0.45, 0.45 }
local MARGIN, PADDING, LINE, MEMORY_WIDTH = 16, 14, 19, 270

local evicted_at, complaints = {}, {}

resource.on("unload", function(name)
  evicted_at[name] = love.timer.getTime()
end)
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

local function kilobytes(bytes)
  return ("%.0f kB"):format(bytes / 1024)
end

function hud.draw_loading(done, total)
  local x, y = graphics.getWidth() / 2 - 200, graphics.getHeight() / 2
  graphics.clear(PANEL)
  text(TEXT, LARGE, "Islands", x, y - 44, 400, "center")
  bar(GREEN, x, y, 400, 12, done / total)
  text(FAINT, SMALL, ("%d of %d files"):format(done, total), x, y + 26, 400, "center")
end

---A row for each texture that is in memory, or was a moment ago.
local function texture_rows(files)
  local rows = {}
  local function add(name, colour, note)
    rows[#rows + 1] = name:find("%.png$") and { name = name, colour = colour, note = note } or nil
  end
  for name, file in pairs(files) do
    if file.status == "loaded" and file.idle == 0 then
      add(name, GREEN, kilobytes(file.bytes))
    elseif file.status == "loaded" then
      add(name, GOLD, ("idle %.0f s"):format(file.idle))
    elseif file.status ~= "unloaded" then
      add(name, RED, file.status)
    end
  end
  for name, time in pairs(evicted_at) do
    if love.timer.getTime() - time > 4 or files[name] and files[name].status ~= "unloaded" then
      evicted_at[name] = nil
    else
      add(name, FAINT, "evicted")
    end
  end
  table.sort(rows, function(a, b)
    return a.name < b.name
  end)
  return rows
end

local function draw_memory(budget)
  local stats = resource.stats()
  local rows = texture_rows(stats.files)
  local left, width = graphics.getWidth() - MARGIN - MEMORY_WIDTH, MEMORY_WIDTH - 2 * PADDING
  box(PANEL, left, MARGIN, MEMORY_WIDTH, 96 + #rows * LINE)
  local x, y = left + PADDING, MARGIN + PADDING
  text(TEXT, SMALL, "In memory", x, y, width)
  text(FAINT, SMALL, kilobytes(stats.bytes) .. " of " .. kilobytes(budget), x, y, width, "right")
  bar(stats.over_budget and GOLD or GREEN, x, y + 22, width, 8, stats.bytes / budget)
  y = y + 42
  for _, row in ipairs(rows) do
    box(row.colour, x, y + 4, 8, 8)
    text(row.colour == FAINT and FAINT or TEXT, SMALL, row.name, x + 16, y, width)
    text(row.colour, SMALL, row.note, x, y, width, "right")
    y = y + LINE
  end
  local totals = "%d files · %d loads · %d evictions"
  text(FAINT, SMALL, totals:format(stats.loaded, stats.loads, stats.evictions), x, y + 10, width)
end

local function draw_note(colour, words)
  local width, lines = SMALL:getWrap(words, graphics.getWidth() - 2 * (MARGIN + PADDING))
  local height = #lines * SMALL:getHeight() + PADDING
  local y = graphics.getHeight() - MARGIN - height
  box(PANEL, MARGIN, y, width + 2 * PADDING, height)
  text(colour, SMALL, words, MARGIN + PADDING, y + PADDING / 2, width + 1)
end

function hud.draw(game, budget)
  local total = game.world.gems
  local score = game.gems >= total and "You have them all!"
    or ("%d of %d gems"):format(game.gems, total)
  box(PANEL, MARGIN, MARGIN, 190, 68)
  text(TEXT, LARGE, game.island.place.map.name, MARGIN + PADDING, MARGIN + 10, 190)
  text(GOLD, SMALL, score, MARGIN + PADDING, MARGIN + 40, 190)
  if hud.shows_memory then
    draw_memory(budget)
  end
  local mistake = select(2, next(complaints)) or game.mistake
  local help = "Arrows walk · Tab hides the overlay · Edit anything in assets/ while you play"
  draw_note(mistake and RED or TEXT, mistake or help)
end

return hud
