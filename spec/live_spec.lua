local child = require "child"
local engine = require "engine"
local exact = require "exact"
local sandbox = require "sandbox"

local error_of, mentions = sandbox.error_of, sandbox.mentions

local function rows_of(count)
  local list = {}
  for id = 1, count do
    list[id] = { id = id, kind = id % 2 == 0 and "even" or "odd", stats = { atk = 1 } }
  end
  return list
end

local function collect()
  for _ = 1, 4 do
    collectgarbage()
  end
end

local box, resource

local function reload(name, content)
  assert(resource.reload(box.write(name, content)))
end

local function open()
  box = sandbox.new({ idle_time = 10, sample_period = 1 })
  resource = box.resource
end

local function close()
  box.close()
end

describe("get", function()
  before_each(open)
  after_each(close)

  it("gives tables with no metatable and no hidden key, at any depth", function()
    local original = { 1, "two", { { 3 } }, [0.5] = {}, [true] = false, deep = { a = { b = 1.5 } } }
    box.write("a.res", original)
    exact.same(original, resource.get "a.res")
    exact.same(original.deep, resource.get "a.res:deep")
  end)

  it("gives one table for each path, even while only a nested one is held", function()
    box.write("a.json", '{ "b": { "c": {} }, "link": { "$ref": ":b" } }')
    local inner = resource.get "a.json:b.c"
    inner.mine = true
    collect()
    assert.is_true(rawequal(inner, resource.get("a.json").b.c))
    collect()
    assert.is_true(rawequal(inner, resource.rows("a.json").b.c))
    assert.is_true(rawequal(inner, resource.get "a.json:link.c"))
    assert.is_true(rawequal(inner, resource.get(inner)))
    assert.is_true(rawequal(resource.get "a.json:b", resource.rows("a.json").b))
  end)

  it("keeps references as proxies, and blobs and null as they are", function()
    box.write("bytes.bin", "abc")
    box.write("b.json", '{ "x": { "y": 1 } }')
    local text = '{ "ref": { "$ref": "b.json:x" }, "blob": { "$blob": "bytes.bin" }, "no": null }'
    box.write("a.json", text)
    for _, root in ipairs({ resource.get "a.json", resource.rows "a.json" }) do
      assert.is_true(rawequal(resource.proxy "b.json:x", root.ref))
      assert.same({ "abc", resource.null }, { root.blob:string(), root.no })
    end
    assert.equal("unloaded", resource.status "b.json")
    assert.equal("b.json:x", tostring(resource.copy(resource.get "a.json").ref))
  end)

  it("makes equal rows separate tables, which change separately", function()
    box.write("a.res", { { tags = { "x" } }, { tags = { "x" } } })
    local list = resource.get "a.res"
    assert.is_false(rawequal(list[1], list[2]) or rawequal(list[1].tags, list[2].tags))
    reload("a.res", { { tags = { "x" } }, { tags = { "y" } } })
    list[1].tags[2] = "mine"
    assert.same({ { tags = { "x", "mine" } }, { tags = { "y" } } }, list)
  end)

  it("blocks whatever the mode, and follows a loader's handles", function()
    engine.new(resource, { mode = "async", placeholder = { handle = "checker" } })
    box.write("a.tex", engine.texture "red")
    local size, texture = resource.rows("a.tex").size, resource.get "a.tex"
    assert.same({ "red", 3 }, { texture.handle.color, size.width })
    reload("a.tex", engine.texture "green")
    assert.same({ "green", 5 }, { texture.handle.color, size.width })
    assert.is_true(rawequal(size, texture.size))
  end)

  it("raises what a proxy raises", function()
    box.write("broken.json", '{\n "a": }')
    box.write("a.json", '{ "stats": { "hp": 1 }, "loop": { "$ref": ":loop" } }')
    box.write("bad.json", '{ "in": { "bad": { "$ref": "../../x.json" } } }')
    for _, path in ipairs({
      "b.json",
      "broken.json",
      "a.json:stast",
      "a.json:stats.hp",
      "a.json:loop",
    }) do
      local expected = sandbox.error_reading(resource.proxy(path), 1):match(": (.*)")
      assert.equal(expected, error_of(resource.get, path):match(": (.*)"))
      assert.equal(expected, sandbox.error_reading(resource.rows(path), 1):match(": (.*)"))
    end
    mentions(error_of(resource.get, "bad.json"), "bad.json:in.bad: bad $ref")
    mentions(sandbox.error_reading(resource.rows "bad.json", "in"), "bad.json:in.bad: bad $ref")
    mentions(error_of(resource.get, {}), "get: expected a proxy or a path")
  end)

  it("refuses a loader's table that contains itself, and says where", function()
    resource.register("made", {
      syntax = "none",
      load = function()
        local tree = { inner = {} }
        tree.inner.owner = tree
        return tree
      end,
    })
    mentions(error_of(resource.get, "a.made"), "a.made:inner.owner", "cyclic")
  end)

  it("keeps a file from eviction while any of its tables is held", function()
    box.write("a.res", rows_of(3))
    local held = { resource.get("a.res")[2].stats }
    collect()
    box.pass(30)
    assert.equal("loaded", resource.status "a.res")
    assert.equal(1, table.remove(held).atk)
    collect()
    box.pass(2)
    assert.equal("unloaded", resource.status "a.res")
  end)

  it("leaves plain tables after unload", function()
    box.write("a.json", '{ "hp": 1 }')
    local old = resource.get "a.json"
    assert.is_false(rawequal(old, resource.patch(old, { hp = 2 })))
    resource.unload "a.json"
    assert.is_true(rawequal(old, resource.patch(old, { hp = 3 })))
    assert.is_false(rawequal(old, resource.get "a.json"))
    reload("a.json", '{ "hp": 4 }')
    assert.equal(3, old.hp)
  end)
end)

