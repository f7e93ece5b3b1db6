local sandbox = require "sandbox"

local error_of, mentions = sandbox.error_of, sandbox.mentions

describe("a prefab", function()
  local box, resource, instantiate, orc

  local function write_orc(hp, speed)
    return box.write("orc.prefab", {
      name = "orc",
      stats = { hp = hp, speed = speed },
      tags = { "a", "b" },
      loot = { { item = "axe", count = 1 }, { item = "gold", count = 5 } },
    })
  end

  before_each(function()
    box = sandbox.new()
    resource = box.resource
    instantiate = resource.instantiate
    orc = write_orc(30, 2)
    box.write("boss.prefab", '{ "$prefab": "orc.prefab", "stats": { "hp": 90 } }')
    box.write("sword.prefab", '{ "damage": { "min": 1, "max": 4 } }')
    box.write("bow.prefab", '{ "range": { "max": 9 } }')
    box.write(
      "guard.prefab",
      [[{ "stats": { "hp": 5 },
          "weapon": { "$prefab": "sword.prefab", "damage": { "max": 6 } },
          "bag": { "size": { "w": 2 }, "items": [{ "$prefab": "bow.prefab" }, { "gold": 1 }] } }]]
    )
  end)

  after_each(function()
    box.close()
  end)

  describe("that is flat", function()
    it("gives runtime tables whose components are its own proxies", function()
      for _ = 1, 20 do
        local entity = instantiate "orc.prefab"
        assert.is_false(resource.is_proxy(entity))
        assert.is_nil(getmetatable(entity))
        assert.equal(orc.stats, entity.stats)
        assert.same(resource.copy(orc), resource.copy(entity))
        assert.equal("orc.prefab", resource.prefab_of(entity))
        entity.name, entity.stats = nil, nil
      end
    end)

    it("keeps keys of every kind, and its references, however often it is made", function()
      local text = [[return { 1, [0.5] = 2, [true] = false, ['a"b'] = 3, ["end"] = {},
        kin = { ["$ref"] = "orc.prefab:stats" } }]]
      local odd = box.write("odd.lua", text)
      for _ = 1, 20 do
        assert.equal(resource.encode(odd), resource.encode(instantiate(odd)))
      end
    end)

    it("takes overrides, which change no sibling, the prefab or themselves", function()
      local overrides = { stats = { hp = 1 }, ["$set"] = { at = { x = 1 } } }
      local a, b = instantiate(orc, overrides), instantiate(orc, overrides)
      resource.patch(a, { stats = { hp = 2 }, at = { x = 2 } })
      assert.same({ 1, 1, 30 }, { b.stats.hp, b.at.x, orc.stats.hp })
      assert.same({ stats = { hp = 1 }, ["$set"] = { at = { x = 1 } } }, overrides)
      assert.equal(orc.tags, a.tags)
    end)

    it("refuses bad overrides and arguments", function()
      local message = error_of(instantiate, orc, { stats = { hpp = 1 } })
      mentions(message, "orc.prefab:stats.hpp", 'did you mean "hp"')
      mentions(error_of(instantiate, orc, 5), "the overrides must be")
      mentions(error_of(instantiate, orc, { ["$prefab"] = "bow.prefab" }), "not the entity itself")
      mentions(error_of(instantiate, nil), "instantiate: expected a proxy or a path")
      mentions(error_of(instantiate, "ork.prefab"), "ork.prefab")
      mentions(error_of(instantiate, box.write("a.unit", "{}")), "a.unit", "register its type")
      mentions(error_of(instantiate, instantiate(orc)), "to_prefab")
      mentions(error_of(instantiate, resource.new().proxy "orc.prefab"), "another manager")
    end)

    it("is loaded, blocking, and what it refers to is not", function()
      resource.register("prefab", { mode = "async", placeholder = { name = "wait" } })
      box.write("a.prefab", '{ "name": "a", "kin": { "$ref": "orc.prefab" } }')
      local entity = instantiate "a.prefab"
      assert.same({ "a", "unloaded" }, { entity.name, resource.status(entity.kin) })
    end)

    it("may be reached through a reference, wherever that leads today", function()
      box.write("pick.json", '{ "it": { "$ref": "orc.prefab" } }')
      assert.equal("orc.prefab", resource.prefab_of(instantiate "pick.json:it"))
      box.write("pick.json", '{ "it": { "$ref": "bow.prefab" } }')
      assert(resource.reload "pick.json")
      assert.equal(9, instantiate("pick.json:it").range.max)
    end)
  end)

  describe("that is a variant", function()
    it("goes base, variant, instance", function()
      box.write("king.prefab", '{ "$prefab": "boss.prefab", "name": "king" }')
      local king = instantiate("king.prefab", { stats = { speed = 7 } })
      assert.same({ "king", 90, 7 }, { king.name, king.stats.hp, king.stats.speed })
      assert.is_nil(king["$prefab"])
      assert.equal("king.prefab", resource.prefab_of(king))
    end)

    it("reads as it is written through proxy", function()
      instantiate "boss.prefab"
      local written = { ["$prefab"] = "orc.prefab", stats = { hp = 90 } }
      assert.same(written, resource.copy(resource.proxy "boss.prefab"))
    end)

    it("is resolved into read-only proxies that instances share", function()
      local stats = instantiate("boss.prefab").stats
      assert.equal(stats, instantiate("boss.prefab").stats)
      assert.equal(stats, resource.proxy(tostring(stats)))
      assert.same({ hp = 90, speed = 2 }, resource.copy(stats))
      local message = error_of(function()
        stats.hp = 1
      end)
      mentions(message, "boss.prefab", "read-only")
    end)

    it("replaces a list with an array, and reaches into one with a decimal key", function()
      local function variant(text)
        box.write("v.prefab", '{ "$prefab": "orc.prefab", ' .. text .. " }")
        resource.unload "v.prefab"
        return resource.copy(instantiate "v.prefab")
      end
      assert.same({ "z" }, variant('"tags": ["z"]').tags)
      assert.same({}, variant('"tags": []').tags)
      assert.same({ item = "gold", count = 9 }, variant('"loot": { "2": { "count": 9 } }').loot[2])
      assert.same({ "b", "c" }, variant('"tags": { "$set": { "3": "c" }, "$remove": [1] }').tags)
      assert.is_nil(variant('"$remove": ["loot"]').loot)
      mentions(error_of(variant, '"tags": { "3": "c" }'), "v.prefab", "orc.prefab:tags")
    end)

    it("finds its base by a relative path, or in its own file", function()
      box.write("a/b/c.prefab", '{ "$prefab": "../d.json:e" }')
      box.write("a/d.json", '{ "e": { "$prefab": ":f" }, "f": { "$prefab": "../boss.prefab" } }')
      assert.equal(90, instantiate("a/b/c.prefab").stats.hp)
    end)

    it("overrides through a reference without changing its target", function()
      box.write("a.prefab", '{ "stats": { "$ref": "orc.prefab:stats" } }')
      box.write("b.prefab", '{ "$prefab": "a.prefab", "stats": { "hp": 1 } }')
      assert.same({ hp = 1, speed = 2 }, resource.copy(instantiate("b.prefab").stats))
      assert.equal(30, orc.stats.hp)
    end)

    it("is not failed by a broken sibling in its file, whatever their keys", function()
      local keys = { "good", "a/../b", "x?y:z", "50%", 7, "7" }
      local units = { bad = { ["$prefab"] = "nowhere.prefab" } }
      for position, key in ipairs(keys) do
        units[key] = { ["$prefab"] = "orc.prefab", stats = { hp = position } }
      end
      units = box.write("un%41its.res", units)
      mentions(error_of(instantiate, units.bad), "its.res:bad", "bad $prefab", "nowhere.prefab")
      for position, key in ipairs(keys) do
        local stats = instantiate(units[key]).stats
        assert.equal(position, stats.hp)
        assert.equal(stats, resource.proxy(tostring(stats)))
      end
    end)

    it("names both files and the path of an override whose key has gone", function()
      box.write("orc.prefab", { stats = { hps = 1 } })
      local message = error_of(function()
        instantiate "boss.prefab"
      end)
      mentions(message, "boss.prefab:stats.hp", "orc.prefab:stats.hp", 'did you mean "hps"')
      assert.equal(1, select(2, message:gsub("prefab_spec.lua:", "")))
    end)

    it("refuses a $prefab that is no path", function()
      box.write("a.prefab", '{ "x": { "$prefab": 5 } }')
      mentions(error_of(instantiate, "a.prefab"), "a.prefab:x", "expected a path")
      mentions(error_of(instantiate, { ["$prefab"] = "../a" }), "bad $prefab")
    end)
  end)

  it("is never a part of another's overrides, which would lack the rest", function()
    box.write(
      "chief.prefab",
      [[{ "$prefab": "guard.prefab", "weapon": { "damage": { "min": 2 } },
          "bag": { "items": [{ "gold": 7 }] }, "$set": { "pet": { "legs": 4 } } }]]
    )
    mentions(error_of(instantiate, "chief.prefab:weapon.damage"), "overrides of chief.prefab")
    mentions(error_of(instantiate, { ["$prefab"] = "chief.prefab:weapon" }), "overrides of")
    assert.equal(7, instantiate("chief.prefab:bag.items.1").gold)
    assert.equal(4, instantiate('chief.prefab:["$set"].pet').legs)
    assert.equal(6, instantiate("guard.prefab:weapon").damage.max)
  end)

  describe("with an integer beyond 2^53", function()
    before_each(function()
      box.write(
        "ship.prefab",
        [[{ "id": { "guid": 9007199254740993, "n": 1 }, "hull": { "hp": 1 },
            "parts": [{ "guid": 9007199254740995, "mass": 2 }] }]]
      )
      box.write("fast.prefab", '{ "$prefab": "ship.prefab", "hull": { "hp": 2 } }')
    end)

    it("is made, checked and saved on every Lua, and never rounded", function()
      for _, name in ipairs({ "ship.prefab", "fast.prefab" }) do
        local ship = instantiate(name, { hull = { hp = 3 } })
        assert.same({ 1, 2 }, { ship.id.n, ship.parts[1].mass })
        assert.same({ ["$prefab"] = name, hull = { hp = 3 } }, resource.to_prefab(ship))
        if sandbox.HAS_INTEGERS then
          assert.equal("9007199254740993", tostring(ship.id.guid))
        else
          mentions(sandbox.error_reading(ship.id, "guid"), "2^53")
        end
      end
      assert.is_true(resource.check())
    end)

    if not sandbox.HAS_INTEGERS then
      it("is refused where its table would have to be copied or merged", function()
        local ship = instantiate "ship.prefab"
        mentions(error_of(resource.to_prefab, ship, { as = "ship.prefab" }), "2^53")
        mentions(error_of(resource.encode, ship), "2^53")
        for _, text in ipairs({
          '{ "guid": 9007199254740993 }',
          '{ "$prefab": "ship.prefab", "id": { "guid": 9007199254740993 } }',
          '{ "a": { "guid": 9007199254740993, "b": [{ "$prefab": "bow.prefab" }] } }',
        }) do
          resource.unload(box.write("odd.prefab", text))
          mentions(error_of(instantiate, "odd.prefab"), "odd.prefab", "guid", "2^53")
        end
        local keyed = box.write("keyed.lua", "return { a = { 1, [9007199254740993] = 2 } }")
        mentions(error_of(instantiate, keyed), "2^53")
      end)
    end
  end)

  describe("with children", function()
    it("makes them fresh for each instance, and shares the rest", function()
      local a, b = instantiate "guard.prefab", instantiate "guard.prefab"
      assert.is_false(a.weapon == b.weapon or a.bag.items[1] == b.bag.items[1])
      assert.equal(a.weapon.damage, b.weapon.damage)
      assert.same({ min = 1, max = 6 }, resource.copy(a.weapon.damage))
      assert.equal(resource.proxy "guard.prefab:bag.size", a.bag.size)
      assert.equal("sword.prefab", resource.prefab_of(a.weapon))
      assert.equal("bow.prefab", resource.prefab_of(a.bag.items[1]))
      assert.is_nil(resource.prefab_of(a.bag))
    end)

    it("lets overrides reach into a child", function()
      box.write("v.prefab", '{ "$prefab": "guard.prefab", "weapon": { "damage": { "min": 2 } } }')
      local entity = instantiate("v.prefab", { bag = { items = { { range = { max = 1 } } } } })
      assert.same({ min = 2, max = 6 }, resource.copy(entity.weapon.damage))
      assert.equal("sword.prefab", resource.prefab_of(entity.weapon))
      assert.equal(1, entity.bag.items[1].range.max)
    end)

    it("replaces a child whole for a $prefab in an override", function()
      local changes = { weapon = { ["$prefab"] = "./bow.prefab", range = { max = 3 } } }
      box.write("v.prefab", { ["$prefab"] = "guard.prefab", weapon = changes.weapon })
      for _, entity in ipairs({
        instantiate "v.prefab",
        instantiate("guard.prefab", changes),
        instantiate("guard.prefab", box.write("changes.json", changes)),
        instantiate({ ["$prefab"] = resource.proxy "guard.prefab", weapon = changes.weapon }),
      }) do
        assert.same({ range = { max = 3 } }, resource.copy(entity.weapon))
        assert.equal("bow.prefab", resource.prefab_of(entity.weapon))
      end
    end)

    it("makes them from a table, which it does not keep", function()
      local given = { at = { x = 1 }, crew = { { ["$prefab"] = "boss.prefab", name = "Ug" } } }
      local entity = instantiate(given, { at = { x = 2 } })
      assert.same({ "Ug", 90 }, { entity.crew[1].name, entity.crew[1].stats.hp })
      assert.same({ 1, 2 }, { given.at.x, entity.at.x })
      assert.is_nil(resource.prefab_of(entity))
    end)

    it("stores an entity that is given as a value as it is", function()
      local bow = instantiate "bow.prefab"
      assert.equal(bow, instantiate("guard.prefab", { weapon = bow }).weapon)
      assert.equal(bow, instantiate({ held = { bow } }).held[1])
      assert.equal(bow, resource.patch(orc, { stats = bow }).stats)
    end)
  end)

  describe("over time", function()
    it("follows a reload of the variant or of any base", function()
      local boss, guard = instantiate "boss.prefab", instantiate "guard.prefab"
      write_orc(31, 3)
      box.write("sword.prefab", '{ "damage": { "min": 0, "max": 4 } }')
      assert(resource.reload({ orc, "sword.prefab" }))
      assert.same({ 90, 3, 0 }, { boss.stats.hp, boss.stats.speed, guard.weapon.damage.min })
      box.write("boss.prefab", '{ "$prefab": "orc.prefab", "name": "Ug", "tags": ["z"] }')
      assert(resource.reload "boss.prefab")
      assert.same({ 31, "z", "orc" }, { boss.stats.hp, boss.tags[1], boss.name })
      assert.equal("Ug", instantiate("boss.prefab").name)
    end)

    it("follows each base of a scene in turn, through a reload that fails too", function()
      box.write(
        "camp.prefab",
        [[ [{ "$prefab": "orc.prefab", "stats": { "hp": 1 } }, { "$prefab": "boss.prefab" },
           { "$prefab": "sword.prefab", "damage": { "max": 7 } }] ]]
      )
      local camp = instantiate "camp.prefab"
      local function values()
        local first, second, sword = camp[1].stats, camp[2].stats, camp[3].damage
        return { first.hp, first.speed, second.hp, second.speed, sword.min, sword.max }
      end
      write_orc(31, 3)
      assert(resource.reload(orc))
      assert.same({ 1, 3, 90, 3, 1, 7 }, values())
      write_orc(32, 4)
      box.write("sword.prefab", '{ "damage": { "min": 2 } }')
      mentions(select(2, resource.reload({ orc, "sword.prefab" })), "camp.prefab:3.damage.max")
      box.write("sword.prefab", '{ "damage": { "min": 2, "max": 3 } }')
      assert(resource.reload "sword.prefab")
      assert.same({ 1, 3, 90, 3, 2, 7 }, values())
    end)

    it("keeps the old data, and says why, when a reload would break a variant", function()
      local boss, heard = instantiate "boss.prefab", {}
      resource.on("error", function(name, message)
        heard[#heard + 1] = name .. " " .. message
      end)
      box.write("orc.prefab", { stats = { speed = 9 } })
      mentions(select(2, resource.reload(orc)), "boss.prefab:stats.hp", "orc.prefab:stats.hp")
      assert.equal(1, #heard)
      mentions(heard[1], "orc.prefab boss.prefab:stats.hp")
      assert.same({ 2, 2 }, { boss.stats.speed, instantiate("boss.prefab").stats.speed })
    end)

    it("is reloaded and unloaded through a component, as its file is", function()
      local stats = instantiate("boss.prefab").stats
      box.write("boss.prefab", '{ "$prefab": "orc.prefab", "stats": { "hp": 91 } }')
      assert(resource.reload(stats))
      assert.equal(91, stats.hp)
      resource.unload(stats)
      assert.equal("unloaded", resource.status "boss.prefab")
    end)

    it("is caught up by the watcher when a new base is written after the variant", function()
      resource.watch()
      local stats = instantiate("boss.prefab").stats
      box.write("boss.prefab", '{ "$prefab": "ogre.prefab", "stats": { "rage": 1 } }')
      box.pass(5)
      box.write("ogre.prefab", '{ "stats": { "hp": 7 } }')
      box.pass(5)
      assert.equal(90, stats.hp)
      box.write("ogre.prefab", '{ "stats": { "hp": 7, "rage": 0 } }')
      box.pass(5)
      assert.same({ hp = 7, rage = 1 }, resource.copy(stats))
    end)

    it("follows a mod, and says so when one breaks it", function()
      local stats, log = instantiate("boss.prefab").stats, box.record_events()
      box.write("bad/orc.prefab", '{ "stats": {} }')
      resource.mount(box.path "bad")
      assert.same({ "reload orc.prefab", "error boss.prefab" }, log)
      mentions(error_of(resource.copy, stats), "boss.prefab:stats.hp")
      box.write("good/orc.prefab", '{ "$prefab": "base/orc.prefab", "stats": { "speed": 8 } }')
      resource.mount(box.folder, { at = "base" })
      resource.mount(box.path "good")
      assert.same({ hp = 90, speed = 8 }, resource.copy(stats))
    end)

    it("is kept, with its bases, by a pin on a component", function()
      resource.pin(instantiate("boss.prefab").stats)
      for _ = 1, 12 do
        resource.update(200)
      end
      assert.same({ 2, 0 }, { resource.stats().loaded, resource.stats().evictions })
    end)

    it("needs no further load after a request", function()
      resource.request("guard.prefab"):wait()
      local log = box.record_events()
      instantiate "guard.prefab"
      assert.same({}, log)
    end)

    it("lets a file reload without a variant that it had", function()
      box.write("units.json", '{ "a": { "$prefab": "orc.prefab" } }')
      local stats = instantiate("units.json:a").stats
      box.write("units.json", "{}")
      assert(resource.reload "units.json")
      mentions(error_of(resource.copy, stats), "units.json:a", "no such subtree")
      mentions(error_of(instantiate, "units.json:a"), "no such subtree")
    end)

    it("recovers once the cause of its failure is mended", function()
      local stats = instantiate("boss.prefab").stats
      for _, mend in ipairs({ resource.reload, resource.unload, resource.load }) do
        box.write("orc.prefab", "{ broken")
        resource.unload(orc)
        mentions(error_of(resource.copy, stats), "boss.prefab", "orc.prefab")
        write_orc(30, 8)
        mend(orc)
        assert.equal(8, stats.speed)
      end
    end)

    it("is evicted with its bases, and its instances read on", function()
      local boss = instantiate "boss.prefab"
      for _ = 1, 12 do
        resource.update(200)
      end
      assert.same({ 0, 2 }, { resource.stats().loaded, resource.stats().evictions })
      write_orc(30, 4)
      assert.same({ 90, 4 }, { boss.stats.hp, boss.stats.speed })
      assert.equal(boss.stats, instantiate("boss.prefab").stats)
    end)

    it("is in use while it is instantiated", function()
      for _ = 1, 12 do
        instantiate "boss.prefab"
        instantiate "bow.prefab"
        resource.update(200)
      end
      assert.same({ 3, 0 }, { resource.stats().loads, resource.stats().evictions })
    end)

    it("is a dependency of a loader that instantiates it", function()
      instantiate "boss.prefab"
      resource.register("level", {
        syntax = "json",
        load = function()
          return { speed = instantiate("boss.prefab").stats.speed }
        end,
      })
      local level = box.write("a.level", "{}")
      assert.equal(2, level.speed)
      write_orc(30, 6)
      assert(resource.reload(orc))
      assert.equal(6, level.speed)
    end)

    it("shows only real files in events and stats", function()
      local names = {}
      resource.on("load", function(name)
        names[#names + 1] = name
      end)
      instantiate "boss.prefab"
      assert.same({ "boss.prefab", "orc.prefab" }, names)
      local stats = resource.stats()
      for name in pairs(stats.files) do
        assert.is_nil(name:find("?", 1, true))
      end
      assert.equal(2, stats.loaded)
      assert.same({ "boss.prefab" }, stats.files["orc.prefab"].dependents)
      assert.same({}, stats.files["boss.prefab"].dependents)
    end)

    it("lets its instances be collected", function()
      local held = setmetatable({ instantiate "guard.prefab" }, { __mode = "v" })
      sandbox.heap()
      assert.is_nil(held[1])
    end)
  end)

  describe("that runs away", function()
    local function chain(count, link)
      local all = { ["p" .. count + 1] = { x = 1 } }
      for position = 1, count do
        all["p" .. position] = link({ ["$prefab"] = ":p" .. position + 1 })
      end
      return box.write("chain" .. count .. ".res", all).p1
    end

    it("shows the chain of a cycle", function()
      box.write("a.prefab", '{ "$prefab": "b.prefab" }')
      box.write("b.prefab", '{ "pet": { "$prefab": "a.prefab" } }')
      mentions(error_of(instantiate, "a.prefab"), "cycle", "a.prefab -> b.prefab -> a.prefab")
    end)

    it("is refused for its depth", function()
      local function as_variant(link)
        return link
      end
      assert.equal(1, instantiate(chain(150, as_variant)).x)
      mentions(error_of(instantiate, chain(1000, as_variant)), "chain1000.res:p1", "limit of 200")
      local nested = chain(100, function(link)
        return { a = { b = link } }
      end)
      mentions(error_of(instantiate, nested), "chain100.res:p1", "limit of 200")
    end)

    it("is refused for its breadth", function()
      local bomb = chain(60, function(link)
        return { left = link, right = link }
      end)
      mentions(error_of(instantiate, bomb), "chain60.res:p1", "limit of 200000 entities")
    end)

    it("is refused for its values, before they are all made", function()
      local wide, crowd = {}, {}
      for position = 1, 50000 do
        wide[position], crowd[position] = position, { ["$prefab"] = "wide.res" }
      end
      box.write("wide.res", wide)
      local limit = "limit of 4194304 values"
      mentions(error_of(instantiate, box.write("crowd.res", crowd)), "crowd.res", limit)
      mentions(error_of(instantiate, crowd), "instantiate", limit)
    end)

    it("is refused when it is a cyclic table", function()
      local loop = { ["$prefab"] = "guard.prefab" }
      loop.weapon = loop
      mentions(error_of(instantiate, loop), "cyclic")
    end)
  end)
end)
