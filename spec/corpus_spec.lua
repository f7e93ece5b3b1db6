-- Real data from public projects, read in place from the folder that RESOURCE_CORPUS names.

local cjson = require "cjson"
local sandbox = require "sandbox"

local CORPUS = os.getenv "RESOURCE_CORPUS"

--- The first path at which `actual`, read key by key, differs from the plain `expected`.
local function difference(resource, expected, actual)
  if type(expected) ~= "table" then
    expected = type(actual) == "number" and tonumber(tostring(expected):match "^integer (.*)" or "")
      or expected
    return expected ~= actual and (": %s ~= %s"):format(tostring(expected), tostring(actual)) or nil
  end
  local count = 0
  for key, value in next, expected do
    local found = difference(resource, value, actual[key])
    if found then
      return "." .. tostring(key) .. found
    end
    count = count + 1
  end
  for _ in resource.pairs(actual) do
    count = count - 1
  end
  return count ~= 0 and ": other keys" or nil
end

-- Lua 5.4 evaluates the file and prints it, a value to a line, for any Lua to read.
local PRINT_VALUE = [[
  local function emit(value)
    if type(value) == "table" then
      print "{"
      for key, own in pairs(value) do emit(key) emit(own) end
      print "}"
    elseif type(value) == "string" then
      print("s" .. value:gsub(".", function(c) return ("%02x"):format(c:byte()) end))
    else
      print(type(value) == "number" and ("%.17g"):format(value) or value)
    end
  end
  emit((assert(loadfile(os.getenv "FILE"))()))
]]

local function evaluate(path)
  local command = ("FILE=%s lua5.4 -e %s"):format(sandbox.quote(path), sandbox.quote(PRINT_VALUE))
  local output, status = sandbox.shell(command)
  assert(status == 0, output)
  local lines = output:gmatch("[^\n]+")
  local function read(line)
    if line == "{" then
      local value = {}
      for key in lines do
        if key == "}" then
          return value
        end
        key = read(key)
        value[key] = read(lines())
      end
    elseif line:sub(1, 1) == "s" then
      return (
        line:sub(2):gsub("..", function(hex)
          return string.char(tonumber(hex, 16))
        end)
      )
    end
    return tonumber(line) or line == "true"
  end
  return read(lines())
end

local function decode(path)
  return cjson.decode((sandbox.read_file(path):gsub("^\239\187\191", "")))
end

local function read_in_python(path)
  local command = "/usr/bin/python3 spec/support/other_readers.py " .. sandbox.quote(path)
  local output, status = sandbox.shell(command)
  assert(status == 0, output)
  return cjson.decode(output)
end

--- A cell as text, whichever type its column gave it.
local function spelling(cell)
  local number = tonumber(cell)
  return number and ("%.17g"):format(number) or cell ~= "" and tostring(cell):lower() or nil
end

local function is_note(cells)
  return tostring(cells[1]):sub(1, 2) == "##"
end

--- The filled cells of a sheet, without `##` rows or columns, or else its titles and header.
local function data_cells(rows)
  local cells, is_turned = {}, rows[1] and tostring(rows[1][1]):find "^##column"
  local is_data = rows[1] and is_note(rows[1])
  for _, row in ipairs(rows) do
    for column, cell in ipairs(row) do
      if not is_note(is_turned and { rows[1][column] } or row) then
        cells[#cells + 1] = spelling(cell)
      end
    end
    if not is_data then
      cells, is_data = {}, #cells > 1
    end
  end
  table.sort(cells)
  return cells
end

local function leaves(tree, found)
  for _, value in pairs(tree) do
    if type(value) == "table" then
      leaves(value, found)
    else
      found[#found + 1] = spelling(value)
    end
  end
  return found
end

local function check_records(name, rows, records)
  assert.equal(#rows - 1, #records, name)
  for position, record in ipairs(records) do
    for column, cell in ipairs(rows[position + 1]) do
      local value = record[rows[1][column]]
      if (type(value) == "number" and tonumber(cell) or cell) ~= (value or "") then
        error(("%s: record %d: %s ~= %s"):format(name, position, cell, tostring(value)))
      end
    end
  end
end

local function check_sheet(name, rows, records)
  if rows[1] and not is_note(rows[1]) and name:find "%.csv$" then
    return check_records(name, rows, records)
  end
  -- No other reader nests records as `##` rows say, so only the cells themselves are compared.
  local found = leaves(records, {})
  table.sort(found)
  assert.same(data_cells(rows), found, name)
end

describe("the corpus", function()
  if not CORPUS then
    pending "needs RESOURCE_CORPUS"
    return
  end

  local box, resource

  before_each(function()
    box = sandbox.new()
    resource = box.resource
    resource.mount(CORPUS, { at = "corpus" })
  end)

  after_each(function()
    box.close()
  end)

  local function for_each_file(extensions, check)
    local count = 0
    for _, name in ipairs(resource.list "corpus") do
      if extensions[name:match("[^.]*$")] then
        check(name, CORPUS .. name:sub(#"corpus" + 1))
        resource.close()
        count = count + 1
      end
    end
    assert.is_true(count > 0)
  end

  local function check_all(extensions, read_independently)
    for_each_file(extensions, function(name, path)
      local expected = read_independently(path)
      if type(expected) == "table" then
        local source = resource.proxy(name)
        assert.is_nil(difference(resource, expected, source), name)
        local binary = box.write(name .. ".res", source)
        assert.is_nil(difference(resource, expected, binary), name)
        assert.is_nil(difference(resource, expected, resource.copy(binary)), name)
      else
        assert.equal(expected, resource.decode(sandbox.read_file(path), "json"), name)
        assert.equal(expected, resource.decode(resource.encode(expected)), name)
      end
    end)
  end

  it("reads as cjson decodes it, from source and from binary", function()
    check_all({ json = true, ldtk = true, gltf = true, tmj = true, tsj = true }, decode)
  end)

  it("reads as Lua 5.4 evaluates it, from source and from binary", function()
    check_all({ lua = true }, evaluate)
  end)

  it("reads as ruamel.yaml does, from source and from binary", function()
    check_all({ yaml = true }, read_in_python)
  end)

  -- The TOML files hold integers beyond 2^53.
  if sandbox.HAS_INTEGERS then
    it("reads as tomllib does, from source and from binary", function()
      check_all({ toml = true }, read_in_python)
    end)
  end

  it("has the cells that Python's csv module finds", function()
    for_each_file({ csv = true }, function(name, path)
      check_sheet(name, read_in_python(path), resource.plain(name))
    end)
  end)

  it("has the cells that openpyxl finds", function()
    for_each_file({ xlsx = true }, function(name, path)
      for sheet, rows in pairs(read_in_python(path)) do
        check_sheet(name .. ":" .. sheet, rows, resource.plain(name)[sheet])
      end
    end)
  end)

  it("has the pixels that Pillow finds", function()
    resource.register("png", { syntax = "image" })
    for_each_file({ png = true }, function(name, path)
      local image = resource.copy(resource.proxy(name))
      local bytes = image.pixels:string()
      image.pixels = {}
      for position = 1, #bytes do
        image.pixels[position] = bytes:byte(position)
      end
      assert.is_nil(difference(resource, read_in_python(path), image), name)
    end)
  end)
end)
