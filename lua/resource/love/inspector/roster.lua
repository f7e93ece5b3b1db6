-- Numbers a manager's entities as they are made. It holds them weakly.

local iteration = require "resource.iteration"
local prefab = require "resource.prefab"
local proxies = require "resource.proxies"

---@class resource.Roster
---@field numbers table<table, integer>
---@field by_number table<integer, table>
---@field last_number integer
local Roster = {}
Roster.__index = Roster

---@param manager resource.Manager
---@return resource.Roster
function Roster.new(manager)
  local self = setmetatable({ last_number = 0 }, Roster)
  self.numbers = setmetatable({}, { __mode = "k" })
  self.by_number = setmetatable({}, { __mode = "v" })
  prefab.observe(manager, function(entity, made)
    self:number_of(entity)
    if made then
      self:add_children(entity, made, {})
    end
  end)
  return self
end

---@param entity table
---@return integer
function Roster:number_of(entity)
  if not self.numbers[entity] then
    self.last_number = self.last_number + 1
    self.numbers[entity], self.by_number[self.last_number] = self.last_number, entity
  end
  return self.numbers[entity]
end

---@param level table
---@param made table<table, true>
---@param seen table<table, true>
function Roster:add_children(level, made, seen)
  seen[level] = true
  for _, key in ipairs(iteration.keys(level)) do
    local value = rawget(level, key)
    if proxies.is_plain(value) and not seen[value] and not self.numbers[value] then
      if made[value] then
        self:number_of(value)
      end
      self:add_children(value, made, seen)
    end
  end
end

return Roster
