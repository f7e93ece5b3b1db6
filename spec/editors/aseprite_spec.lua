local sandbox = require "sandbox"

local function le(size, number)
  return size == 0 and "" or string.char(number % 256) .. le(size - 1, math.floor(number / 256))
end

local function zeros(count)
  return ("\0"):rep(count)
end

--- A zlib stream of one block that is not compressed.
local function zlib(bytes)
  local low, high = 1, 0
  for position = 1, #bytes do
    low = (low + bytes:byte(position)) % 65521
    high = (high + low) % 65521
  end
  local block = "\1" .. le(2, #bytes) .. le(2, 65535 - #bytes) .. bytes
  return "\120\1" .. block .. (le(2, low) .. le(2, high)):reverse()
end

local function chunk(kind, body)
  return le(4, #body + 6) .. le(2, kind) .. body
end

local function layer(options)
  local flags, kind = options.hidden and 0 or 1, options.group and 1 or 0
  local start = le(2, flags) .. le(2, kind) .. le(2, options.depth or 0) .. zeros(4)
  return chunk(0x2004, start .. le(2, options.blend or 0) .. "\255" .. zeros(5))
end

local function cel(layer_index, x, kind, body)
  local start = le(2, layer_index) .. le(2, x) .. zeros(2) .. "\255" .. le(2, kind) .. zeros(7)
  return chunk(0x2005, start .. body)
end

local function dot(layer_index, x, color)
  return cel(layer_index, x, 0, le(2, 1) .. le(2, 1) .. color)
end

--- A sprite of 2 by 1 pixels. Frame n lasts n * 10 ms, and is a list of chunks.
local function sprite(...)
  local frames = ""
  for number, chunks in ipairs({ ... }) do
    local body = le(2, 0xF1FA) .. le(2, #chunks) .. le(2, number * 10) .. zeros(6)
    body = body .. table.concat(chunks)
    frames = frames .. le(4, #body + 4) .. body
  end
  local sizes = le(2, select("#", ...)) .. le(2, 2) .. le(2, 1) .. le(2, 32) .. le(4, 1)
  return le(4, #frames + 128) .. le(2, 0xA5E0) .. sizes .. zeros(110) .. frames
end

local RED, GREY, CLEAR = "\255\0\0\255", "\128\128\128\255", zeros(4)
local MULTIPLY, LINKED, TILEMAP = 1, 1, 3

describe("a sprite of Aseprite", function()
  local box

  local function read(bytes)
    box.write("a.aseprite", bytes)
    box.resource.unload "a.aseprite"
    return box.resource.get "a.aseprite"
  end

  before_each(function()
    box = sandbox.new()
    box.resource.register("aseprite", { syntax = "aseprite" })
  end)

  after_each(function()
    box.close()
  end)

  it("is a sheet of its frames, with their tags and slices", function()
    local tag = le(2, 1) .. le(2, 2) .. "\2" .. zeros(12) .. le(2, 4) .. "walk"
    local slice = le(4, 1) .. zeros(8) .. le(2, 3) .. "box" .. zeros(4)
    slice = slice .. le(4, 1) .. le(4, 0) .. le(4, 1) .. le(4, 1)
    local sheet = read(sprite({
      layer {},
      chunk(0x2018, le(2, 1) .. zeros(8) .. tag),
      chunk(0x2022, slice),
      dot(0, 0, RED),
    }, { dot(0, 1, GREY) }, { cel(0, 0, LINKED, le(2, 0)) }))
    assert.same({ 6, 1 }, { sheet.width, sheet.height })
    assert.equal(RED .. CLEAR .. CLEAR .. GREY .. RED .. CLEAR, sheet.pixels:string())
    assert.same({ x = 2, y = 0, w = 2, h = 1, duration = 20 }, sheet.frames[2])
    assert.same({ walk = { from = 2, to = 3, direction = "pingpong" } }, sheet.tags)
    assert.same({ 1, 1 }, { sheet.slices.box.x, sheet.slices.box.w })
  end)

  it("blends its layers, and leaves out those in a hidden group", function()
    local sheet = read(sprite({
      layer {},
      layer { blend = MULTIPLY },
      layer { group = true, hidden = true },
      layer { depth = 1 },
      dot(0, 0, RED),
      dot(1, 0, GREY),
      dot(3, 1, RED),
    }))
    assert.equal("\128\0\0\255" .. CLEAR, sheet.pixels:string())
  end)

  it("draws the part of a tilemap that lies on its canvas", function()
    local tiles = zlib(CLEAR .. CLEAR .. RED .. GREY)
    local sizes = le(4, 2) .. le(4, 2) .. le(2, 2) .. le(2, 1) .. zeros(18)
    local tilemap = le(2, 1) .. le(2, 2) .. zeros(8) .. "\255" .. zeros(9)
    local masks = le(4, 0x1FFFFFFF) .. le(4, 2 ^ 31) .. le(4, 2 ^ 30) .. le(4, 2 ^ 29) .. zeros(10)
    local ids = le(2, 3) .. le(2, 1) .. le(2, 32) .. masks .. zlib(le(4, 1):rep(3))
    local function at(x)
      return read(sprite({
        chunk(0x2023, le(4, 0) .. sizes .. le(4, #tiles) .. tiles),
        chunk(0x2004, tilemap),
        cel(0, x % 65536, TILEMAP, ids),
      })).pixels:string()
    end
    assert.same({ RED .. GREY, CLEAR .. RED, GREY .. RED }, { at(0), at(1), at(-1) })
    assert.same({ GREY .. CLEAR, CLEAR .. CLEAR, CLEAR .. CLEAR }, { at(-5), at(-9), at(4) })
  end)

  it("is an error wherever it is cut short", function()
    local whole = sprite({ layer {}, dot(0, 0, RED) }, { dot(0, 1, RED) })
    for size = 0, #whole - 1, 3 do
      sandbox.mentions(sandbox.error_of(read, whole:sub(1, size)), "a.aseprite: ")
    end
    sandbox.mentions(sandbox.error_of(read, whole:sub(1, -2)), "frame 2: the file is cut short")
  end)
end)
