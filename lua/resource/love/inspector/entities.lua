-- The page of entities, grouped by prefab. It holds them weakly, as the game may drop any.

local Draft = require "resource.love.inspector.draft"
local Ui = require "resource.love.inspector.ui"
local core = require "resource.native"
local entities = require "resource.entities"
local paint = require "resource.love.inspector.paint"
local prefab = require "resource.prefab"
local proxies = require "resource.proxies"
local storing = require "resource.patch.storing"
local values = require "resource.love.inspector.values"

---@class resource.EntitiesPage: resource.Page
---@field roster resource.Roster
---@field listed { group: string, count: integer?, number: integer? }[]
---@field total integer
---@field is_open table<string, boolean> By group.
---@field selected? integer
---@field trees table<integer, resource.ValueTree>
local Entities = { title = "Entities", hint = "Filter by prefab or name" }
Entities.__index = Entities

local NO_PREFAB = "(no prefab)"

---@param panel resource.Panel
---@return resource.EntitiesPage
function Entities.new(panel)
  local page = { panel = panel, roster = panel.roster, filter = "", is_open = {}, trees = {} }
  return setmetatable(page, Entities)
end

---@param entity table
---@return string
local function group_of(entity)
  return entities[entity] == true and NO_PREFAB or entities[entity] --[[@as string]]
end

---What tells an entity from the others of its prefab: its name and its position.
---@param entity table
---@return string name, string position
local function describe(entity)
  local name, place = rawget(entity, "name"), rawget(entity, "position")
  place = proxies.is_plain(place) and place or entity
  local x, y = rawget(place, "x"), rawget(place, "y")
  local has_position = type(x) == "number" and type(y) == "number"
  return type(name) == "string" and name or "", has_position and ("%.5g, %.5g"):format(x, y) or ""
end

function Entities:refresh()
  local groups, listed, filter = {}, {}, self.filter:lower()
  self.listed, self.total = listed, 0
  for _, entity in ipairs(core.list_keys(self.roster.numbers)) do
    local group = group_of(entity)
    if (group .. " " .. describe(entity)):lower():find(filter, 1, true) then
      groups[group], self.total = groups[group] or {}, self.total + 1
      table.insert(groups[group], self.roster:number_of(entity))
    end
  end
  local names = core.list_keys(groups)
  table.sort(names)
  for _, group in ipairs(names) do
    listed[#listed + 1] = { group = group, count = #groups[group], number = groups[group][1] }
    table.sort(groups[group])
    for _, number in ipairs(self.is_open[group] and #groups[group] > 1 and groups[group] or {}) do
      listed[#listed + 1] = { group = group, number = number }
    end
  end
  local draft = self:draft()
  if draft and draft.path then
    local is_read, stored =
      pcall(prefab.flatten, self.panel.manager, self.panel.api.proxy(draft.path))
    draft.stored = is_read and stored or nil
  end
end

---Sets a value. Each shared table on the way is replaced by a copy, so no other entity changes.
---@param api resource
---@param level table
---@param keys any[]
---@param value any
local function put(api, level, keys, value)
  for position = 1, #keys - 1 do
    local inner = rawget(level, keys[position])
    if storing.is_shared(inner) then
      inner = api.patch(inner, {})
      rawset(level, keys[position], inner)
    elseif type(inner) ~= "table" then
      return
    end
    level = inner
  end
  rawset(level, keys[#keys], value)
end

---@param entity? table
function Entities:select(entity)
  local number, api = entity and self.roster:number_of(entity), self.panel.api
  self.selected = number
  if entity and number and not self.trees[number] then
    local draft = Draft.new(api, api.prefab_of(entity), function(keys, value)
      put(api, self.roster.by_number[number] or {}, keys, value)
    end)
    self.trees[number] = { panel = self.panel, draft = draft, shown = {}, open_depth = 2 }
  end
end

---@return resource.Draft?
function Entities:draft()
  return self.trees[self.selected] and self.trees[self.selected].draft
end

---@param box resource.Box
function Entities:draw_list(box)
  local ui = self.panel.ui
  local line = paint.inset(paint.cut(box, "top", paint.ROW), paint.PADDING, paint.PADDING)
  paint.label(paint.TEXT, paint.count(self.total, "entity", "entities"), line, "left")
  if self.total == 0 and self.filter == "" then
    paint.text(paint.FAINT, "spawn and instantiate make them", line, 1)
  end
  ui:list(self.title, box, #self.listed, function(position, row)
    local entry = self.listed[position]
    local is_group, number = (entry.count or 1) > 1, entry.number
    ui:choice(paint.inset(row, -4, -4), function()
      if is_group then
        self.is_open[entry.group] = not self.is_open[entry.group]
      else
        self.panel:show(
          self.title,
          number ~= self.selected and self.roster.by_number[number] or nil
        )
      end
    end, not is_group and number == self.selected)
    local margin = paint.cut(row, "left", entry.count and 14 or 28)
    if is_group then
      paint.arrow(self.is_open[entry.group], margin)
      paint.label(paint.FAINT, "× " .. entry.count, row, "right")
      return paint.text(paint.TEXT, entry.group, row)
    end
    local name, place = describe(self.roster.by_number[number] or {})
    local is_changed = self.trees[number] and next(self.trees[number].draft.changes)
    paint.label(paint.FAINT, place, row, "right")
    local text = entry.count and entry.group or "#" .. number
    paint.text(
      is_changed and paint.GOLD or paint.TEXT,
      name ~= "" and text .. "  " .. name or text,
      row
    )
  end)
end

---@param heading resource.Box
---@param box resource.Box
function Entities:draw_details(heading, box)
  local entity, tree, rows = self.roster.by_number[self.selected], self.trees[self.selected], {}
  paint.label(paint.FAINT, "#" .. self.selected, heading, "right")
  paint.text(paint.TEXT, tree.draft.path or NO_PREFAB, heading)
  if entity then
    values.add_rows(rows, tree, entity, {})
  else
    Ui.paragraph(rows, paint.FAINT, "The game has dropped this entity.", box)
  end
  self.panel.ui:rows("details", box, rows)
end

return Entities
