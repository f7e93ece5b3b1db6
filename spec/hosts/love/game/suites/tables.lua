-- LÖVE's own functions must not be able to tell our tables from ones that were written by hand.

local support = require "support"

local function by_hand()
  return {
    color = { 1, 0.5, 0, 1 },
    points = { 0, 0, 8, 0, 8, 8, 0, 8 },
    vertices = { { 0, 0, 0, 0 }, { 8, 0, 1, 0 }, { 8, 8, 1, 1 } },
    text = { { 1, 0, 0, 1 }, "red ", { 0, 1, 0, 1 }, "green" },
    settings = { format = "rgba8", dpiscale = 2 },
  }
end

local function picture(draw)
  local canvas = love.graphics.newCanvas(64, 16)
  love.graphics.push("all")
  canvas:renderTo(draw)
  love.graphics.pop()
  local pixels = canvas:newImageData():getString()
  assert(pixels:find("%Z"), "nothing was drawn")
  return pixels
end

local USES = {
  polygon = function(data)
    return picture(function()
      love.graphics.setColor(data.color)
      love.graphics.polygon("fill", data.points)
    end)
  end,
  line = function(data)
    return picture(function()
      love.graphics.line(data.points)
    end)
  end,
  newMesh = function(data)
    return picture(function()
      love.graphics.draw(love.graphics.newMesh(data.vertices))
    end)
  end,
  print = function(data)
    return picture(function()
      love.graphics.print(data.text)
    end)
  end,
  ["Shader:send"] = function(data)
    local code = "uniform vec4 tint; vec4 effect(vec4 c, Image i, vec2 a, vec2 b) { return tint; }"
    return picture(function()
      love.graphics.setShader(love.graphics.newShader(code))
      love.graphics.getShader():send("tint", data.color)
      love.graphics.rectangle("fill", 0, 0, 4, 4)
    end)
  end,
  newCanvas = function(data)
    return love.graphics.newCanvas(4, 4, data.settings):getPixelWidth()
  end,
  triangulate = function(data)
    return table.concat(love.math.triangulate(data.points)[1], ",")
  end,
  newPolygonShape = function(data)
    return table.concat({ love.physics.newPolygonShape(data.points):getPoints() }, ",")
  end,
  ["Channel:push"] = function(data)
    local channel = love.thread.newChannel()
    channel:push(data)
    return table.concat(channel:pop().vertices[3], ",")
  end,
}

support.case("LÖVE's functions take the tables of get, rows and spawn", function(manager)
  assert(love.filesystem.write("shapes.json", manager.encode({ by_hand(), by_hand() }, "json")))
  local ours =
    { manager.get "shapes.json:1", manager.rows("shapes.json")[2], manager.spawn "shapes.json:1" }
  for name, use in pairs(USES) do
    for _, data in ipairs(ours) do
      assert(use(data) == use(by_hand()), name)
    end
  end
end)
