-- A skirmish in one lane, headless: `lua examples/ecs/main.lua [folder or zip] [mod...]`.

local here = arg[0]:match("^(.*[/\\])") or "./"
package.path = here .. "?.lua;" .. package.path

local resource = require "resource"
local systems = require "systems"
local world = require "world"

require "types"
require "components"

local MAX_TURNS = 50

for _, source in ipairs(arg[1] and arg or { here .. "assets" }) do
  resource.mount(source)
end

-- A scene is a prefab too: its children are the units, and theirs are what they carry.
local arena = resource.instantiate "arena.prefab"
for turn = 1, MAX_TURNS do
  systems.move()
  systems.fight(turn)
  systems.bury(turn)
  resource.update(1)
  local winner = systems.winner()
  if winner then
    print(("the %s win in %d turns"):format(winner, turn))
    break
  end
end

for _, entity in ipairs(world.with "sprite") do
  local line = "%s (%s) is at %d, drawn as %s"
  print(line:format(entity.name, resource.prefab_of(entity), entity.position.x, entity.sprite))
end

resource.destroy(arena)
-- What was dropped during the fight is no child of the arena.
for _, entity in ipairs(world.with "sprite") do
  resource.destroy(entity)
end
resource.close()
