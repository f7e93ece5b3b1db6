local sandbox = require "sandbox"

local error_of, mentions = sandbox.error_of, sandbox.mentions

describe("patch", function()
  local box, resource, patch, orc

  before_each(function()
    box = sandbox.new()
    resource = box.resource
    patch = resource.patch
    orc = box.write("orc.json", {
      name = "orc",
      stats = { hp = 30, resist = { fire = 1 } },
      tags = { "a", "b", "c" },
      target = resource.null,
    })
  end)

  after_each(function()
    box.close()
  end)

  it("copies only the tables along the changed keys, cold or warm", function()
    for _ = 1, 3 do
      local patched = patch(orc, { stats = { hp = 50 } })
      assert.is_false(resource.is_proxy(patched) or resource.is_proxy(patched.stats))
      assert.equal(50, patched.stats.hp)
      assert.equal(orc.tags, patched.tags)
      assert.equal(orc.stats.resist, patched.stats.resist)
      assert.equal(30, orc.stats.hp)
    end
  end)

  it("makes a first level that is free for ordinary Lua", function()
    local own = patch(orc.stats, {})
    own.hp, own.mana = nil, 5
    assert.same({ mana = 5, resist = { fire = 1 } }, resource.copy(own))
    assert.same({ hp = 30, resist = { fire = 1 } }, resource.copy(orc.stats))
  end)

  it("leaves copied levels as snapshots, and the rest live", function()
    local patched = patch(orc, { name = "boss" })
    box.write("orc.json", { name = "new", stats = { hp = 31 }, tags = {}, target = 1 })
    assert(resource.reload(orc))
    assert.equal(resource.null, patched.target)
    assert.equal(31, patched.stats.hp)
  end)

  it("changes a runtime table in place, and copies the proxies in it", function()
    local inner = { x = 1 }
    local value = { inner = inner, stats = orc.stats }
    assert.equal(value, patch(value, { inner = { x = false }, stats = { hp = 1 } }))
    assert.equal(inner, value.inner)
    assert.same({ false, 1, 30 }, { inner.x, value.stats.hp, orc.stats.hp })
  end)

  it("refuses a key that is not there, with the path and the near match", function()
    local message = error_of(function()
      patch(orc, { stats = { hpp = 50 } })
    end)
    mentions(message, "patch_spec.lua:", "orc.json:stats.hpp", 'did you mean "hp"')
    mentions(error_of(patch, { a = { hp = 1 } }, { a = { zzz = 1 } }), "a.zzz", "$set")
    mentions(error_of(patch, { s = orc.stats }, { s = { hpp = 1 } }), "orc.json:stats.hpp")
    mentions(error_of(patch, orc, { tags = { ["2"] = "x" } }), "the number 2")
    mentions(error_of(patch, orc, { [{}] = 1 }), "there is no key")
    mentions(error_of(patch, orc, { ["$sett"] = {} }), 'did you mean "$set"')
    mentions(error_of(patch, orc, { stats = { ["$prefab"] = "a" } }), "instantiate")
  end)

  it("says what was meant by a path, a position or a name in the wrong place", function()
    mentions(error_of(patch, orc, { ["stats.hp"] = 1 }), "not a path")
    mentions(error_of(patch, orc, { tags = { [0] = "z" } }), "keys 1 to 3")
    mentions(error_of(patch, orc, { tags = { ["$remove"] = { "a" } } }), "keys 1 to 3")
    mentions(error_of(patch, { kin = orc }, { kin = "elf.json" }), "a reference; use a proxy")
  end)

  it("stores a ref as a proxy that is saved as a reference", function()
    local ref = resource.ref(orc.stats)
    local patched = patch(orc, { tags = ref, target = { at = ref } })
    assert.same({ 30, 30 }, { patched.tags.hp, patched.target.at.hp })
    local saved = box.write("saved.json", patched)
    assert.is_true(saved.tags == orc.stats and saved.target.at == orc.stats)
  end)

  it("refuses a table for a non-table, and the reverse", function()
    mentions(error_of(patch, orc, { name = {} }), "orc.json:name", "a table cannot replace")
    mentions(error_of(patch, orc, { name = orc.stats }), "a table cannot replace")
    mentions(error_of(patch, orc, { stats = 5 }), "orc.json:stats", "5 cannot replace a table")
    assert.equal(5, patch(orc, { name = 5 }).name)
  end)

  it("refuses arguments of other kinds", function()
    mentions(error_of(patch, "orc.json", {}), "patch: the value must be")
    mentions(error_of(patch, nil, {}), "patch: the value must be")
    mentions(error_of(patch, {}, resource.opaque({})), "metatable")
    mentions(error_of(patch, resource.ref(orc.stats), {}), "metatable")
    mentions(error_of(patch, orc), "patch: the changes must be")
  end)

  it("changes an object's own keys in place, and nothing that it inherits", function()
    local class = { limits = { hp = 99 } }
    local object = setmetatable({ stats = orc.stats, x = 1 }, { __index = class })
    assert.equal(object, patch(object, { stats = { hp = 1 }, x = 2 }))
    assert.same({ 1, 2, 99 }, { object.stats.hp, object.x, object.limits.hp })
    local entity = setmetatable(resource.instantiate(orc), { __index = class })
    for _, target in ipairs({ object, entity }) do
      mentions(error_of(patch, target, { limits = { hp = 1 } }), 'no key "limits"')
    end
    assert.equal(99, class.limits.hp)
  end)

  it("says what to give in place of $ref, or of a value to remove", function()
    mentions(error_of(patch, orc, { stats = { ["$ref"] = "a.json" } }), "give a proxy")
    mentions(error_of(patch, orc.tags, { ["$remove"] = { "a" } }), "1 to 3", "not values")
  end)

  it("replaces a subtree with a proxy", function()
    assert.equal(orc.tags, patch(orc, { stats = orc.tags }).stats)
  end)

  it("lets null replace, and be replaced by, anything", function()
    local null = resource.null
    local patched = patch(orc, { stats = null, name = null, target = { x = 1 } })
    assert.same({ null, null, { x = 1 } }, { patched.stats, patched.name, patched.target })
    mentions(error_of(patch, orc, { target = { ["$set"] = { x = 1 } } }), "null has no keys")
  end)

  it("stores handles as they are", function()
    local handle = resource.opaque({ hp = 1 })
    local patched = patch(orc, { stats = handle, name = print, target = { held = handle } })
    assert.equal(handle, patched.stats)
    assert.equal(print, patched.name)
    assert.equal(handle, patched.target.held)
    mentions(error_of(patch, patched, { stats = { hp = 2 } }), "cannot replace a handle")
  end)

  it("adds, replaces whole and removes with $set and $remove, at any level", function()
    local patched = patch(orc, {
      ["$remove"] = { "target" },
      ["$set"] = { name = { first = "Ug" } },
      stats = { ["$set"] = { mana = 3, resist = { ice = 2 } }, ["$remove"] = { "hp" } },
    })
    assert.same({
      name = { first = "Ug" },
      stats = { mana = 3, resist = { ice = 2 } },
      tags = { "a", "b", "c" },
    }, resource.copy(patched))
  end)

  it("closes the gap in a list, counting positions as they were", function()
    local changes = { ["$remove"] = { 3, 1 }, ["$set"] = { [4] = "d" }, [2] = "B" }
    assert.same({ "B", "d" }, patch(orc.tags, changes))
    assert.same({ "B", "d" }, patch({ "a", "b", "c" }, changes))
    local by_id = { "a", "b", [1001] = "c" }
    assert.same({ [2] = "b", [1001] = "c" }, patch(by_id, { ["$remove"] = { 1 } }))
  end)

  it("refuses a bad $set or $remove", function()
    mentions(error_of(patch, orc, { ["$remove"] = { "nane" } }), 'did you mean "name"')
    mentions(error_of(patch, orc, { ["$remove"] = "name" }), "a list of keys")
    mentions(error_of(patch, orc, { ["$remove"] = { name = true } }), "a list of keys")
    mentions(error_of(patch, orc, { ["$set"] = false }), "a table of keys and values")
    mentions(error_of(patch, orc, { name = "x", ["$remove"] = { "name" } }), "changed twice")
  end)

  it("reaches data named $set through $set", function()
    local odd = box.write("odd.json", { ["$set"] = 1 })
    assert.same({ ["$set"] = 2 }, patch(odd, { ["$set"] = { ["$set"] = 2 } }))
  end)

  it("is all or nothing", function()
    local value = { a = { 1, 2 }, b = { x = 1 }, c = 1, stats = orc.stats }
    for _, bad in ipairs({ "a", "b", "stats" }) do
      local changes = { a = { ["$remove"] = { 1 } }, b = { x = 2 }, c = 2, stats = { hp = 1 } }
      changes[bad].absent = 1
      error_of(patch, value, changes)
      assert.same({ { 1, 2 }, { x = 1 }, 1 }, { value.a, value.b, value.c })
      assert.equal(orc.stats, value.stats)
    end
  end)

  it("neither modifies nor keeps the changes", function()
    local changes = { target = { at = { 1 } }, ["$set"] = { bag = { { 2 } } } }
    local patched = patch(orc, changes)
    patched.target.at[1], patched.bag[1][1] = 0, 0
    assert.same({ target = { at = { 1 } }, ["$set"] = { bag = { { 2 } } } }, changes)
  end)

  it("reads changes that are parts of the value as they were", function()
    local value = { a = { x = 1 }, b = { x = 2 } }
    assert.same({ a = { x = 2 }, b = { x = 1 } }, patch(value, { a = value.b, b = value.a }))
  end)

  it("keeps every change to a table that is reached twice", function()
    local shared = { stats = orc.stats }
    local changes = { a = { stats = { hp = 1 } }, b = { stats = { resist = { fire = 2 } } } }
    patch({ a = shared, b = shared }, changes)
    assert.same({ hp = 1, resist = { fire = 2 } }, shared.stats)
  end)

  it("refuses cyclic changes", function()
    local loop = {}
    loop.next = loop
    mentions(error_of(patch, orc, { target = loop }), "cyclic")
    mentions(error_of(patch, loop, loop), "cyclic")
    local ring = box.write("ring.json", '{ "next": { "$ref": "ring.json" } }')
    mentions(error_of(patch, ring, loop), "cyclic")
  end)

  it("reads a proxy of changes as data, by the rules of a file", function()
    local mod = box.write("mod.json", '{ "stats": { "hp": 9 }, "tags": ["z"] }')
    local patched = patch(orc, mod)
    assert.same({ hp = 9, resist = { fire = 1 } }, resource.copy(patched.stats))
    assert.same({ "z" }, patched.tags)
    assert.same({ "a", "x", "c" }, patch(orc.tags, box.write("one.json", '{ "2": "x" }')))
    local stale = box.write("stale.json", '{ "stats": { "hpp": 9 } }')
    mentions(error_of(patch, orc, stale), "stale.json:stats.hpp", "orc.json:stats.hpp")
  end)

  it("loads what it copies, never a placeholder, and nothing that it only refers to", function()
    resource.register("unit", { syntax = "json", mode = "async", placeholder = { hp = 0 } })
    local unit = box.write("a.unit", '{ "hp": 5, "mp": 1, "kin": { "$ref": "orc.json" } }')
    assert.equal(0, unit.hp)
    local patched = patch(unit, { mp = 2 })
    assert.equal(5, patched.hp)
    assert.equal(orc, patched.kin)
    assert.equal("unloaded", resource.status(orc))
  end)

  it("keeps references as references when the result is saved over its own file", function()
    local text = '{ "n": 1, "own": { "x": 1 }, "kin": { "$ref": "orc.json:stats" } }'
    local unit = box.write("unit.json", text)
    for _ = 1, 3 do
      box.write("unit.json", patch(unit, { n = 2 }))
      mentions(sandbox.read_file(box.path "unit.json"), "orc.json:stats", '"x"')
    end
    assert.equal(7, patch(unit, { kin = { hp = 7 } }).kin.hp)
    assert.equal(30, orc.stats.hp)
  end)

  describe("with a table that a sibling refers to", function()
    local function written(value)
      return (resource.encode(value, "json"):gsub('[%s"]', ""))
    end

    local MODES = '{ "a": { "$ref": ":b" }, "b": { "x": 1 }, "c": { "$ref": ":b" }, "n": 1 }'
    local CHANGED = "{a:{$ref:modes.json:b},b:{x:1},c:{$ref:modes.json:b},n:2}"

    it("keeps its data, however the level came", function()
      local modes = box.write("modes.json", MODES)
      for _ = 1, 12 do
        for _, source in ipairs({ modes, resource.rows(modes), resource.get(modes) }) do
          local patched = patch(source, { n = 2 })
          assert.equal(CHANGED, written(patched))
          assert.equal(CHANGED, written(resource.copy(patched)))
          assert.equal(CHANGED, written(patch({}, { ["$set"] = { own = patched } }).own))
        end
        assert.equal(CHANGED, written(resource.instantiate(modes, { n = 2 })))
        assert.same({ ["$prefab"] = "modes.json" }, resource.to_prefab(resource.instantiate(modes)))
      end
    end)

    it("keeps its data when it is put back", function()
      local modes = box.write("modes.json", MODES)
      for _, read in ipairs({ resource.get, resource.copy, resource.spawn }) do
        assert.equal(CHANGED, written(patch(read(modes), { b = modes.b, n = 2 })))
      end
    end)

    it("keeps its data when the reference is new", function()
      local plain = box.write("plain.json", '{ "b": { "x": 1 } }')
      local link, expected =
        resource.ref(plain.b), "{a:{$ref:plain.json:b},b:{x:1},c:{$ref:plain.json:b}}"
      for _, value in ipairs({ plain, patch(plain, {}) }) do
        assert.equal(expected, written(patch(value, { ["$set"] = { a = link, c = link } })))
      end
      local made = patch({}, { ["$set"] = { own = { a = link, b = plain.b, c = link } } })
      assert.equal(expected, written(made.own))
    end)

    it("keeps its data when its list closes a gap", function()
      local list = box.write("list.json", '[{ "$ref": ":2" }, { "x": 1 }, 3]')
      for _, value in ipairs({ list, patch(list, {}) }) do
        assert.equal("[{x:1},3]", written(patch(value, { ["$remove"] = { 1 } })))
      end
    end)

    it("takes no reference to another file for such a table", function()
      local link = '{ "$ref": "items.json:2" }'
      local list = box.write("list.json", "[0, " .. link .. ", " .. link .. "]")
      for _ = 1, 3 do
        local shorter = patch(list, { ["$remove"] = { 1 } })
        assert.equal("[{$ref:items.json:2},{$ref:items.json:2}]", written(shorter))
      end
    end)
  end)

  it("copies the whole of a wide level", function()
    local wide = {}
    for id = 1, 5000 do
      wide["k" .. id] = id
    end
    local proxy = box.write("wide.res", wide)
    assert.equal(7, proxy.k7)
    wide.k9 = 0
    assert.same(wide, patch(proxy, { k9 = 0 }))
  end)
end)
