local resource = require "resource"
local resource_love = require "resource.love"

local support = { failures = 0 }

---Runs a case with a manager of its own.
function support.case(title, body, options)
  local manager = resource.new({ sample_period = 1, idle_time = 10 })
  local is_ok, message = xpcall(function()
    resource_love.setup(manager, options)
    body(manager)
    manager.close()
  end, debug.traceback)
  print(is_ok and "ok: " .. title or "FAILED: " .. title .. "\n" .. message)
  support.failures = support.failures + (is_ok and 0 or 1)
end

function support.same(expected, actual)
  if expected ~= actual then
    error(("expected %s, got %s"):format(tostring(expected), tostring(actual)), 2)
  end
end

function support.raises(text, action, ...)
  local is_ok, message = pcall(action, ...)
  if is_ok or not tostring(message):find(text, 1, true) then
    error(("expected an error with '%s', got %s"):format(text, tostring(message)), 2)
  end
end

function support.is_released(object)
  return not pcall(object.getFilter or object.isPlaying or object.getWarnings, object)
end

---Runs frames, in which no game time passes, until `is_done` holds.
function support.pump(manager, is_done)
  local limit = love.timer.getTime() + 30
  while not is_done() do
    assert(love.timer.getTime() < limit, "it never happened")
    manager.update(0)
    love.timer.sleep(0.001)
  end
end

function support.settle(manager, name)
  support.pump(manager, function()
    return manager.status(name) ~= "loading"
  end)
end

function support.pass(manager, seconds)
  for _ = 1, seconds do
    manager.update(1)
  end
end

---The colour that drawing gives at a pixel, as "rrggbbaa".
function support.drawn(image, x, y, shader)
  local canvas = love.graphics.newCanvas(image:getDimensions())
  love.graphics.push("all")
  love.graphics.setCanvas(canvas)
  love.graphics.setShader(shader)
  love.graphics.setBlendMode("replace", "premultiplied")
  love.graphics.draw(image)
  love.graphics.pop()
  return (
    ("...."):gsub("()(.)", function(channel)
      local value = select(channel, canvas:newImageData():getPixel(x, y))
      return ("%02x"):format(math.floor(value * 255 + 0.5))
    end)
  )
end

---Writes an image of one colour into the save directory.
function support.write_image(name, size, red, green, blue)
  local pixels = love.image.newImageData(size, size)
  pixels:mapPixel(function()
    return red, green, blue, 1
  end)
  pixels:encode(name:match("%w+$"), name)
end

---Writes silence, as 8-bit mono at 8 kHz.
function support.write_sound(name, seconds)
  local samples = ("\128"):rep(8000 * seconds)
  local format = love.data.pack("string", "<I2I2I4I4I2I2", 1, 1, 8000, 8000, 1, 8)
  local body = love.data.pack("string", "<c8s4c4s4", "WAVEfmt ", format, "data", samples)
  assert(love.filesystem.write(name, love.data.pack("string", "<c4s4", "RIFF", body)))
end

return support
