local child = require "child"
local sandbox = require "sandbox"

local function keys_of(...)
  local keys = {}
  for key in ... do
    keys[#keys + 1] = key
  end
  return keys
end

describe("iteration", function()
  local box, resource

  before_each(function()
    box = sandbox.new()
    resource = box.resource
  end)

  after_each(function()
    box.close()
  end)

  local ORDER = { 1, 2, 3, -7, 0, 0.5, 2.5, 9, "", "a", "run 2", "run 10", false, true }

  local function mixed()
    local plain = {}
    for position = #ORDER, 1, -1 do
      plain[ORDER[position]] = position
    end
    return plain
  end

  it("has one order for tables, stored files and what loaders return", function()
    resource.register("made", { syntax = "none", load = mixed })
    for _, value in ipairs({ mixed(), box.write("a.res", mixed()), resource.proxy "a.made" }) do
      assert.same(ORDER, keys_of(resource.pairs(value)))
      assert.same(ORDER, keys_of(resource.next, value))
      assert.same({ 1, 2, 3 }, keys_of(resource.ipairs(value)))
      assert.equal(3, resource.len(value))
      assert.same({ 1, 2, 3 }, { resource.unpack(value) })
      assert.same({ 2, 3, nil }, { resource.unpack(value, 2, 4) })
    end
  end)

  it("goes through a wide table in order, in nested loops too", function()
    local plain, expected = {}, {}
    for position = 1, 150 do
      plain["row " .. position], expected[position] = position, "row " .. position
    end
    local root, visits = box.write("a.res", plain), 0
    assert.same(expected, keys_of(resource.next, root))
    for _ in resource.pairs(root) do
      visits = visits + #keys_of(resource.pairs(root))
    end
    assert.equal(150 * 150, visits)
  end)

  it("goes on across an unload in the middle of the loop", function()
    for _, count in ipairs({ 5, 300 }) do
      local plain, sum = {}, 0
      for position = 1, count do
        plain["k" .. position] = { position }
      end
      local root = box.write(count .. ".res", plain)
      for _, value in resource.pairs(root) do
        sum = sum + value[1]
        resource.unload(root)
      end
      assert.equal(count * (count + 1) / 2, sum)
    end
  end)

  it("skips keys that a reload takes away in the middle of the loop", function()
    local root, seen = box.write("a.json", '{ "a": 1, "b": 2, "c": 3, "d": false, "e": 5 }'), {}
    for key, value in resource.pairs(root) do
      seen[#seen + 1] = key .. "=" .. tostring(value)
      assert(resource.reload(box.write("a.json", '{ "a": 1, "d": false }')))
    end
    assert.same({ "a=1", "d=false" }, seen)
  end)

  it("lets a loop over a plain table clear its keys", function()
    local plain, seen = mixed(), {}
    for key in resource.next, plain do
      plain[key], seen[#seen + 1] = nil, key
      resource.next(plain)
    end
    assert.equal(#ORDER, #seen)
    assert.is_nil(next(plain))
  end)

  it("refuses what is neither a table nor a proxy", function()
    for _, name in ipairs({ "pairs", "ipairs", "next", "len", "unpack" }) do
      sandbox.mentions(sandbox.error_of(resource[name], "a.res"), "a table or a proxy")
    end
  end)

  it("works through the globals after install, and require changes none", function()
    box.write("a.json", '{ "list": ["x", "y"], "map": { "b": 2, "a": 1 } }')
    sandbox.write_file(
      box.path "game.lua",
      [[
        local before, concat = {}, table.concat
        for name, value in next, _G do before[name] = value end
        local resource = require "resource"
        for name, value in next, _G do assert(before[name] == value, name) end
        assert(table.concat == concat)
        resource.install()
        local installed = pairs
        resource.install()
        assert(pairs == installed and next == before.next)
        assert(_VERSION == "Lua 5.1" or pairs == before.pairs)
        local root = resource.proxy "a.json"
        for key, value in pairs(root.map) do io.write(key, value) end
        for position, value in ipairs(root.list) do io.write(position, value) end
        for position, value in ipairs({ "t" }) do io.write(position, value) end
        io.write(table.concat(root.list, "+"), #root.list, (table.unpack or unpack)(root.list))
      ]]
    )
    local command = ("cd %s && %s game.lua"):format(box.folder, os.getenv "RESOURCE_LUA")
    assert.equal("a1b21x2y1tx+y2xy", (sandbox.shell(command)))
  end)

  it("loads and installs where reading an unknown global is an error", function()
    box.write(
      "game.lua",
      [[
      setmetatable(_G, { __index = function(_, name) error(name, 2) end, __newindex = error })
      local resource = require "resource"
      resource.install()
      for _, value in pairs(resource.proxy "a.json") do io.write(value) end
    ]]
    )
    box.write("a.json", "[7]")
    assert.equal("7", (sandbox.shell(("cd %s && %s game.lua"):format(box.folder, child.LUA))))
  end)

  it("still blames the caller of a global after install", function()
    box.write("a.json", "[{}]")
    local output = child.run(
      box,
      "",
      [[resource.install()
        print(pcall(function() for _ in pairs(nil) do end end))
        print(pcall(function() table.concat({ {} }) end))
        print(pcall(function() table.concat(resource.proxy "a.json") end))
      ]]
    )
    sandbox.mentions(output, "child.lua:2: bad argument #1", "child.lua:3:", "child.lua:4:")
  end)
end)
