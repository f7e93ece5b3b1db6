-- A prefab of 20 components with 4 to 12 fields each. Every second one also has a small table.

local rows = require "bench.inputs.rows"

local random, prefab = rows.random(7), {}

for number = 1, 20 do
  local component = {}
  for field = 1, 3 + random(9) do
    local choices = { random(1000), random(1000) / 8, "value_" .. random(1000), random(2) == 1 }
    component["field_" .. field] = choices[random(#choices)]
  end
  if number % 2 == 0 then
    component.offset = { x = random(100), y = random(100), z = random(100) }
  end
  prefab["component_" .. number] = component
end

return prefab
