-- The inspector's colours, shapes and text.

local utf8 = require "utf8"

local graphics = love.graphics

local paint = {
  PANEL = { 0.086, 0.094, 0.129, 0.97 },
  SUNKEN = { 0, 0, 0, 0.3 },
  HOVER = { 1, 1, 1, 0.07 },
  TRACK = { 1, 1, 1, 0.11 },
  SELECTED = { 0.4, 0.62, 1, 0.24 },
  TEXT = { 0.92, 0.93, 0.97 },
  FAINT = { 0.58, 0.62, 0.72 },
  BLUE = { 0.5, 0.72, 1 },
  GREEN = { 0.47, 0.85, 0.58 },
  GOLD = { 1, 0.8, 0.35 },
  RED = { 1, 0.5, 0.5 },
  ROW = 22,
  PADDING = 12,
}

---@class resource.Box
---@field x number
---@field y number
---@field width number
---@field height number

-- More than fits in any row.
local MAX_BYTES = 400

local font

---@return any Font
function paint.font()
  font = font or graphics.newFont(12)
  return font
end

---LÖVE raises for text that is not UTF-8.
---@param text string
---@return string
local function printable(text)
  text = text:sub(1, MAX_BYTES):gsub("%c", " ")
  local is_valid, position = utf8.len(text)
  while not is_valid do
    text = text:sub(1, position - 1) .. "?" .. text:sub(position + 1)
    is_valid, position = utf8.len(text)
  end
  return text
end

---@param text string
---@return number
function paint.width_of(text)
  return paint.font():getWidth(printable(text))
end

---Cuts the middle out, as both ends of a path tell more.
---@param text string
---@param width number
---@return string
local function fit(text, width)
  local shown, kept = text, math.min(assert(utf8.len(text)), 120)
  while kept > 0 and paint.font():getWidth(shown) > width do
    kept = kept - 1
    local head, tail = math.floor(kept / 3), kept - math.floor(kept / 3)
    shown = text:sub(1, utf8.offset(text, head + 1) - 1)
      .. "…"
      .. (tail > 0 and text:sub(utf8.offset(text, -tail)) or "")
  end
  return shown
end

---@param x number
---@param y number
---@param width number
---@param height number
---@return resource.Box
function paint.box(x, y, width, height)
  return { x = x, y = y, width = math.max(width, 0), height = math.max(height, 0) }
end

---@param box resource.Box
---@param left number
---@param right number
---@param vertical? number
---@return resource.Box
function paint.inset(box, left, right, vertical)
  vertical = vertical or 0
  local width, height = box.width - left - right, box.height - 2 * vertical
  return paint.box(box.x + left, box.y + vertical, width, height)
end

---Takes a strip off one side of `box`, and returns it.
---@param box resource.Box
---@param side "top"|"bottom"|"left"|"right"
---@param size number
---@return resource.Box
function paint.cut(box, side, size)
  local is_vertical = side == "top" or side == "bottom"
  local start, extent = is_vertical and "y" or "x", is_vertical and "height" or "width"
  local strip = paint.inset(box, 0, 0)
  strip[extent] = math.min(math.floor(size), box[extent])
  box[extent] = box[extent] - strip[extent]
  if side == "top" or side == "left" then
    box[start] = box[start] + strip[extent]
  else
    strip[start] = box[start] + box[extent]
  end
  return strip
end

---@param colour number[]
---@param box resource.Box
---@param radius? number
function paint.fill(colour, box, radius)
  graphics.setColor(colour)
  radius = math.min(radius or 0, box.width / 2, box.height / 2)
  graphics.rectangle("fill", box.x, box.y, box.width, box.height, radius)
end

---One line, shortened to fit.
---@param colour number[]
---@param text string
---@param box resource.Box
---@param align? number From 0, for the left, to 1.
function paint.text(colour, text, box, align)
  local shown = fit(printable(text), box.width)
  local x = box.x + (box.width - paint.font():getWidth(shown)) * (align or 0)
  local y = box.y + (box.height - paint.font():getHeight()) / 2
  graphics.setColor(colour)
  graphics.print(shown, paint.font(), math.floor(x), math.floor(y))
end

---Writes `text` at one end of `box`, and takes that room off it.
---@param colour number[]
---@param text string
---@param box resource.Box
---@param side "left"|"right"
function paint.label(colour, text, box, side)
  local strip = paint.cut(box, side, paint.width_of(text) + 8)
  paint.text(colour, text, strip, side == "left" and 0 or 1)
end

---@param text string
---@param width number
---@return string[]
function paint.wrap(text, width)
  return (select(2, paint.font():getWrap(printable(text), width)))
end

---@param colour number[]
---@param box resource.Box
function paint.dot(colour, box)
  graphics.setColor(colour)
  graphics.circle("fill", box.x + 4, box.y + box.height / 2, 3.5, 16)
end

---@param is_open boolean
---@param box resource.Box
function paint.arrow(is_open, box)
  local x, y = box.x + 4, box.y + box.height / 2
  graphics.setColor(paint.FAINT)
  if is_open then
    graphics.polygon("fill", x - 4, y - 2, x + 4, y - 2, x, y + 3)
  else
    graphics.polygon("fill", x - 2, y - 4, x + 3, y, x - 2, y + 4)
  end
end

---@param bytes number
---@return string
function paint.size(bytes)
  return bytes < 1024 and ("%d B"):format(bytes)
    or bytes < 1024 ^ 2 and ("%.0f kB"):format(bytes / 1024)
    or ("%.1f MB"):format(bytes / 1024 ^ 2)
end

---@param count integer
---@param noun string
---@param plural? string
---@return string
function paint.count(count, noun, plural)
  return ("%d %s"):format(count, count == 1 and noun or plural or noun .. "s")
end

return paint
