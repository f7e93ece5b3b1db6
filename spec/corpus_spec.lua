-- Real data from public projects, read in place from the folder that RESOURCE_CORPUS names.

local cjson = require "cjson"
local sandbox = require "sandbox"

local CORPUS = os.getenv "RESOURCE_CORPUS"

--- The first path at which `actual`, read key by key, differs from the plain `expected`.
local function difference(resource, expected, actual)
  if type(expected) ~= "table" then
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

  local function check_all(extensions, read_independently)
    local count = 0
    for _, name in ipairs(resource.list "corpus") do
      if extensions[name:match("[^.]*$")] then
        local path = CORPUS .. name:sub(#"corpus" + 1)
        local expected = read_independently(path)
        if type(expected) == "table" then
          local source = resource.proxy(name)
          assert.is_nil(difference(resource, expected, source), name)
          local binary = box.write(name .. ".res", source)
          assert.is_nil(difference(resource, expected, binary), name)
          assert.is_nil(difference(resource, expected, resource.copy(binary)), name)
          resource.close()
        else
          assert.equal(expected, resource.decode(sandbox.read_file(path), "json"), name)
          assert.equal(expected, resource.decode(resource.encode(expected)), name)
        end
        count = count + 1
      end
    end
    assert.is_true(count > 0)
  end

  it("reads as cjson decodes it, from source and from binary", function()
    check_all({ json = true, ldtk = true, gltf = true, tmj = true, tsj = true }, decode)
  end)

  it("reads as Lua 5.4 evaluates it, from source and from binary", function()
    check_all({ lua = true }, evaluate)
  end)
end)
