-- A small game on `resource`. It never frees anything or counts references.
-- While it runs, edit any file in assets/: open islands.world in Tiled, or press Tab.

-- The library lies beside a packaged game. In a checkout, `make LUA_VERSION=5.1` builds it.
local library = love.system.getOS() == "Windows" and "/?.dll" or "/?.so"
package.cpath = table.concat({
  love.filesystem.getSourceBaseDirectory() .. library,
  love.filesystem.getSource() .. "/../../build/release/5.1" .. library,
  package.cpath,
}, ";")

local resource = require "resource"
require("resource.love").setup(resource, { root = "assets", filter = "nearest" })
require("resource.love").inspect({ key = "tab" })
resource.install()

local game = require "game"
local hud = require "hud"
local view = require "view"

-- Room for three islands of the four.
local BUDGET = 220 * 1024

local loading

function love.load()
  resource.configure({ memory_budget = BUDGET, sample_period = 0.5, live_edits = true })
  resource.watch()
  local first = { "game.json:hero", "game.json:sea", "islands.world:maps.1" }
  loading = resource.request(first, {
    on_done = function()
      loading = nil
      game.start()
    end,
  })
end

local function axis(less, other_less, more, other_more)
  local is_down = love.keyboard.isDown
  return (is_down(more, other_more) and 1 or 0) - (is_down(less, other_less) and 1 or 0)
end

function love.update(dt)
  resource.update(dt)
  if not loading then
    local x, y = axis("left", "a", "right", "d"), axis("up", "w", "down", "s")
    game.update(math.min(dt, 0.05), x, y, view.reach())
  end
end

function love.draw()
  if loading then
    hud.draw_loading(loading:progress())
  else
    view.draw(game)
    hud.draw(game)
  end
end

function love.keypressed(key)
  if key == "escape" then
    love.event.quit()
  end
end
