-- A few ways to put pixels on an image. Colours are 0xRRGGBB.

local Picture = {}
Picture.__index = Picture

local INK = 0x1e1b32

function Picture.new(width, height)
  return setmetatable({ pixels = love.image.newImageData(width, height) }, Picture)
end

function Picture:contains(x, y)
  return x >= 0 and y >= 0 and x < self.pixels:getWidth() and y < self.pixels:getHeight()
end

function Picture:is_solid(x, y)
  return self:contains(x, y) and select(4, self.pixels:getPixel(x, y)) == 1
end

function Picture:dot(x, y, colour, alpha)
  if self:contains(x, y) then
    local red, green, blue =
      math.floor(colour / 65536), math.floor(colour / 256) % 256, colour % 256
    self.pixels:setPixel(x, y, red / 255, green / 255, blue / 255, alpha or 1)
  end
end

function Picture:box(left, top, width, height, colour)
  for y = top, top + height - 1 do
    for x = left, left + width - 1 do
      self:dot(x, y, colour)
    end
  end
end

---The colour of `ramp` for a light between 0 and 1.
function Picture.shade(ramp, light)
  return ramp[math.max(1, math.min(#ramp, math.floor(light * #ramp) + 1))]
end

---An ellipsoid, lit from the upper left. `grain` roughens it.
function Picture:ball(centre_x, centre_y, radius_x, radius_y, ramp, grain)
  for y = math.floor(centre_y - radius_y), centre_y + radius_y do
    for x = math.floor(centre_x - radius_x), centre_x + radius_x do
      local u, v = (x + 0.5 - centre_x) / radius_x, (y + 0.5 - centre_y) / radius_y
      local depth = 1 - u * u - v * v
      if depth > 0 then
        local light = 0.3 - 0.22 * u - 0.38 * v + 0.3 * math.sqrt(depth)
        local noise = love.math.noise(x * 0.37, y * 0.45) - 0.5
        self:dot(x, y, Picture.shade(ramp, light + noise * (grain or 0)))
      end
    end
  end
end

---Rows of letters, each a key of `colours`.
function Picture:stamp(left, top, rows, colours)
  for row, letters in ipairs(rows) do
    for column, letter in letters:gmatch("()(%a)") do
      self:dot(left + column - 1, top + row - 1, colours[letter])
    end
  end
end

function Picture:outlined()
  local result = Picture.new(self.pixels:getDimensions())
  result.pixels:mapPixel(function(x, y)
    return self.pixels:getPixel(x, y)
  end)
  for y = 0, self.pixels:getHeight() - 1 do
    for x = 0, self.pixels:getWidth() - 1 do
      local is_beside = self:is_solid(x - 1, y) or self:is_solid(x + 1, y)
      local is_edge = is_beside or self:is_solid(x, y - 1) or self:is_solid(x, y + 1)
      if is_edge and not self:is_solid(x, y) then
        result:dot(x, y, INK, 0.8)
      end
    end
  end
  return result
end

return Picture
