local sandbox = require "sandbox"

local error_of, mentions = sandbox.error_of, sandbox.mentions

local function rows(count)
  local list = {}
  for id = 1, count do
    list[id] = { id = id, name = "item_" .. id, stats = { atk = id % 50 }, tags = { "a", "b" } }
  end
  return list
end

describe("a proxy", function()
  local box, resource

  before_each(function()
    box = sandbox.new()
    resource = box.resource
  end)

  after_each(function()
    box.close()
  end)

  it("loads its file on the first read, and not before", function()
    local orc = box.write("orc.json", '{ "stats": { "hp": 30 }, "tags": ["a", null] }')
    assert.equal("unloaded", resource.status(orc))
    assert.equal(30, orc.stats.hp)
    assert.equal("loaded", resource.status(orc))
    assert.equal(resource.null, orc.tags[2])
    assert.is_nil(orc.absent)
  end)

  it("is the only one for its path, whichever way it is reached", function()
    local root = box.write("a.res", { rows = rows(100), ["a.b"] = {}, a = { b = {} } })
    local early = resource.proxy "a.res:rows.70.stats"
    assert.is_true(rawequal(early, root.rows[70].stats))
    assert.is_true(rawequal(root.rows[3].tags, resource.proxy "./x/../a.res:rows.3.tags"))
    assert.is_false(rawequal(root.rows[3].tags, root.rows[4].tags))
    assert.is_false(rawequal(root["a.b"], root.a.b))
    assert.equal('a.res:["a.b"]', tostring(root["a.b"]))
    assert.is_true(rawequal(root["a.b"], resource.proxy(tostring(root["a.b"]))))
  end)

  it("stays the only one across unloads, and is collected when nobody holds it", function()
    local root = box.write("a.res", rows(100))
    local held, weak = root[5].stats, setmetatable({ root[6].stats }, { __mode = "v" })
    resource.unload(root)
    sandbox.heap()
    assert.is_nil(weak[1])
    assert.is_true(rawequal(held, root[5].stats))
    assert.equal(5, held.atk)
  end)

  it("is the same when a sibling refers to it", function()
    local text = '{ "a": { "$ref": ":b" }, "b": { "x": 1 }, "c": { "$ref": ":b" } }'
    local root = box.write("a.json", text)
    assert.is_true(rawequal(root.a, root.b))
    assert.is_true(rawequal(root.c, root.b))
    assert.is_true(rawequal(resource.proxy "a.json:b", root.b))
  end)

  it("reads through a reference that lies on its path", function()
    box.write("b.json", '{ "inner": { "list": [7, 8] } }')
    box.write("a.json", '{ "link": { "$ref": "./b.json" }, "loop": { "$ref": ":loop" } }')
    local list = resource.proxy "a.json:link.inner.list"
    assert.same({ 7, 8 }, sandbox.walk(list))
    assert.equal(2, #list)
    assert.equal("loaded", resource.status(list))
    mentions(error_of(resource.copy, resource.proxy "a.json:loop"), "a.json:loop", "cycle")
    assert.equal("missing", (resource.status "a.json:loop"))
  end)

  it("keeps the siblings of a bad reference readable", function()
    local root = box.write("a.json", '{ "bad": { "$ref": "../../x.json" }, "good": 1 }')
    assert.equal(1, root.good)
    mentions(
      error_of(function()
        return root.bad
      end),
      "a.json:bad",
      "$ref"
    )
  end)

  it("refuses a write at any depth, and blames the writer's line", function()
    local root = box.write("a.res", { stats = { hp = 1 } })
    for _, proxy in ipairs({ root.stats, resource.proxy "b.res:stats" }) do
      local message = error_of(function()
        proxy.hp = 2
      end)
      mentions(message, "proxy_spec.lua:", ".res:stats.hp", "patch")
    end
    assert.equal(1, root.stats.hp)
    assert.has_error(function()
      table.insert(root.stats, 1)
    end)
  end)

  it("shares one metatable while cold, and reads from a plain table when warm", function()
    local root = box.write("a.res", { a = { x = 1 }, b = { x = 2 } })
    local a, b = root.a, root.b
    assert.is_true(rawequal(getmetatable(a), getmetatable(b)))
    assert.equal(1, a.x)
    assert.same({ x = 1 }, getmetatable(a).__index)
    assert.is_nil(getmetatable(getmetatable(a).__index))
  end)

  it("allocates nothing for a warm read, of an absent key too", function()
    local root = box.write("a.res", rows(5000))
    local function read()
      local sum = 0
      for _ = 1, 20000 do
        sum = sum + root[77].stats.atk + (root[77].absent or root.absent or 0)
      end
      return sum
    end
    if jit then
      jit.off(read)
    end
    read()
    collectgarbage("stop")
    local before = collectgarbage("count")
    read()
    local allocated = collectgarbage("count") - before
    collectgarbage("restart")
    assert.is_true(allocated < 8, allocated)
  end)

  it("keeps keys of every kind apart, in narrow and wide tables", function()
    local keys = { 0, -3, 0.5, 123, 2 ^ 32 + 123, 1001, "1001", "a.b", "", true, false, "__index" }
    for _, padding in ipairs({ 0, 5000 }) do
      local original = { "first", "second" }
      for position = 1, padding do
        original["key " .. position] = position
      end
      for position, key in ipairs(keys) do
        original[key] = { position }
      end
      local root = box.write(padding .. ".res", original)
      for position, key in ipairs(keys) do
        assert.equal(position, root[key][1])
        assert.is_true(rawequal(root[key], resource.proxy(tostring(root[key]))))
      end
      assert.equal(2, #root)
      for _, absent in ipairs({ 3, 1.5, "key", 0 / 0, {} }) do
        assert.is_nil(root[absent])
      end
      assert.is_nil(root[nil])
      assert.same(original, sandbox.walk(root))
      assert.same(original, resource.copy(root))
    end
  end)

  it("never rounds an integer beyond 2^53", function()
    local root = box.write("a.json", '{ "in": { "big": 9007199254740993, "small": 1 } }')
    assert.equal(1, root["in"].small)
    local function read()
      return root["in"].big
    end
    if sandbox.HAS_INTEGERS then
      assert.equal("9007199254740993", tostring(read()))
    else
      mentions(error_of(read), "a.json:in.big", "2^53")
      mentions(error_of(resource.copy, root), "a.json:in.big", "2^53")
    end
  end)

  it("raises while its path is gone, without loading the file again", function()
    local loads = 0
    resource.on("load", function()
      loads = loads + 1
    end)
    box.write("a.json", '{ "stats": { "hp": 1 } }')
    local proxy = resource.proxy "a.json:stast"
    for _ = 1, 3 do
      mentions(error_of(resource.len, proxy), "a.json:stast", 'did you mean "stats"')
    end
    assert.equal(1, loads)
    assert.equal("missing", (resource.status(proxy)))
    assert.equal("missing", (resource.status "a.json:stats.hp"))
    resource.reload(box.write("a.json", '{ "stast": [5] }'))
    assert.equal(5, proxy[1])
  end)

  it("can be one of 100,000 that are all alive", function()
    local root, held = box.write("a.res", rows(100000)), {}
    for id = 1, #root do
      held[id] = root[id]
    end
    resource.unload(root)
    local is_right = true
    for id, row in ipairs(held) do
      is_right = is_right and row.id == id and rawequal(row, root[id])
    end
    assert.is_true(is_right)
  end)

  it("makes a raw serializer raise rather than write an empty table", function()
    local encode, proxy = require("cjson").encode, box.write("a.res", { 1 })
    mentions(error_of(encode, proxy), "Cannot serialise")
  end)
end)