describe("a live table", function()
  before_each(open)
  after_each(close)

  it("gets only the entries whose stored value changed", function()
    box.write("a.json", '{ "same": 1, "changed": 1, "gone": 1, "kind": 1, "in": { "x": 1 } }')
    local root, class = resource.get "a.json", { __newindex = error }
    local inner = root["in"]
    root.same, root.changed, root.added = "mine", "mine", "mine"
    setmetatable(root, class)
    reload("a.json", '{ "same": 1, "changed": 2, "new": [3], "kind": {}, "in": { "x": 2 } }')
    assert.is_true(rawequal(class, getmetatable(root)) and rawequal(inner, root["in"]))
    local expected = { same = "mine", changed = 2, added = "mine", new = { 3 }, kind = {} }
    expected["in"] = { x = 2 }
    exact.same(expected, setmetatable(root, nil))
    assert.is_true(rawequal(root.new, resource.get "a.json:new"))
  end)

  it("tells 1 from 1.0, and a blob from one with other bytes", function()
    box.write("a.res", { n = 1, same = resource.blob "a", other = resource.blob "b" })
    local root = resource.get "a.res"
    root.same = "mine"
    reload("a.res", { n = 1.0, same = resource.blob "a", other = resource.blob "c" })
    exact.same({ n = 1.0, same = "mine", other = resource.blob "c" }, root)
  end)

  it("keeps its contents while its path is gone, and follows again when that is back", function()
    box.write("a.json", '{ "b": { "x": 1, "y": 1 } }')
    local inner = resource.get "a.json:b"
    inner.y = "mine"
    reload("a.json", '{ "b": 5 }')
    reload("a.json", "{}")
    assert.same({ x = 1, y = "mine" }, inner)
    reload("a.json", '{ "b": { "x": 2, "y": 1 } }')
    assert.same({ x = 2, y = "mine" }, inner)
    assert.is_true(rawequal(inner, resource.get("a.json").b))
  end)

  it("follows the watcher and mounts", function()
    box.write("a.json", '{ "hp": 1 }')
    box.write("mod/a.json", '{ "hp": 3 }')
    local root = resource.get "a.json"
    resource.watch()
    box.write("a.json", '{ "hp": 22 }')
    box.pass(3)
    assert.equal(22, root.hp)
    resource.mount(box.path "mod")
    assert.equal(3, root.hp)
    resource.unmount(box.path "mod")
    resource.unmount(box.folder)
    assert.same({ "failed", 22 }, { resource.status "a.json", root.hp })
    box.write("a.json", '{ "hp": 4 }')
    resource.mount(box.folder)
    assert.equal(4, root.hp)
  end)

  it("switches with the other files of its reload, before any loader or listener runs", function()
    local a, b, seen = nil, nil, {}
    local function look()
      seen[#seen + 1] = a and a.v .. b.v
      return {}
    end
    resource.register("made", { syntax = "none", load = look, unload = look })
    resource.load "first.made"
    a, b =
      resource.get(box.write("a.json", '{ "v": 1 }')),
      resource.get(box.write("b.json", '{ "v": 1 }'))
    resource.on("reload", look)
    box.write("a.json", '{ "v": 2 }')
    box.write("b.json", '{ "v": 2 }')
    assert(resource.reload({ "first.made", "a.json", "b.json" }))
    assert.same({ "22", "22", "22", "22", "22" }, seen)
  end)

  it("is as it was after a reload that fails, whatever a loader saw meanwhile", function()
    local seen
    resource.register("made", {
      syntax = "none",
      load = function()
        seen = resource.get("a.json").hp
        assert(seen < 5, "too strong")
        return {}
      end,
    })
    box.write("a.json", '{ "hp": 1, "mine": 1, "in": { "x": 1 } }')
    local root = resource.get "a.json"
    local inner = root["in"]
    resource.load "x.made"
    root.mine = "mine"
    box.write("a.json", '{ "hp": 9, "mine": 2, "new": {} }')
    mentions(select(2, resource.reload "a.json"), "too strong")
    assert.same({ 9, { hp = 1, mine = "mine", ["in"] = { x = 1 } } }, { seen, root })
    reload("a.json", '{ "hp": 2, "mine": 1, "in": { "x": 2 } }')
    assert.same({ hp = 2, mine = "mine", ["in"] = { x = 2 } }, root)
    assert.is_true(rawequal(inner, root["in"]))
  end)

  it("fails a reload that it cannot follow, but only while it is held", function()
    box.write("a.json", '{ "good": { "v": 1 }, "bad": { "v": 1 } }')
    local held = { resource.get "a.json:good", resource.rows("a.json").bad }
    box.write("a.json", '{ "good": { "v": 2 }, "bad": { "v": [{ "$ref": "../../x" }] } }')
    mentions(select(2, resource.reload "a.json"), "a.json:bad.v.1: bad $ref")
    assert.same({ { v = 1 }, { v = 1 } }, held)
    held[2] = nil
    assert(resource.reload "a.json")
    assert.same({ { v = 2 } }, held)
  end)

  it("follows a loader that returns the same table again", function()
    resource.register("made", {
      syntax = "none",
      load = function()
        return { config = resource.get "a.json" }
      end,
    })
    box.write("a.json", '{ "hp": 1 }')
    local made = resource.get "x.made"
    reload("a.json", '{ "hp": 2 }')
    assert.same({ config = { hp = 2 } }, made)
  end)

  it("is replaced whole after its mapped file was overwritten in place", function()
    local function write(version)
      local list = rows_of(3)
      list[2]["v" .. version], list.padding = version, resource.blob(("x"):rep(2 ^ 21))
      box.write("a.res", resource.encode(list))
    end
    write(1)
    local row = resource.rows("a.res")[2]
    write(2)
    assert(resource.reload "a.res")
    assert.same({ id = 2, kind = "even", stats = { atk = 1 }, v2 = 2 }, row)
  end)

  it("stands for its path", function()
    box.write("a.json", '["x", "y"]')
    local list = resource.get "a.json"
    resource.register("made", {
      syntax = "none",
      load = function()
        return { resource.get(list)[1] }
      end,
    })
    local made = resource.get "x.made"
    box.write("a.json", '["z"]')
    assert(resource.reload(list))
    assert.same({ { "z" }, { "z" } }, { list, made })
  end)

  it("is patched as a proxy is", function()
    box.write("a.json", '{ "stats": { "hp": 1 }, "tags": ["a"], "buff": { "stats": { "hp": 7 } } }')
    local root = resource.get "a.json"
    for _, changes in ipairs({ { stats = { hp = 2 } }, { stats = { ["$set"] = { hp = 2 } } } }) do
      local patched = resource.patch(root, changes)
      assert.same({ 1, 2 }, { root.stats.hp, patched.stats.hp })
      assert.is_true(rawequal(root.tags, patched.tags))
      assert.is_true(rawequal(patched, resource.patch(patched, { tags = { "b" } })))
      assert.same({ "a", "b" }, { root.tags[1], patched.tags[1] })
    end
    assert.equal(7, resource.patch(root, root.buff).stats.hp)
    assert.is_true(rawequal(root.tags, resource.patch({ list = {} }, { list = root.tags }).list))
    mentions(error_of(resource.patch, root.stats, { hpp = 1 }), "a.json:stats.hpp", '"hp"')
    root.extra = { n = 1 }
    assert.same({ 2, 1 }, { resource.patch(root, { extra = { n = 2 } }).extra.n, root.extra.n })
    setmetatable(root.stats, {})
    assert.same({ 3, 1 }, { resource.patch(root.stats, { hp = 3 }).hp, root.stats.hp })
  end)
end)

describe("rows", function()
  before_each(open)
  after_each(close)

  it("is a proxy, and is accepted wherever one is", function()
    local proxy, list = box.write("a.res", rows_of(100)), resource.rows "a.res"
    assert.equal("unloaded", resource.status(list))
    assert.same({ true, "a.res", 100 }, { resource.is_proxy(list), tostring(list), #list })
    assert.is_true(rawequal(list, resource.rows(proxy)) and rawequal(list, resource.load(list)))
    assert.is_true(rawequal(proxy, resource.proxy(list)))
    exact.same(rows_of(100), sandbox.walk(list))
    exact.same(rows_of(100), resource.copy(list))
    exact.same(rows_of(100), resource.decode(resource.encode(list)))
    assert.equal(5, resource.patch(list, { { id = 5 } })[1].id)
    assert.same({ 1, 1, 0 }, { resource.request(list):wait() })
    mentions(error_of(rawget(getmetatable(list), "__newindex"), list, 1), "a.res:1 is read-only")
  end)

  it("is one proxy for each path while it is held, and goes with its holder", function()
    local root = box.write("a.res", { list = rows_of(3) })
    local subject = root.list
    local list = resource.rows(subject)
    local weak = setmetatable({ list }, { __mode = "v" })
    collect()
    assert.is_true(rawequal(list, resource.rows "a.res:list") and list[2].id == 2)
    list = nil -- luacheck: ignore
    collect()
    assert.is_nil(weak[1])
    assert.equal(3, #subject)
  end)

  it("reads keyed rows, and through a reference", function()
    local keyed = {}
    for id, row in ipairs(rows_of(300)) do
      keyed["item " .. id] = row
    end
    box.write("a.res", { keyed = keyed, link = resource.ref "a.res:keyed" })
    exact.same(keyed, sandbox.walk(resource.rows "a.res:link"))
    assert.is_true(
      rawequal(resource.rows("a.res:link")["item 7"], resource.get("a.res").keyed["item 7"])
    )
    assert.is_nil(resource.rows("a.res:keyed").absent)
  end)

  it("makes only the rows that are read, or that come next", function()
    box.write("a.res", { { 1 }, { 2 }, rows_of(20000), rows_of(20000) })
    local list = resource.load(resource.rows "a.res")
    local before = sandbox.heap()
    collectgarbage("stop")
    local sum = list[1][1] + list[2][1]
    local grown = collectgarbage("count") - before
    collectgarbage("restart")
    assert.is_true(sum == 3 and grown < 100, grown)
  end)

  for _, with_update in ipairs({ true, false }) do
    it("lets rows go " .. (with_update and "with" or "without") .. " calls of update", function()
      box.write("a.res", rows_of(50000))
      local list = resource.load(resource.rows "a.res")
      collect()
      local before, held = sandbox.heap(), list[77]
      for id = 1, #list do
        assert(list[id].id == id)
      end
      for _ = 1, 5 do
        assert.is_true(rawequal(held, list[77]))
        box.pass(with_update and 1 or 0)
        collectgarbage()
      end
      assert.is_true(sandbox.heap() - before < 200, sandbox.heap() - before)
      assert.is_true(rawequal(held.stats, resource.get "a.res:77.stats"))
    end)
  end

  for start, limit in pairs({ [""] = 3000, ["resource.update(0)"] = 50000 }) do
    local when = start == "" and "" or ", though update is called"
    it("holds few rows during one pass, and holds them from the second on" .. when, function()
      box.write("a.res", rows_of(250000))
      local code = [[
        local list = resource.rows "a.res"
        %s
        local function pass()
          local least, most = math.huge, 0
          for id = 1, #list do
            local heap = list[id].id and collectgarbage("count")
            least, most = math.min(least, heap), math.max(most, heap)
          end
          return least, most
        end
        local _, first = pass()
        pass() pass()
        local least, most = pass()
        print(first < %d or first, least > 50000 or least, most - least < 100 or most - least)
      ]]
      assert.equal("true\ttrue\ttrue\n", child.run(box, child.CAPPED, code:format(start, limit)))
    end)
  end

  for what, start in pairs({
    ["just before"] = "collectgarbage 'stop' list[5].seen = true resource.update(0)",
    ["after a length and"] = "held = #list resource.update(0) list[5].seen = true",
    ["after a collection and"] = "held = list[9] collectgarbage() resource.update(0) "
      .. "list[5].seen = true",
  }) do
    it("keeps a row that was read " .. what .. " the first update", function()
      box.write("a.res", rows_of(100))
      local code = "list = resource.rows 'a.res' %s collectgarbage() print(list[5].seen)"
      assert.equal("true\n", child.run(box, child.CAPPED, code:format(start)))
    end)
  end

  it("gives the row that was asked for, though reading ahead runs the collector", function()
    local code = [[
      if _VERSION >= "Lua 5.4" then collectgarbage("incremental", 1, 1000, 30) end
      collectgarbage("setstepmul", 2 ^ 20)
      local list = resource.load(resource.rows "a.res")
      local count = #list
      collectgarbage("setpause", 0)
      collectgarbage() collectgarbage()
      local sum = 0
      for id = 1, count do sum = sum + list[id].id end
      print(sum)
    ]]
    box.write("a.res", rows_of(10))
    assert.equal("55\n", child.run(box, child.CAPPED, code))
  end)

  it("keeps the rows that are read in every period", function()
    box.write("a.res", rows_of(100))
    local list = resource.rows "a.res"
    local weak = setmetatable({ list[5] }, { __mode = "v" })
    for _ = 1, 20 do
      resource.update(0.5)
      collectgarbage()
      assert.is_true(rawequal(weak[1], list[5]))
    end
  end)
end)

describe("index", function()
  before_each(open)
  after_each(close)

  it("maps each value to the keys of its rows, in iteration order", function()
    local rows =
      { { k = "a" }, { k = 1 }, { k = "a" }, 7, {}, { k = resource.null }, [0] = { k = 1.0 } }
    rows["row 10"], rows["row 2"], rows.off = { k = "a" }, { k = "a" }, { k = false }
    local expected = { a = { 1, 3, "row 2", "row 10" }, { 2, 0 }, [false] = { "off" } }
    box.write("a.res", rows)
    resource.register("made", {
      syntax = "none",
      load = function()
        return rows
      end,
    })
    for _, x in ipairs({ "a.res", resource.rows "a.res", resource.get "a.res", "a.made" }) do
      exact.same(expected, resource.index(x, "k"))
    end
    assert.is_true(rawequal(resource.index("a.res", "k"), resource.index("a.res", "k")))
    assert.same({}, resource.index("a.res", "absent"))
  end)

  it("makes no rows", function()
    resource.load(box.write("a.res", rows_of(20000)))
    resource.index(box.write("small.res", rows_of(1)), "kind")
    local before = sandbox.heap()
    collectgarbage("stop")
    local by_kind = resource.index("a.res", "kind")
    local grown = collectgarbage("count") - before
    collectgarbage("restart")
    assert.is_true(#by_kind.even == 10000 and grown < 500, grown)
  end)

  it("is live, keeps its file, and is in no event or figure", function()
    box.write("a.json", '{ "rows": [{ "k": "a" }, { "k": "b" }] }')
    local log, by_k = box.record_events(), resource.index("a.json:rows", "k")
    local list = by_k.a
    collect()
    box.pass(30)
    reload("a.json", '{ "rows": [{ "k": "c" }, { "k": "a" }, { "k": "a" }] }')
    assert.same({ a = { 2, 3 }, c = { 1 } }, by_k)
    reload("a.json", "{}")
    reload("a.json", '{ "rows": [{ "k": "a" }] }')
    assert.same({ { a = { 1 } }, true }, { by_k, rawequal(list, by_k.a) })
    assert.same({ "load a.json", "reload a.json", "reload a.json", "reload a.json" }, log)
    assert.same({ 1, "a.json" }, { resource.stats().loaded, (next(resource.stats().files)) })
  end)

  it("stops a reload that it cannot follow, but only while it is held", function()
    -- In a coroutine, so that no dead slot of this stack holds it afterwards.
    coroutine.wrap(function()
      local by_k = resource.index(box.write("a.json", '[{ "k": "a" }]'), "k")
      mentions(select(2, resource.reload(box.write("a.json", '[{ "k": [] }]'))), "a.json:1.k")
      assert(by_k.a[1] == 1)
    end)()
    assert(resource.reload "a.json")
  end)

  it("follows rows that are references", function()
    box.write("b.json", '{ "k": "b" }')
    local by_k = resource.index(box.write("a.json", '[{ "k": "a" }, { "$ref": "b.json" }]'), "k")
    reload("b.json", '{ "k": "a" }')
    assert.same({ a = { 1, 2 } }, by_k)
  end)

  it("names a value that cannot be a key, and recovers when that is mended", function()
    box.write("a.json", '[{ "k": "a" }, { "k": ["b"] }]')
    mentions(error_of(resource.index, "a.json", "k"), "a.json:2.k", "it is a table")
    mentions(error_of(resource.index, "a.json:nope", "k"), "a.json:nope")
    mentions(error_of(resource.index, "a.json"), "index: the field must be")
    reload("a.json", '[{ "k": "a" }]')
    assert.same({ a = { 1 } }, resource.index("a.json", "k"))
  end)
end)

describe('null = "drop"', function()
  before_each(open)
  after_each(close)

  local TEXT = '{ "a": null, "b": 1, "list": [1, null, 3], "last": [1, null] }'
  local DROPPED = { b = 1, list = { 1, nil, 3 }, last = { 1 } }

  it("makes a null read as nil, in every way of reading", function()
    local wide = { [500] = resource.null }
    for position = 1, 499 do
      wide[position], wide[position + 500] = position, position
    end
    box.write("wide.res", wide)
    box.write("a.res", resource.decode(TEXT, "json"))
    resource.configure({ null = "drop" })
    for _, proxy in ipairs({ box.write("a.json", TEXT), resource.proxy "a.res" }) do
      for _, read in ipairs({ resource.get, resource.copy, sandbox.walk }) do
        exact.same(DROPPED, read(proxy))
      end
      exact.same(DROPPED, sandbox.walk(resource.rows(proxy)))
      assert.same({ 1, 1 }, { #proxy.list, #proxy.last })
    end
    exact.same(DROPPED, resource.decode(TEXT, "json"))
    wide[500] = nil
    exact.same(wide, sandbox.walk(resource.proxy "wide.res"))
    assert.equal(499, #resource.rows "wide.res")
  end)

  it("is an option of a type too, which outranks that of the manager", function()
    resource.register("loose", { syntax = "json", null = "drop", load = resource.copy })
    exact.same(DROPPED, resource.get(box.write("a.loose", TEXT)))
    assert.equal(resource.null, box.write("a.json", TEXT).a)
    resource.configure({ null = "drop" })
    resource.register("strict", { syntax = "json", null = "keep" })
    assert.equal(resource.null, box.write("a.strict", TEXT).a)
  end)
end)

describe("reads = false", function()
  before_each(open)
  after_each(close)

  it("leaves other proxies warm, and fails a loader that is seen to read", function()
    resource.register("tex", {
      syntax = "json",
      reads = false,
      load = function(tree)
        return { tree.list and resource.list() or tree.other and tree.other[1] }
      end,
    })
    local root = resource.load(box.write("a.json", "[1]"))
    assert.equal(1, root[1])
    local warm = getmetatable(root)
    resource.load(box.write("a.tex", "{}"))
    assert.is_true(rawequal(warm, getmetatable(root)))
    box.write("b.tex", '{ "other": { "$ref": "b.json" } }')
    mentions(error_of(resource.load, "b.tex"), "b.tex: load: ", '"b.json"', "reads = false")
    mentions(error_of(resource.load, box.write("c.tex", '{ "list": true }')), "reads = false")
  end)

  it("is not needed for update to put the same metatables back", function()
    engine.new(resource)
    local root = box.write("a.json", "[1]")
    assert.equal(1, root[1])
    local warm = getmetatable(root)
    resource.request(box.write("a.tex", engine.texture "red"))
    box.settle()
    assert.is_true(rawequal(warm, getmetatable(root)))
  end)
end)

describe("install{ require }", function()
  before_each(open)
  after_each(close)

  it("serves data modules as live tables, and leaves the rest to Lua", function()
    box.write("data/items.lua", "return { hp = 1 }")
    box.write("data/maps/init.lua", "return { 'cave' }")
    box.write("data/packed.lua", resource.encode({ hp = 7 }))
    box.write("data/code.lua", "return { twice = function(n) return 2 * n end }")
    box.write("data/number.lua", "return 5")
    box.write("data/globals.lua", "SPEED = 3")
    box.write("other/data.lua", "return { hp = 1 }")
    for _, glob in ipairs({ '"data/**"', '{ "data.*" }' }) do
      local output = child.run(box, "", [[
        package.path = "./?.lua;" .. package.path
        resource.on("error", print)
        resource.install({ require = ]] .. glob .. [[ })
        local items = require "data.items"
        assert(items == resource.get "data/items.lua")
        assert(require "other.data" ~= resource.get "other/data.lua")
        require "data.globals"
        local twice = require("data.code").twice
        print(require("data.maps")[1], require("data.packed").hp, twice(2), SPEED)
        print((require "data.number"), resource.status "data/code.lua")
        resource.mount({ read = function() return "return { hp = 2 }" end })
        print(items.hp)
      ]])
      assert.equal("cave\t7\t4\t3\n5\tunloaded\n2\n", output)
    end
  end)

  it("says why a module was not found", function()
    box.write("data/items.lua", "return {}")
    local code = 'resource.install({ require = "data" }) print(pcall(require, "data.itmes"))'
    mentions(child.run(box, "", code), "data/itmes.lua: no such file", "data/items.lua")
    mentions(error_of(resource.install, { require = 5 }), "a glob or a list")
  end)
end)

describe("the library", function()
  before_each(open)
  after_each(close)

  it("loads its other parts on first use, though the host has removed require", function()
    box.write("a.prefab", '{ "stats": { "hp": 1 } }')
    local code = [[
      local loaded, print = package.loaded, print
      print(resource.get("a.prefab").stats.hp, loaded["resource.patch"], loaded["resource.reload"])
      package.path, require, package, load, loadstring, next = "", nil, nil, nil, nil, nil
      print(resource.spawn("a.prefab", { stats = { hp = 2 } }).stats.hp, resource.reload "a.prefab")
    ]]
    assert.equal("1\tnil\tnil\n2\ttrue\n", child.run(box, "", code))
  end)

  it("loads under strict globals, with no debug library", function()
    box.write("a.json", "[7]")
    box.write(
      "game.lua",
      [[debug = nil
      setmetatable(_G, { __index = function(_, name) error(name, 2) end, __newindex = error })
      io.write(require("resource").get("a.json")[1])]]
    )
    assert.equal("7", (sandbox.shell(("cd %s && %s game.lua"):format(box.folder, child.LUA))))
  end)
end)
