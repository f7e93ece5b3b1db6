-- The files that the measures read. Each is made on first use, and kept under build/bench.

local resource = require "resource"
local rows = require "bench.inputs.rows"
local sources = require "bench.inputs.sources"
local system = require "bench.system"
local text = require "bench.inputs.text"

local inputs = { FOLDER = "build/bench/inputs" }

local LARGE_ENOUGH = "+100000c"
local DISTINCT_IMAGES = 50

---@param name string
---@return string
function inputs.path(name)
  return inputs.FOLDER .. "/" .. name
end

---Empties the folder if the format or the code that fills it has changed.
function inputs.prepare()
  local recipe = system.run({ "sh", "-c", "cat bench/inputs/*.lua bench/peers.lua" })
  recipe = recipe .. resource.encode(rows.make(1000))
  local stamp = inputs.path("recipe")
  if not system.size(stamp) or system.read(stamp) ~= recipe then
    system.run({ "rm", "-rf", inputs.FOLDER })
    system.run({ "mkdir", "-p", inputs.FOLDER })
    system.write(stamp, recipe)
  end
end

---@param name string
---@param make fun(path: string)
---@return string name
function inputs.cached(name, make)
  local path = inputs.path(name)
  if not system.size(path) then
    system.run({ "rm", "-rf", path .. ".part" })
    make(path .. ".part")
    assert(os.rename(path .. ".part", path))
    collectgarbage()
  end
  return name
end

---@param name string
---@param get_value fun(): table
---@return string name
local function binary(name, get_value)
  return inputs.cached(name .. ".res", function(path)
    system.write(path, resource.encode(get_value()))
  end)
end

---@param name string
---@param count integer
---@param extension string
---@param get_bytes fun(number: integer): string
---@return string name Of a folder with the files `1.extension` and so on.
local function folder(name, count, extension, get_bytes)
  return inputs.cached(name, function(path)
    system.run({ "mkdir", path })
    for number = 1, count do
      system.write(("%s/%d.%s"):format(path, number, extension), get_bytes(number))
    end
  end)
end

---@class bench.Table One value, in the forms that all contenders start from.
---@field name string
---@field binary string
---@field minified string As JSON.
---@field json string The JSON as its authors saved it, where it came as JSON.

---@param name string
---@param get_value fun(): table
---@return bench.Table
local function in_all_forms(name, get_value)
  local minified = inputs.cached(name .. ".min.json", function(path)
    system.write(path, text.json(get_value()))
  end)
  return { name = name, binary = binary(name, get_value), minified = minified, json = minified }
end

---@return bench.Table
function inputs.rows()
  return in_all_forms("rows", function()
    return rows.make(100000)
  end)
end

---@return string name
function inputs.million_rows()
  return binary("million-rows", function()
    return rows.make(1000000)
  end)
end

---@return string name
function inputs.million_keys()
  return binary("million-keys", function()
    local by_name = {}
    for _, row in ipairs(rows.make(1000000)) do
      by_name[row.name] = row
    end
    return by_name
  end)
end

---A million rows, each with enough text of its own to bring the file to 100 MB.
---@return string name
function inputs.hundred_megabytes()
  return binary("hundred-megabytes", function()
    local list = rows.make(1000000)
    for id, row in ipairs(list) do
      row.description = ("%-58s"):format("The description of item " .. id)
    end
    return list
  end)
end

---@return string folder 100 tables of 200 rows, and one of 50,000 as a binary file and as JSON.
function inputs.server()
  return inputs.cached("server", function(path)
    system.run({ "mkdir", path })
    for number = 1, 100 do
      system.write(("%s/%d.res"):format(path, number), resource.encode(rows.make(200, number)))
    end
    system.write(path .. "/large.res", resource.encode(rows.make(50000)))
    system.write(path .. "/large.json", text.json(rows.make(50000)))
  end)
end

---@param random fun(most: integer): integer
---@return table
local function entity(random)
  return {
    item = random(100000),
    position = { x = random(4000), y = random(4000) },
    motion = { speed = random(900) / 4, turn = random(360) },
    stats = { hp = random(500), atk = random(90), def = random(90) },
  }
end

---@param count integer
---@return string name Of a prefab with that many `children`, each with data of its own.
function inputs.entities(count)
  return binary("entities-" .. count, function()
    local random, children = rows.random(count), {}
    for position = 1, count do
      children[position] = entity(random)
    end
    return { children = children }
  end)
end

---@return string folder Ten prefabs, and `scene.res`, whose 50,000 children each place one.
function inputs.scene()
  return inputs.cached("scene", function(path)
    local random, children = rows.random(1), {}
    for number = 1, 10 do
      resource.save(("%s/%d.res"):format(path, number), entity(random))
    end
    for number = 1, 50000 do
      local position = { x = random(4000), y = random(4000) }
      children[number] = { ["$prefab"] = ("./%d.res"):format(random(10)), position = position }
    end
    resource.save(path .. "/scene.res", { children = children })
  end)
end

---@return string name
function inputs.prefab()
  return binary("prefab", function()
    return (require "bench.inputs.prefab")
  end)
end

---@return string folder 1,000 images of 128 by 128 pixels.
function inputs.images()
  local draw, drawn = require "bench.inputs.png", {}
  return folder("images", 1000, "png", function(number)
    local seed = number % DISTINCT_IMAGES + 1
    drawn[seed] = drawn[seed] or draw(128, 128, seed)
    return drawn[seed]
  end)
end

---@return string folder 10,000 binary files of 3 rows.
function inputs.small_files()
  return folder("small", 10000, "res", function(number)
    return resource.encode(rows.make(3, number))
  end)
end

---@param height integer
---@return string name Of an image that is 1,024 pixels wide.
function inputs.image(height)
  return inputs.cached(("image-%d.png"):format(height), function(path)
    system.write(path, require("bench.inputs.png")(1024, height, 1))
  end)
end

---@param extension string
---@param count integer Of rows.
---@return string name
function inputs.source(extension, count)
  return inputs.cached(("rows-%d.%s"):format(count, extension), function(path)
    system.write(path, sources[extension](rows.make(count)))
  end)
end

---@param count integer
---@return string folder JSON files of 1 to 100 rows.
function inputs.sources(count)
  return folder("sources-" .. count, count, "json", function(number)
    return text.json(rows.make(number % 100 + 1, number))
  end)
end

local CORPUS_SYNTAXES = { json = "json", ldtk = "json", gltf = "json", tmj = "json", lua = "lua" }

---The JSON and Lua files above 100 kB in the folder that RESOURCE_CORPUS names.
---@return bench.Table[]
function inputs.corpus()
  local top, tables = os.getenv("RESOURCE_CORPUS") or "", {}
  local found = top == "" and ""
    or system.run({ "find", top .. "/", "-type", "f", "-size", LARGE_ENOUGH })
  for path in found:gmatch("[^\n]+") do
    local syntax = CORPUS_SYNTAXES[path:match("%.(%w+)$")]
    if syntax then
      local name = system.size(path) .. "-" .. path:match("[^/]+$"):gsub("[^%w_]", "-")
      local forms = in_all_forms(name, function()
        return resource.decode(system.read(path), syntax)
      end)
      if syntax == "json" then
        forms.json = inputs.cached(name .. ".json", function(copy)
          system.write(copy, system.read(path))
        end)
      end
      forms.name = path:match("[^/]+$")
      tables[#tables + 1] = forms
    end
  end
  table.sort(tables, function(a, b)
    return a.name < b.name
  end)
  return tables
end

return inputs
