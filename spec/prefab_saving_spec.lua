local sandbox = require "sandbox"

local error_of, mentions = sandbox.error_of, sandbox.mentions

describe("to_prefab", function()
  local box, resource, instantiate, to_prefab, patch

  --- Saves the entity as `name`, checks that this rebuilds it, and returns what was written.
  local function save_as(name, entity)
    local expected, variant = resource.copy(entity), to_prefab(entity, { as = name })
    box.write(name, variant)
    assert(resource.reload(name))
    assert.same(expected, resource.copy(instantiate(name)))
    return variant
  end

  before_each(function()
    box = sandbox.new()
    resource = box.resource
    instantiate, to_prefab, patch = resource.instantiate, resource.to_prefab, resource.patch
    box.write("sword.prefab", '{ "damage": { "min": 1, "max": 4 } }')
    box.write("bow.prefab", '{ "range": 9 }')
    box.write(
      "orc.prefab",
      [[{ "name": "orc", "stats": { "hp": 30, "speed": 2 }, "tags": ["a", "b"],
          "weapon": { "$prefab": "sword.prefab", "damage": { "max": 6 } } }]]
    )
    box.write("boss.prefab", '{ "$prefab": "orc.prefab", "stats": { "hp": 90 } }')
  end)

  after_each(function()
    box.close()
  end)

  it("holds only what differs", function()
    local boss = instantiate "boss.prefab"
    assert.same({ ["$prefab"] = "boss.prefab" }, to_prefab(boss))
    patch(boss, { stats = { hp = 90, speed = 3 }, tags = { "a", "z" } })
    patch(boss, { weapon = { damage = { min = 2 } } })
    boss.name, boss.at = nil, { x = 1 }
    assert.same({
      ["$prefab"] = "boss.prefab",
      ["$remove"] = { "name" },
      ["$set"] = { at = { x = 1 } },
      stats = { speed = 3 },
      tags = { ["2"] = "z" },
      weapon = { damage = { min = 2 } },
    }, save_as("new.prefab", boss))
  end)

  it("compares with today's base", function()
    local bow = instantiate "bow.prefab"
    box.write("bow.prefab", '{ "range": 12, "weight": 1 }')
    assert(resource.reload "bow.prefab")
    local variant = { ["$prefab"] = "bow.prefab", range = 9, ["$remove"] = { "weight" } }
    assert.same(variant, to_prefab(bow))
  end)

  it("writes whole a list that has changed its length, and a value its kind", function()
    local orc = instantiate "orc.prefab"
    orc.tags, orc.stats, orc.name = {}, false, { "Ug" }
    local set = { tags = {}, stats = false, name = { "Ug" } }
    assert.same(set, save_as("new.prefab", orc)["$set"])
  end)

  it("writes another entity as a child, and a plain table in a child's place as data", function()
    local orc = instantiate "orc.prefab"
    orc.weapon = instantiate("bow.prefab", { range = 1 })
    assert.same({ ["$prefab"] = "bow.prefab", range = 1 }, save_as("new.prefab", orc).weapon)
    orc.weapon = { damage = { min = 1, max = 6 } }
    save_as("new.prefab", orc)
    assert.is_nil(resource.prefab_of(instantiate("new.prefab").weapon))
  end)

  it("keeps references, and writes other proxies as data", function()
    box.write("a.prefab", '{ "kin": { "$ref": "orc.prefab:stats" }, "all": { "x": 1 } }')
    local entity = instantiate "a.prefab"
    assert.same({ ["$prefab"] = "a.prefab" }, to_prefab(entity))
    entity.twin, entity.all = entity.kin, resource.proxy "bow.prefab"
    entity.tags, entity.spawns =
      resource.proxy "orc.prefab:tags", resource.proxy "orc.prefab:weapon"
    box.write("new.prefab", to_prefab(entity))
    local rebuilt = instantiate "new.prefab"
    for _, key in ipairs({ "kin", "twin", "all", "spawns" }) do
      assert.equal(entity[key], rebuilt[key])
    end
    assert.same({ "a", "b" }, to_prefab(entity)["$set"].tags)
  end)

  it("never inherits from the file that it will become", function()
    local boss = instantiate("boss.prefab", { name = "Ug" })
    local variant = { ["$prefab"] = "orc.prefab", name = "Ug", stats = { hp = 90 } }
    assert.same(variant, save_as("./boss.prefab", boss))
    local whole = save_as("orc.prefab", instantiate "boss.prefab")
    assert.is_nil(whole["$prefab"])
    assert.same({ ["$prefab"] = "sword.prefab", damage = { max = 6 } }, whole.weapon)
    local inlined = to_prefab(instantiate "boss.prefab", { as = "sword.prefab" })
    assert.same({ damage = { min = 1, max = 6 } }, inlined.weapon)
  end)

  it("may become one subtree of a file, and inherit from another", function()
    box.write("units.json", '{ "a": { "hp": 1 }, "b": { "$prefab": ":a", "hp": 2 } }')
    local b = instantiate "units.json:b"
    assert.same({ ["$prefab"] = "units.json:a", hp = 2 }, to_prefab(b, { as = "units.json:b" }))
    assert.same({ hp = 2 }, to_prefab(b, { as = "units.json" }))
  end)

  it("leaves no reference to what saving will take away", function()
    box.write("a.prefab", '{ "x": { "$ref": ":y" }, "y": { "n": 1 } }')
    local entity = instantiate "a.prefab"
    assert.equal(entity.y, to_prefab(entity, { as = "a.prefab" }).x)
    entity.y = nil
    assert.same({ x = { n = 1 } }, to_prefab(entity, { as = "a.prefab" }))
  end)

  it("asks save for a component's data, and else counts what init made as unchanged", function()
    resource.component("stats", {
      init = function(data)
        return resource.opaque({ hp = data.hp })
      end,
      save = function(value)
        return { hp = value.hp, speed = 2 }
      end,
    })
    resource.component("tags", { init = io.tmpfile })
    local orc = instantiate("orc.prefab", { tags = { "z" } })
    orc.stats.hp = 7
    local variant = { ["$prefab"] = "orc.prefab", stats = { hp = 7 }, tags = { ["1"] = "z" } }
    assert.same(variant, to_prefab(orc))
    orc.tags = { "a", "b" }
    assert.is_nil(to_prefab(orc).tags)
  end)

  it("counts as unchanged what init made of an overridden component, in place", function()
    resource.component("stats", {
      init = function(data)
        return patch(data, { ["$set"] = { body = print } })
      end,
    })
    local orc = instantiate("orc.prefab", { stats = { hp = 1 } })
    assert.same({ ["$prefab"] = "orc.prefab", stats = { hp = 1 } }, to_prefab(orc))
    resource.destroy(orc)
    mentions(error_of(to_prefab, orc), "destroyed")
  end)

  it("takes a ref from save as the reference that it is, and names a save that raises", function()
    box.write("a.prefab", '{ "aim": { "at": { "$ref": "orc.prefab:stats" } } }')
    resource.component("aim", {
      init = function(data)
        return tostring(data.at)
      end,
      save = function(path)
        return { at = resource.ref(path) }
      end,
    })
    local entity = instantiate "a.prefab"
    assert.same({ ["$prefab"] = "a.prefab" }, to_prefab(entity))
    entity.aim = "orc.prefab:tags"
    assert.equal("orc.prefab:tags", instantiate(to_prefab(entity)).aim)
    entity.aim = 5
    mentions(error_of(to_prefab, entity), 'a.prefab: component "aim": save')
  end)

  it("refuses what it cannot write, by its place", function()
    local orc = instantiate "orc.prefab"
    orc.weapon.owner = orc
    mentions(error_of(to_prefab, orc), "weapon.owner", "cyclic")
    orc.weapon.owner = { ["$prefab"] = "bow.prefab" }
    mentions(error_of(to_prefab, orc), "weapon.owner", "$prefab")
    mentions(error_of(to_prefab, {}), "expected an entity")
    mentions(error_of(to_prefab, orc, { az = "x" }), "unknown option")
  end)
end)

describe("flatten", function()
  it("gives the command line a prefab as plain tables of its own", function()
    local manager = require("resource.manager").new()
    local texts = {
      ["a.json"] = '{ "at": { "x": 1 } }',
      ["b.json"] = '{ "l": { "$prefab": "a.json" }, "r": { "$prefab": "a.json" } }',
    }
    require("resource.mounts").mount(manager, {
      read = function(name)
        return texts[name]
      end,
    })
    local proxy = require("resource.files").find(manager, "b.json")
    local tree = require("resource.prefab").flatten(manager, proxy)
    assert.same({ l = { at = { x = 1 } }, r = { at = { x = 1 } } }, tree)
    assert.is_false(tree.l.at == tree.r.at)
  end)
end)
