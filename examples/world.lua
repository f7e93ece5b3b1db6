-- A walk through a streamed world, headless: `lua examples/world.lua [folder for its files]`.
-- The world is many times its memory budget, yet the game neither loads nor frees anything.

local resource = require "resource"

local SIZE, TILES = 24, 96 -- Chunks along the world's side, and tiles along a chunk's.
local BUDGET = 1024 * 1024
local folder = arg[1] or "build/world"

local function chunk_name(x, y)
  return ("chunks/%d_%d.chunk"):format(x, y)
end

local function generate()
  for x = 1, SIZE do
    for y = 1, SIZE do
      local heights = {}
      for tile = 1, TILES * TILES do
        heights[tile] = (tile * x + y * 977) % 4093
      end
      resource.save(folder .. "/" .. chunk_name(x, y), { heights = heights })
    end
  end
end

generate()
resource.mount(folder)
resource.configure({ memory_budget = BUDGET, sample_period = 0.5 })
resource.register("chunk", { mode = "async", placeholder = { is_fog = true, heights = {} } })

local counts = { load = 0, unload = 0 }
for event in pairs(counts) do
  resource.on(event, function()
    counts[event] = counts[event] + 1
  end)
end

---The whole of the game: looks at the chunks around the player, and counts those still in fog.
local function draw(player_x, player_y)
  local in_fog = 0
  for x = math.max(player_x - 1, 1), math.min(player_x + 1, SIZE) do
    for y = math.max(player_y - 1, 1), math.min(player_y + 1, SIZE) do
      in_fog = in_fog + (resource.proxy(chunk_name(x, y)).is_fog and 1 or 0)
    end
  end
  return in_fog
end

print(("%d chunks, with a budget of %d kB"):format(SIZE * SIZE, BUDGET / 1024))
print("  time  player   loads  evictions  resident")
local seconds, most = 0, 0
for y = 2, SIZE, 3 do
  for step = 1, SIZE do
    local x = y % 2 == 0 and step or SIZE + 1 - step
    -- With no screen to wait for, frames would outrun the disk: time stands still in fog.
    while draw(x, y) > 0 do
      resource.update(0)
    end
    for _ = 1, 60 do
      draw(x, y)
      resource.update(1 / 60)
    end
    local bytes = resource.stats().bytes
    seconds, most = seconds + 1, math.max(most, bytes)
    if step % 12 == 0 then
      local line = "%4d s  %2d, %2d  %6d  %9d  %5.0f kB"
      print(line:format(seconds, x, y, counts.load, counts.unload, bytes / 1024))
    end
  end
end
print(("at most %.0f kB were resident"):format(most / 1024))
resource.close()
