local resource = require "resource"
local sandbox = require "sandbox"

local folder = arg[1]
resource.mount(folder)
resource.register("tmx", { syntax = "tiled" })
resource.register("tmj", { syntax = "tiled" })
resource.register("aseprite", { syntax = "aseprite" })
resource.register("png", { syntax = "image" })

local differences = 0

local function differ(place, expected, actual)
  print(("%s: the editor has %s, the library %s"):format(place, expected, actual))
  differences = differences + 1
end

--- `actual` may have keys that the editor's version does not know.
local function compare(place, expected, actual)
  if type(expected) ~= "table" or type(actual) ~= "table" then
    return expected == actual or differ(place, expected, actual)
  elseif #expected ~= #actual then
    return differ(place, #expected .. " items", #actual)
  end
  for key, value in pairs(expected) do
    compare(place .. "." .. key, value, actual[key])
  end
end

local function copy(name)
  return resource.copy(resource.proxy(name))
end

local function read(name)
  return sandbox.read_file(folder .. "/" .. name)
end

local function write(name, bytes)
  sandbox.write_file(folder .. "/" .. name, bytes)
end

--- Tiled numbers tiles by the size of each image, so a missing one gets a blank in its place.
local function supply_images(record)
  local name = record.texture and tostring(record.texture)
  local width, height = record.imagewidth or 1, record.imageheight or 1
  if name and not pcall(read, name) then
    write(name, ("P5 %d %d 255\n"):format(width, height) .. ("\0"):rep(width * height))
  end
  for _, own in pairs(record) do
    if type(own) == "table" and not resource.is_proxy(own) then
      supply_images(own)
    end
  end
end

local function export(name, target)
  local options = "--embed-tilesets --detach-templates --export-map json"
  return os.execute(("cd '%s' && tiled %s '%s' '%s'"):format(folder, options, name, target))
end

--- Tiled numbers the tiles afresh as it exports, so each id becomes its tileset and its own number.
local function name_tiles(record, tilesets)
  local function tile(gid)
    for position = #tilesets, 1, -1 do
      local own = gid % 2 ^ 28 - tilesets[position].firstgid
      if own >= 0 then
        return ("%d of %d, flipped %d"):format(own, position, math.floor(gid / 2 ^ 28))
      end
    end
    return gid
  end
  record.gid = record.gid and tile(record.gid)
  for position, gid in ipairs(record.data or {}) do
    record.data[position] = tile(gid)
  end
  for _, key in ipairs({ "layers", "chunks", "objects" }) do
    for _, own in ipairs(record[key] or {}) do
      name_tiles(own, tilesets)
    end
  end
  return record
end

local function check_map(name)
  local map = copy(name)
  supply_images(map)
  local has_newer_properties = read(name):find "<item " or read(name):find "propertytype="
  if has_newer_properties or not export(name, name .. ".tmj") then
    return print("left out: Tiled cannot read all of " .. name)
  end
  -- Tiled writes all layers in the encoding of the last, so this one has it give lists of ids.
  local last = '<layer id="999" width="0" height="0"><data encoding="csv"/></layer></map>'
  write(name .. ".plain.tmx", (read(name):gsub("</map>", last)))
  assert(export(name .. ".plain.tmx", name .. ".export.json"))
  local expected = copy(name .. ".export.json")
  table.remove(expected.layers)
  expected.version, expected.tiledversion, expected.nextlayerid = nil, nil, nil
  name_tiles(expected, expected.tilesets)
  for position, tileset in ipairs(expected.tilesets) do
    tileset.firstgid = nil
    -- Tiled measures the image, where the library takes the tileset's word for its size.
    if tileset.imagewidth ~= map.tilesets[position].imagewidth then
      tileset.imagewidth, tileset.imageheight = nil, nil
      tileset.columns, tileset.tilecount = nil, nil
    end
  end
  for source, actual in pairs({ [name] = map, [name .. ".tmj"] = copy(name .. ".tmj") }) do
    compare(source, expected, name_tiles(actual, actual.tilesets))
  end
  return true
end

local function rows_of(image, area)
  local rows = {}
  for y = area.y, area.y + area.h - 1 do
    local first = (y * image.width + area.x) * 4
    rows[#rows + 1] = image.pixels:string(first + 1, first + area.w * 4)
  end
  return rows
end

local function check_sprite(name)
  local stem = name:match "^(.*)%."
  if not pcall(resource.load, stem .. ".json") then
    return print("left out: no export lies beside " .. name)
  end
  local sheet, layout, image = copy(name), copy(stem .. ".json"), copy(stem .. ".png")
  local number = 0
  -- The export lists its frames, or has them by names that end in their numbers.
  for _, frame in resource.pairs(layout.frames) do
    number = number + 1
    local own, place = sheet.frames[number], name .. ": frame " .. number
    compare(place, { duration = frame.duration, w = frame.frame.w, h = frame.frame.h }, own)
    compare(place, rows_of(image, frame.frame), rows_of(sheet, own))
  end
  compare(name .. ": frames", number, #sheet.frames)
  for _, tag in ipairs(layout.meta.frameTags or {}) do
    local expected = { from = tag.from + 1, to = tag.to + 1, direction = tag.direction }
    compare(name .. ": tag " .. tag.name, expected, sheet.tags[tag.name])
  end
  for _, slice in ipairs(layout.meta.slices or {}) do
    compare(name .. ": slice " .. slice.name, slice.keys[1].bounds, sheet.slices[slice.name])
  end
  return true
end

local compared = 0
for _, name in ipairs(resource.list()) do
  local check = name:find "%.tmx$" and check_map or name:find "%.aseprite$" and check_sprite
  compared = compared + (check and check(name) and 1 or 0)
end
assert(compared > 0 and differences == 0, differences .. " values differ")
print(("ok: %d files agree with their editors' exports"):format(compared))
