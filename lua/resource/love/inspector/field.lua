-- One line of text that is being typed.

local paint = require "resource.love.inspector.paint"
local utf8 = require "utf8"

---@class resource.Field
---@field id string
---@field before string The text to the left of the caret.
---@field after string
---@field is_selected boolean Whether typing replaces it all.
---@field accept fun(text: string): boolean? Returns `false` to keep the field open.
---@field change? fun(text: string)
---@field is_refused? boolean
local Field = {}
Field.__index = Field

local FIRST, LAST = "^" .. utf8.charpattern, utf8.charpattern .. "$"

---@param id string
---@param text string
---@param accept fun(text: string): boolean?
---@param change? fun(text: string)
---@return resource.Field
function Field.new(id, text, accept, change)
  local field = { id = id, before = text, after = "", is_selected = true }
  field.accept, field.change = accept, change
  return setmetatable(field, Field)
end

---@return string
function Field:text()
  return self.before .. self.after
end

---@param text string
function Field:type(text)
  if self.is_selected then
    self.before, self.after = "", ""
  end
  self.before, self.is_selected, self.is_refused = self.before .. text, false, false
  if self.change then
    self.change(self:text())
  end
end

---@param key string
---@param is_shortcut boolean Whether Ctrl or Cmd is down.
function Field:press(key, is_shortcut)
  local last, first = self.before:match(LAST) or "", self.after:match(FIRST) or ""
  local head, tail = self.before:sub(1, -#last - 1), self.after:sub(#first + 1)
  if key == "backspace" then
    self.before = head
    self:type("")
  elseif key == "delete" then
    self.after = tail
    self:type("")
  elseif key == "home" or key == "left" and self.is_selected then
    self.before, self.after, self.is_selected = "", self:text(), false
  elseif key == "end" or key == "right" and self.is_selected then
    self.before, self.after, self.is_selected = self:text(), "", false
  elseif key == "left" then
    self.before, self.after = head, last .. self.after
  elseif key == "right" then
    self.before, self.after = self.before .. first, tail
  elseif is_shortcut and key == "a" then
    self.is_selected = true
  elseif is_shortcut and key == "c" and love.system then
    love.system.setClipboardText(self:text())
  elseif is_shortcut and key == "v" and love.system then
    self:type(love.system.getClipboardText())
  end
end

---@param box resource.Box
function Field:draw(box)
  paint.fill(self.is_refused and paint.RED or paint.BLUE, box, 4)
  paint.fill({ 0.05, 0.06, 0.09 }, paint.inset(box, 1, 1, 1), 3)
  local inner, before = paint.inset(box, 6, 6, 3), self.before:sub(-200)
  while before ~= "" and paint.width_of(before) > inner.width do
    before = before:sub(#(before:match(FIRST) or " ") + 1)
  end
  if self.is_selected then
    local width = math.min(paint.width_of(before .. self.after), inner.width)
    paint.fill({ 0.25, 0.42, 0.75 }, paint.box(inner.x, inner.y, width, inner.height))
  end
  paint.text(paint.TEXT, before, paint.cut(inner, "left", paint.width_of(before)))
  paint.fill(paint.TEXT, paint.box(inner.x, inner.y, 1, inner.height))
  paint.text(paint.TEXT, self.after, inner)
end

return Field
