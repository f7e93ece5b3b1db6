-- Restarts, and at last quits, with loads in flight and no cleanup.

local resource = require "resource"
local support = require "support"

local ROUNDS, FILES = 4, 200

local round = tonumber((love.filesystem.read("round"))) or 1
love.filesystem.write("round", tostring(round + 1))

if round == 1 then
  support.write_image("large.png", 512, 1, 0, 0)
  local bytes = love.filesystem.read("large.png")
  for number = 1, FILES do
    love.filesystem.write(number .. ".png", bytes)
  end
end

for number = 1, FILES do
  resource.request(number .. ".png")
end
support.pump(resource, function()
  return resource.stats().loaded > 0
end)
assert(resource.stats().loading > 0)
print(("ok: round %d ends with loads in flight"):format(round))
support.is_restarting = round < ROUNDS
