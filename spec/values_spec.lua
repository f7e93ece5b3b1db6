local child = require "child"
local sandbox = require "sandbox"

local error_of, mentions = sandbox.error_of, sandbox.mentions

describe("values", function()
  local box, resource

  before_each(function()
    box = sandbox.new()
    resource = box.resource
  end)

  after_each(function()
    box.close()
  end)

  describe("copy", function()
    it("gives fresh tables, even where the file stores a subtree once", function()
      local root = box.write("a.res", { a = { 1 }, b = { 1 } })
      local copy = resource.copy(root)
      copy.a[1] = 2
      assert.same({ a = { 2 }, b = { 1 } }, copy)
      assert.equal(1, root.a[1])
    end)

    it("keeps references and whole files as proxies, and loads neither", function()
      local root = box.write("a.json", '{ "own": { "x": 1 }, "far": { "$ref": "b.json:part" } }')
      local file = resource.proxy "c.json"
      local copy = resource.copy({ root.own, file, resource.copy(root) })
      assert.same({ x = 1 }, copy[1])
      assert.is_true(rawequal(file, copy[2]))
      assert.is_true(rawequal(resource.proxy "b.json:part", copy[3].far))
      assert.equal("unloaded", resource.status "b.json")
    end)

    it("leaves handles as they are, and refuses a cycle", function()
      local handle, cyclic = resource.opaque({}), { inner = {} }
      assert.is_true(rawequal(handle, resource.copy({ handle })[1]))
      cyclic.inner.back = cyclic
      mentions(error_of(resource.copy, cyclic), "inner.back", "cyclic")
    end)
  end)

  it("plain is shared until the data changes", function()
    local root = box.write("a.json", '{ "list": [1] }')
    local first = resource.plain "a.json:list"
    sandbox.heap()
    assert.is_true(rawequal(first, resource.plain(root.list)))
    resource.reload(box.write("a.json", '{ "list": [2] }'))
    assert.same({ { 1 }, { 2 } }, { first, resource.plain(root.list) })
  end)

  describe("encode", function()
    it("round-trips bare values", function()
      for _, value in ipairs({ false, 0, -1.5, "a\0\255", math.huge, resource.null }) do
        assert.equal(value, resource.decode(resource.encode(value), 12))
      end
      assert.equal(-math.huge, 1 / resource.decode(resource.encode(-1 / math.huge)))
      if sandbox.HAS_INTEGERS then
        local numbers = resource.decode(resource.encode({ 1, 1.0, math.mininteger }))
        assert.same({ "integer", "float" }, { math.type(numbers[1]), math.type(numbers[2]) })
        assert.equal(math.mininteger, numbers[3])
      end
    end)

    it("names the place of what it cannot store", function()
      local cyclic = { list = { {} } }
      cyclic.list[1].owner = cyclic
      mentions(error_of(resource.encode, cyclic), "sandbox.lua:", "list.1.owner", "cyclic")
      mentions(error_of(resource.encode, { a = { print } }), "a.1", "function")
      mentions(error_of(resource.encode, { a = resource.opaque({}) }), "at a", "handle")
      mentions(error_of(resource.encode, { [{}] = 1 }), "key")
      mentions(error_of(resource.encode, nil), "nil")
      mentions(error_of(resource.encode, {}, "jsno"), 'did you mean "json"')
      mentions(error_of(resource.encode, { resource.proxy "gone.json:a" }), "gone.json")
    end)

    it("writes number keys as text in JSON, if asked to", function()
      local function as_text(value)
        return resource.decode(resource.encode(value, "json", { keys = "text" }), "json")
      end
      local value = { list = { 1, 2 }, ids = { [1001] = "a", [-1] = "b", [0.5] = "c", x = "d" } }
      local ids = { ["1001"] = "a", ["-1"] = "b", ["0.5"] = "c", x = "d" }
      assert.same({ list = { 1, 2 }, ids = ids }, as_text(value))
      mentions(error_of(resource.encode, value, "json"), "ids", 'keys = "text"')
      mentions(error_of(as_text, { at = { [7] = 1, ["7"] = 2 } }), "at", 'keys 7 and "7"')
      mentions(error_of(as_text, { [true] = 1 }), "fits neither")
      mentions(error_of(resource.encode, {}, "lua", { keys = "text" }), 'only for "json"')
    end)

    it("writes [] back as it was read, however the table came", function()
      local root = box.write("a.json", '{ "a": [], "b": {}, "c": { "d": [], "e": [1] } }')
      local function written(value)
        return (resource.encode(value, "json"):gsub('[%s"]', ""))
      end
      assert(resource.pack(box.path "a.json", box.path "a.res"))
      local ways = { root, resource.get(root), resource.copy(root), resource.proxy "a.res" }
      ways[#ways + 1] = resource.decode(resource.encode(root, "json"), "json")
      for _, value in ipairs(ways) do
        assert.equal("{a:[],b:{},c:{d:[],e:[1]}}", written(value))
      end
      local patched = resource.patch(root, { c = { e = { 2 } } })
      assert.equal("{a:[],b:{},c:{d:[],e:[2]}}", written(patched))
      assert.equal("{a:[],b:{},c:{d:[],e:[1]}}", written(resource.patch(root, { a = {} })))
      assert.equal(
        resource.encode({ a = {}, b = {}, c = { d = {}, e = { 1 } } }),
        resource.encode(root)
      )
    end)

    it("writes [] as the last reload of a live table had it", function()
      local live = resource.get(box.write("a.json", '{ "a": [], "b": {}, "c": [1] }'))
      assert(resource.reload(box.write("a.json", '{ "a": {}, "b": [], "c": [] }')))
      assert.equal("{a:{},b:[],c:[]}", (resource.encode(live, "json"):gsub('[%s"]', "")))
    end)

    it("nests 200 tables and no more", function()
      local value = {}
      for _ = 2, 200 do
        value = { value }
      end
      assert.same(value, resource.decode(resource.encode(value)))
      mentions(error_of(resource.encode, { value }), "200")
    end)

    it("writes proxies as copy would, and ref as a reference", function()
      local root = box.write("a.json", '{ "own": { "x": 1 }, "far": { "$ref": "b.json:part" } }')
      local value = { data = root.own, file = root, link = resource.ref(root.own) }
      for _, syntax in ipairs({ "binary", "json", "lua" }) do
        local back = resource.decode(resource.encode(value, syntax), syntax)
        assert.same({ x = 1 }, back.data)
        assert.is_true(rawequal(root, back.file) and rawequal(root.own, back.link))
        back = resource.decode(resource.encode(resource.copy(root), syntax), syntax)
        assert.equal("b.json:part", tostring(back.far))
      end
    end)
  end)

  describe("decode", function()
    it("links a reference to the value itself", function()
      local value = resource.decode('{ "a": { "$ref": ":b.1" }, "b": [{ "x": false }] }', "json")
      assert.is_true(rawequal(value.a, value.b[1]))
      assert.is_false(value.a.x)
      mentions(error_of(resource.decode, '{ "a": { "$ref": ":a" } }', "json"), "$ref")
    end)

    it("passes on why a file could not be read", function()
      mentions(error_of(resource.decode, io.open(box.path "slot1.sav")), "slot1.sav")
    end)

    it("says what is wrong with its bytes", function()
      mentions(error_of(resource.decode, '{\n "a": }', "json"), "line 2, column 7")
      mentions(error_of(resource.decode, "{}"), "magic")
      mentions(error_of(resource.decode, resource.encode({}):sub(1, -2)), "truncated")
    end)
  end)

  it("save picks the syntax, makes folders, and leaves the old file after an error", function()
    local path = box.path "new/folder/a.JSON"
    resource.save(path, { hp = 1 })
    mentions(error_of(resource.save, path, { hp = print }), path, "hp")
    mentions(error_of(resource.save, path, 1), "table")
    mentions(error_of(resource.save, box.path "a.csv", {}), "csv cannot be written")
    assert.same({ hp = 1 }, require("cjson").decode(sandbox.read_file(path)))
    resource.save(box.path "a.save", { hp = 2 })
    assert.equal(2, resource.proxy("a.save").hp)
  end)

  it("save refuses a reference as the root, which could not be loaded", function()
    mentions(error_of(resource.save, box.path "a.res", resource.ref "b.json"), "not a reference")
    assert.same({}, resource.list())
  end)

  describe("a blob", function()
    it("has a length, parts and a pointer", function()
      local blob = resource.blob "a\0cde"
      assert.same({ 5, "a\0cde" }, { #blob, blob:string() })
      for first = -7, 7 do
        for last = -7, 7 do
          assert.equal(("a\0cde"):sub(first, last), blob:string(first, last))
        end
      end
      assert.equal("userdata", type(blob:pointer()))
      assert.equal(blob:pointer(), resource.copy({ blob })[1]:pointer())
      mentions(error_of(blob.string, 1), "colon")
    end)

    it("hurries the collector when a large one is unloaded, unless that is stopped", function()
      box.write("large.bin", ("x"):rep(2 ^ 22))
      local code = [[
        resource.configure({ mmap = false })
        local ballast, blobs, most = ("b"):rep(2 ^ 23), setmetatable({}, { __mode = "v" }), 0
        local function churn(times)
          for turn = 1, times do
            blobs[turn] = resource.proxy("large.bin").bytes
            resource.unload "large.bin"
            local alive = 0
            for _ in pairs(blobs) do alive = alive + 1 end
            most = math.max(most, alive)
          end
        end
        collectgarbage()
        churn(100)
        print(most < 60, #ballast > 0)
        collectgarbage() collectgarbage("stop")
        churn(70)
        print(most)
      ]]
      assert.equal("true\ttrue\n70\n", child.run(box, child.CAPPED, code))
    end)

    it("keeps its bytes after its file is unloaded", function()
      box.write("mesh.bin", "vertices")
      local files = {
        box.write("a.json", '{ "bytes": { "$blob": "./mesh.bin" } }'),
        box.write("b.res", { bytes = resource.blob "vertices" }),
        resource.proxy "mesh.bin",
      }
      for _, root in ipairs(files) do
        local blob = root.bytes
        resource.unload(root)
        sandbox.heap()
        assert.equal("vertices", blob:string())
        assert.is_true(blob == root.bytes)
      end
    end)
  end)
end)
