-- The rules. They read components as tables, and change them only through `patch`.

local resource = require "resource"
local world = require "world"

local patch = resource.patch

local systems = {}

---@param unit table
---@return table? enemy, number distance
local function nearest_enemy(unit)
  local nearest, least = nil, math.huge
  for _, other in ipairs(world.with "team") do
    local distance = math.abs(other.position.x - unit.position.x)
    if other.team ~= unit.team and other.stats.hp > 0 and distance < least then
      nearest, least = other, distance
    end
  end
  return nearest, least
end

---What the banners of a team add to its blows. A banner goes when its bearer is destroyed.
---@param team string
---@return integer
local function bonus_of(team)
  local bonus = 0
  for _, banner in ipairs(world.with "aura") do
    bonus = bonus + (banner.aura.team == team and banner.aura.bonus or 0)
  end
  return bonus
end

function systems.move()
  for _, unit in ipairs(world.with "team") do
    local enemy, distance = nearest_enemy(unit)
    local step = math.min(unit.stats.speed, distance - unit.weapon.damage.range)
    if enemy and step > 0 then
      local x = unit.position.x
      unit.position = patch(unit.position, { x = x + (enemy.position.x > x and step or -step) })
    end
  end
end

---@param turn integer
function systems.fight(turn)
  for _, unit in ipairs(world.with "team") do
    local enemy, distance = nearest_enemy(unit)
    if enemy and unit.stats.hp > 0 and distance <= unit.weapon.damage.range then
      local blow = unit.stats.attack + unit.weapon.damage.amount + bonus_of(unit.team)
      -- Until now the enemy may have shared its row of the sheet with all of its kind.
      enemy.stats = patch(enemy.stats, { hp = enemy.stats.hp - blow })
      print(("%2d: %s hits %s for %d"):format(turn, unit.name, enemy.name, blow))
    end
  end
end

---@param turn integer
function systems.bury(turn)
  for _, unit in ipairs(world.with "team") do
    if unit.stats.hp <= 0 then
      print(("%2d: %s falls"):format(turn, unit.name))
      for _, prefab in resource.ipairs(unit.loot) do
        resource.instantiate(prefab, { position = { x = unit.position.x } })
      end
      resource.destroy(unit)
    end
  end
end

---@return string? team The only one that is left.
function systems.winner()
  local last = world.with("team")[1]
  return last and not nearest_enemy(last) and last.team or nil
end

return systems
