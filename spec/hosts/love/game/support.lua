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

---A function that says whether `object` is still in memory, without keeping it there.
function support.watch_life(object)
  local weak = setmetatable({ object }, { __mode = "v" })
  return function()
    return weak[1] ~= nil
  end
end

---The lines that `action` writes to stderr.
function support.stderr_of(action)
  local stderr, parts = io.stderr, {}
  -- luacheck: push ignore 122
  io.stderr = {
    write = function(_, ...)
      parts[#parts + 1] = table.concat({ ... })
    end,
  }
  local is_ok, message = pcall(action)
  io.stderr = stderr
  -- luacheck: pop
  assert(is_ok, message)
  return table.concat(parts)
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
  local canvas = love.graphics.newCanvas(x + 1, y + 1)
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

---The bytes of an image of one colour.
function support.image(format, size, red, green, blue)
  local pixels = love.image.newImageData(size, size)
  pixels:mapPixel(function()
    return red, green, blue, 1
  end)
  return pixels:encode(format):getString()
end

---Writes such an image into the save directory.
function support.write_image(name, ...)
  assert(love.filesystem.write(name, support.image(name:match("%w+$"), ...)))
end

---The bytes of a BMP of one pixel.
function support.bmp(red, green, blue)
  local info = love.data.pack("string", "<I4i4i4I2I2", 40, 1, 1, 1, 24) .. ("\0"):rep(24)
  local start = love.data.pack("string", "<c2I4I4I4", "BM", 58, 0, 54)
  return start .. info .. string.char(blue * 255, green * 255, red * 255, 0)
end

---The bytes of silence, as 8-bit mono at 8 kHz.
function support.sound(seconds)
  local samples = ("\128"):rep(8000 * seconds)
  local format = love.data.pack("string", "<I2I2I4I4I2I2", 1, 1, 8000, 8000, 1, 8)
  local body = love.data.pack("string", "<c8s4c4s4", "WAVEfmt ", format, "data", samples)
  return love.data.pack("string", "<c4s4", "RIFF", body)
end

function support.write_sound(name, seconds)
  assert(love.filesystem.write(name, support.sound(seconds)))
end

return support
