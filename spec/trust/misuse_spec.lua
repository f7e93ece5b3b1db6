-- Every function, called with what it was never meant to get.

local child = require "child"
local sandbox = require "sandbox"

-- Prints each call that raised anything but a message of this library's own.
local CALL_EVERYTHING = [[
  local function nested(depth)
    local value = {}
    for _ = 1, depth do
      value = { value }
    end
    return value
  end

  local function strange_values(manager)
    local cyclic, gone = {}, manager.proxy "data.json:gone"
    cyclic[1], cyclic.list = cyclic, cyclic
    return {
      n = 27, nil, true, 0, -1, 0 / 0, -1 / 0, 2 ^ 63, "", "data.json", "\0\255:[", "json",
      {}, { 1, list = { 0.5 } }, { [{}] = print }, cyclic, nested(300), setmetatable({}, {}),
      function() end, coroutine.create(function() end), io.stdout, manager.null, manager.blob "b",
      manager.proxy "data.json", manager.proxy "loop.json:a", gone, manager.ref(gone),
      resource.proxy "data.json:list",
    }
  end

  local functions = {}
  for name, value in pairs(resource) do
    if type(value) == "function" then
      functions[name] = function(manager) return manager[name] end
    end
  end
  for _, name in ipairs({ "string", "pointer" }) do
    functions["blob:" .. name] = function(manager) return manager.blob("b")[name] end
  end
  for _, name in ipairs({ "progress", "wait", "cancel" }) do
    functions["job:" .. name] = function(manager) return manager.request("data.json")[name] end
  end

  local function is_own(message)
    for _, sign in ipairs({
      "traceback", "attempt to", "bad argument", "internal error", "stack overflow",
      "resource[/.][%w/_.]+:%d",
    }) do
      if type(message) ~= "string" or message:find(sign) then
        return false
      end
    end
    return true
  end

  for name, find in pairs(functions) do
    resource.save("data.json", { list = { 1, 2 } })
    resource.unload "data.json"
    local manager, seen = resource.new({ threads = 0 }), {}
    local values, call = strange_values(manager), find(manager)
    for first = 1, values.n do
      for second = 1, values.n do
        local is_ok, message = pcall(call, values[first], values[second])
        if not (is_ok or is_own(message) or seen[message]) then
          seen[message] = true
          print(name, first, second, message)
        end
      end
    end
    manager.close()
    manager.mount "."
    assert(manager.proxy("sound.json")[1], name)
  end
]]

describe("a mistaken call", function()
  it("raises a message of the library's own, and leaves the manager working", function()
    local box = sandbox.new()
    finally(box.close)
    box.write("loop.json", '{ "a": { "$ref": ":b" }, "b": { "$ref": ":a" } }')
    box.write("sound.json", "[true]")
    assert.equal("", child.run(box, child.CAPPED, CALL_EVERYTHING))
  end)
end)
