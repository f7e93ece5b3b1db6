local command = require "command"
local sandbox = require "sandbox"

local error_of, mentions = sandbox.error_of, sandbox.mentions

local JSON = [[
// The common orc.
{
    "stats": {"speed":1.0, "hp": 30},   /* tuned */
    "id": 1e3,
    "tags": [
        "green",
        "loud",
    ],
    "weapon": { "$ref": "items.json:axe" },
}
]]

local TOML = [=[
# Rules.
title = 'Islands'   # shown at the start

[stats]
hp   = 30   # tuned
mask = 0xFF

[[waves]]
count = 1
]=]

local function replaced(text, old, new)
  local first, last = assert(text:find(old, 1, true))
  return text:sub(1, first - 1) .. new .. text:sub(last + 1)
end

describe("edit", function()
  local box, resource

  before_each(function()
    box = command.sandbox()
    resource = box.resource
    box.write_all({
      ["orc.prefab"] = JSON,
      ["rules.toml"] = TOML,
      ["items.json"] = '{ "axe": { "atk": 7 }, "bow": { "atk": 3 } }',
      ["boss.prefab"] = '{\n  "$prefab": "orc.prefab" // a variant\n}\n',
    })
  end)

  after_each(function()
    box.close()
  end)

  it("changes one value of JSON and nothing else, and reloads the file", function()
    local stats = resource.get "orc.prefab:stats"
    assert.is_true(resource.edit("orc.prefab", { stats = { hp = 45 } }))
    assert.equal(replaced(JSON, "30", "45"), box.read "orc.prefab")
    assert.equal(45, stats.hp)
    resource.edit(stats, { hp = 30 })
    assert.equal(JSON, box.read "orc.prefab")
  end)

  it("changes one value of TOML and nothing else", function()
    resource.edit("rules.toml", { stats = { hp = 45 } })
    assert.equal(replaced(TOML, "30", "45"), box.read "rules.toml")
    resource.edit("rules.toml:waves.1", { count = 2 })
    assert.equal(replaced(replaced(TOML, "30", "45"), "t = 1", "t = 2"), box.read "rules.toml")
  end)

  it("adds, removes and refers", function()
    local changes = { tags = { ["$remove"] = { 1 } }, ["$set"] = { loot = { gold = 5 } } }
    changes.weapon = resource.proxy "items.json:bow"
    resource.edit("orc.prefab", changes)
    local orc = resource.get "orc.prefab"
    assert.same({ { "loud" }, { gold = 5 }, 3 }, { orc.tags, orc.loot, orc.weapon.atk })
    mentions(box.read "orc.prefab", "// The common orc.", '{"speed":1.0, "hp": 30},   /* tuned */')

    resource.edit("rules.toml", { stats = { ["$remove"] = { "mask" }, ["$set"] = { mp = 2 } } })
    assert.equal(replaced(TOML, "mask = 0xFF", "mp = 2"), box.read "rules.toml")
  end)

  it("keeps a byte order mark and the line ends", function()
    for name, text in pairs({ ["orc.prefab"] = JSON, ["rules.toml"] = TOML }) do
      local saved = "\239\187\191" .. text:gsub("\n", "\r\n")
      box.write(name, saved)
      resource.edit(name, { stats = { hp = 45 } })
      assert.equal(replaced(saved, "30", "45"), box.read(name))
      resource.edit(name, { ["$set"] = { mp = 1 } })
      assert.is_nil(box.read(name):find "[^\r]\n")
    end
  end)

  it("writes overrides in a variant, and leaves its base alone", function()
    resource.edit("boss.prefab", { stats = { hp = 90 } })
    resource.edit("boss.prefab", { stats = { speed = 2.5 } })
    assert.equal(JSON, box.read "orc.prefab")
    assert.same({ hp = 90, speed = 2.5 }, resource.get("boss.prefab").stats)
    mentions(box.read "boss.prefab", "// a variant")
    resource.edit("boss.prefab", { ["$remove"] = { "tags" }, ["$set"] = { crown = true } })
    local boss = resource.spawn "boss.prefab"
    assert.same({ true, 90 }, { boss.crown, boss.stats.hp, boss.tags })
  end)

  it("tells children apart by their prefabs, though their data is equal", function()
    local door = '{ "$prefab": "door.prefab" }'
    box.write("door.prefab", '{ "hp": 1 }')
    box.write("gate.prefab", door)
    box.write("wall.prefab", '{ "parts": [' .. door .. ', { "$prefab": "gate.prefab" }] }')
    resource.edit("wall.prefab", { parts = { ["$remove"] = { 1 } } })
    assert.same({ parts = { { ["$prefab"] = "gate.prefab" } } }, resource.get "wall.prefab")
  end)

  it("leaves the file as it was if a change is refused", function()
    local message = error_of(resource.edit, "orc.prefab", { id = 1, stats = { hpp = 1 } })
    mentions(message, "orc.prefab:stats", "hpp", '"hp"')
    mentions(error_of(resource.edit, "orc.prefab", { id = 0 / 0 }), "orc.prefab", "at id", "NaN")
    message = error_of(resource.edit, "orc.prefab", { weapon = { atk = 1 } })
    mentions(message, "items.json:axe", "edit that instead")
    assert.equal(JSON, box.read "orc.prefab")
  end)

  it("puts the file back if its loader refuses the new value", function()
    resource.register("toml", {
      load = function(rules)
        return assert(rules.stats.hp > 0, "hp must be positive") and rules
      end,
    })
    local rules = resource.get "rules.toml"
    mentions(error_of(resource.edit, "rules.toml", { stats = { hp = 0 } }), "hp must be positive")
    assert.same({ TOML, 30 }, { box.read "rules.toml", rules.stats.hp })
  end)

  it("starts from what the file holds now, not from what is loaded", function()
    resource.load "rules.toml"
    local saved = replaced(TOML, "Islands", "Caves")
    box.write("rules.toml", saved)
    resource.edit("rules.toml", { stats = { hp = 45 } })
    assert.equal(replaced(saved, "30", "45"), box.read "rules.toml")
  end)

  it("says why it cannot write to another syntax, a packed file or a zip", function()
    box.write("a.yaml", "hp: 1")
    mentions(error_of(resource.edit, "a.yaml", { hp = 2 }), "a.yaml", "only json and toml")
    box.write("packed.json", resource.encode({ hp = 1 }))
    mentions(error_of(resource.edit, "packed.json", { hp = 2 }), "packed.json: it is packed")
    box.run "pack --copy '*' . .game.zip"
    resource.mount(box.path ".game.zip")
    mentions(error_of(resource.edit, "rules.toml", { title = "x" }), "rules.toml", "zip")
  end)

  it("is a command", function()
    box.run "edit orc.prefab stats.hp=45"
    assert.equal(replaced(JSON, "30", "45"), box.read "orc.prefab")
    box.run [[edit boss.prefab stats.hp=90 'tags=["big"]' weapon=items.json:bow --set crown=true]]
    local boss = resource.spawn "boss.prefab"
    assert.same(
      { 90, { "big" }, 3, true },
      { boss.stats.hp, boss.tags, boss.weapon.atk, boss.crown }
    )
    mentions(box.run("edit rules.toml title=Caves stats.hpp=1", 1), '"hp"')
    assert.equal(TOML, box.read "rules.toml")
  end)
end)
