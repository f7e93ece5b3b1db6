-- Widgets. Each frame draws them and notes where they are, and input goes to those of the last.

local Field = require "resource.love.inspector.field"
local paint = require "resource.love.inspector.paint"

local graphics = love.graphics

---@class resource.Reactions
---@field click? fun()
---@field drag? fun(right: number, down: number) Gets the distance from where the drag began.
---@field wheel? fun(steps: number)

---Draws one row of a list into its box.
---@alias resource.Row fun(box: resource.Box)

---@class resource.Ui
---@field regions { box: resource.Box, reactions: resource.Reactions }[] The topmost last.
---@field clip? resource.Box
---@field x number Of the pointer.
---@field y number
---@field press? { x: number, y: number, reactions: resource.Reactions, is_drag: boolean? }
---@field field? resource.Field It has the keyboard.
---@field is_field_drawn? boolean
---@field is_fine? boolean Whether Shift is down.
---@field scrolls table<string, number> By list.
local Ui = {}
Ui.__index = Ui

local DRAG_THRESHOLD, ROWS_PER_STEP = 4, 3

---@return resource.Ui
function Ui.new()
  return setmetatable({ regions = {}, x = -1, y = -1, scrolls = {} }, Ui)
end

---@param box resource.Box
---@return boolean
function Ui:is_over(box)
  local right, down = self.x - box.x, self.y - box.y
  return right >= 0 and right < box.width and down >= 0 and down < box.height
end

---@param box resource.Box
---@param reactions resource.Reactions
---@return boolean is_hovered
function Ui:region(box, reactions)
  local clip = self.clip or box
  local top = math.max(box.y, clip.y)
  local bottom = math.min(box.y + box.height, clip.y + clip.height)
  box = paint.box(box.x, top, box.width, bottom - top)
  self.regions[#self.regions + 1] = { box = box, reactions = reactions }
  return self:is_over(box) and not (self.press and self.press.is_drag)
end

---Draws a frame.
---@param draw fun()
function Ui:frame(draw)
  local field = self.field
  self.regions, self.clip, self.is_field_drawn = {}, nil, false
  draw()
  -- A field that has gone must not keep the keyboard from the game.
  if self.field == field and not self.is_field_drawn then
    self.field = nil
  end
end

-- Input -------------------------------------------------------------------------------------------

---@param kind? "click"|"wheel" Any region will do when absent.
---@return resource.Reactions?
function Ui:under_pointer(kind)
  for position = #self.regions, 1, -1 do
    local region = self.regions[position]
    if self:is_over(region.box) and (not kind or region.reactions[kind]) then
      return region.reactions
    end
  end
  return nil
end

---@param x number
---@param y number
function Ui:move(x, y)
  local press = self.press
  self.x, self.y = x, y
  if press and press.reactions.drag then
    press.is_drag = press.is_drag or math.abs(x - press.x) + math.abs(y - press.y) >= DRAG_THRESHOLD
    if press.is_drag then
      press.reactions.drag(x - press.x, y - press.y)
    end
  end
end

function Ui:push()
  local field, reactions = self.field, self:under_pointer()
  self.field = nil
  if field then
    field.accept(field:text())
  end
  self.press = reactions and { x = self.x, y = self.y, reactions = reactions }
end

function Ui:release()
  local press = self.press
  self.press = nil
  if press and press.reactions.click and not press.is_drag then
    press.reactions.click()
  end
end

---@param key string
---@param is_shortcut boolean
function Ui:key(key, is_shortcut)
  local field = self.field --[[@as resource.Field]]
  if key == "escape" then
    self.field = nil
    if field.change then
      field.change("")
    end
  elseif key == "return" or key == "kpenter" or key == "tab" then
    field.is_refused = field.accept(field:text()) == false
    self.field = field.is_refused and field or nil
  else
    field:press(key, is_shortcut)
  end
end

-- Widgets -----------------------------------------------------------------------------------------

---@param id string
---@param text string
---@param accept fun(text: string): boolean?
---@param change? fun(text: string)
function Ui:focus(id, text, accept, change)
  self.field = Field.new(id, text, accept, change)
end

---Draws the field, if it is the one that is being typed in.
---@param id string
---@param box resource.Box
---@return boolean is_drawn
function Ui:draw_field(id, box)
  if not (self.field and self.field.id == id) then
    return false
  end
  self.is_field_drawn = true
  self.field:draw(box)
  return true
end

---Makes a box clickable, and shades it as such.
---@param box resource.Box
---@param click fun()
---@param is_selected? boolean
function Ui:choice(box, click, is_selected)
  if self:region(box, { click = click }) or is_selected then
    paint.fill(is_selected and paint.SELECTED or paint.HOVER, box, 4)
  end
end

---Takes a button off the right of `box`.
---@param box resource.Box
---@param text string
---@param click fun()
---@param colour? number[]
function Ui:button(box, text, click, colour)
  local own = paint.inset(paint.cut(box, "right", paint.width_of(text) + 28), 6, 0)
  paint.fill(colour and { colour[1], colour[2], colour[3], 0.22 } or paint.TRACK, own, 4)
  self:choice(own, click)
  paint.text(colour or paint.TEXT, text, own, 0.5)
end

---Rows that scroll. Only those in sight are drawn.
---@param id string
---@param box resource.Box
---@param count integer
---@param draw fun(position: integer, box: resource.Box)
function Ui:list(id, box, count, draw)
  local total = count * paint.ROW
  local limit = math.max(total - box.height, 0)
  local scroll = math.floor(math.max(0, math.min(self.scrolls[id] or 0, limit)))
  self.scrolls[id] = scroll
  self:region(box, {
    wheel = function(steps)
      self.scrolls[id] = self.scrolls[id] - steps * ROWS_PER_STEP * paint.ROW
    end,
  })
  self.clip = box
  graphics.setScissor(box.x, box.y, box.width, box.height)
  local last = math.min(count, math.ceil((scroll + box.height) / paint.ROW))
  for position = math.floor(scroll / paint.ROW) + 1, last do
    local y = box.y + (position - 1) * paint.ROW - scroll
    draw(position, paint.box(box.x + paint.PADDING, y, box.width - 2 * paint.PADDING, paint.ROW))
  end
  graphics.setScissor()
  self.clip = nil
  if limit > 0 then
    local height = math.max(box.height ^ 2 / total, 24)
    local travel = math.max(box.height - height, 1)
    local thumb = paint.box(box.x + box.width - 10, box.y + travel * scroll / limit, 10, height)
    local is_hovered = self:region(thumb, {
      drag = function(_, down)
        self.scrolls[id] = scroll + down * limit / travel
      end,
    })
    paint.fill(is_hovered and paint.FAINT or paint.TRACK, paint.inset(thumb, 3, 3), 2)
  end
end

---@param id string
---@param box resource.Box
---@param rows resource.Row[]
function Ui:rows(id, box, rows)
  self:list(id, box, #rows, function(position, own)
    rows[position](own)
  end)
end

---Adds the rows of a paragraph.
---@param rows resource.Row[]
---@param colour number[]
---@param text string
---@param box resource.Box That of the list.
function Ui.paragraph(rows, colour, text, box)
  for _, line in ipairs(paint.wrap(text, box.width - 2 * paint.PADDING)) do
    rows[#rows + 1] = function(own)
      paint.text(colour, (line:gsub(" $", "")), own)
    end
  end
end

return Ui
