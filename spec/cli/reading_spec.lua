local command = require "command"
local sandbox = require "sandbox"

local mentions = sandbox.mentions

describe("the command", function()
  local box

  local function dump(words)
    return box.resource.decode(box.run("dump --as json " .. words), "json")
  end

  before_each(function()
    box = command.sandbox()
    box.write_all({
      ["game/items.csv"] = "name,price\naxe,40\nbow,55\n",
      ["game/units/orc.prefab"] = [[{
        "stats": { "hp": 30, "name": "Orc" }, "tags": ["a", "b"],
        "weapon": { "$ref": "items.csv:1" }
      }]],
      ["game/units/chief.prefab"] = '{ "$prefab": "units/orc.prefab", "stats": { "hp": 90 } }',
    })
  end)

  after_each(function()
    box.close()
  end)

  describe("dump", function()
    it("prints a file, a subtree or a value, as Lua or JSON", function()
      local items = { { name = "axe", price = 40 }, { name = "bow", price = 55 } }
      assert.same(items, box.resource.decode(box.run "dump game/items.csv", "lua"))
      assert.same(items[2], dump "game/items.csv:2")
      assert.equal(40, dump "game/units/orc.prefab:weapon.price")
      mentions(box.run("dump game/items.csv:2.prise", 1), 'did you mean "price"')
      mentions(box.run("dump game/items.csv:2.zzz", 1), 'there are "name", "price"')
    end)

    it("flattens a prefab only with --resolve", function()
      assert.same({ hp = 90 }, dump "game/units/chief.prefab:stats")
      assert.same({ hp = 90, name = "Orc" }, dump "game/units/chief.prefab:stats --resolve")
    end)

    it("asks for the mount if a link could count from two folders", function()
      box.write_all({
        ["game/base.prefab"] = '{ "hp": 1, "mp": 1 }',
        ["game/mobs/base.prefab"] = '{ "hp": 2, "mp": 2 }',
        ["game/mobs/orc.prefab"] = '{ "$prefab": "base.prefab", "mp": 5 }',
        ["game/mobs/elf.prefab"] = '{ "$prefab": "./base.prefab" }',
        ["game/mobs/imp.json"] = '{ "own": [7], "to": { "$ref": "base.prefab" } }',
      })
      local output = box.run("dump game/mobs/orc.prefab --resolve", 1)
      mentions(output, "base.prefab, which is both in game/mobs and in game;", "--mount")
      mentions(box.run("dump game/mobs/imp.json:to.hp", 1), "--mount")
      assert.equal(7, dump "game/mobs/imp.json:own.1")
      assert.equal(1, dump "game/mobs/orc.prefab:hp --resolve --mount game")
      assert.equal(2, dump "game/mobs/elf.prefab:hp --resolve")
      box.write("game/resource.toml", "project = 1")
      assert.equal(1, dump "game/mobs/orc.prefab:hp --resolve")
    end)

    it("reads inside a zip, and by name in a mount", function()
      box.run "pack game game.zip"
      mentions(box.run("dump game.zip", 1), "name a file in it")
      assert.equal(55, dump "game.zip/items.csv:2.price")
      assert.equal("Orc", dump "--mount game.zip units/chief.prefab:stats.name --resolve")
    end)
  end)

  it("keeps 64-bit integers and whole floats on every Lua", function()
    box.write("big/a.toml", "id = 9007199254740993\nmass = 1.0\n")
    box.write("b.json", '{"id": 9007199254740992, "mass": 1.0}')
    box.expect(0, "resource check big && resource pack big big.zip")
    mentions(box.run "dump big.zip/a.toml --resolve", "id = 9007199254740993", "mass = 1.0")
    local changes = box.run("diff big.zip/a.toml b.json", 1)
    assert.equal("~ id: 9007199254740993 -> 9007199254740992\n", changes)
  end)

  describe("inspect", function()
    it("shows the version, the counts and the bytes of each subtree", function()
      box.write("a.res", { small = { 1 }, large = { text = ("x"):rep(500) } })
      local output = box.run "inspect a.res"
      mentions(output, "format version 1", #box.read "a.res" .. " bytes", "3 tables")
      assert.is_true(output:find("large") < output:find("small"))
    end)

    it("fails on damage", function()
      box.write("a.res", (box.resource.encode({ "some text" }):gsub("some", "same")))
      mentions(box.run("inspect a.res", 1), "a.res", "damaged")
    end)
  end)

  describe("diff", function()
    it("lists changed paths across syntaxes, and exits with 1 if there are any", function()
      box.write_all({
        ["a.json"] = '{"hp": 1, "old": true, "at": {"x": 2}}',
        ["b.yaml"] = "hp: 1\nnew: text\nat: {x: 3}",
      })
      assert.equal('~ at.x: 2 -> 3\n- old: true\n+ new: "text"\n', box.run("diff a.json b.yaml", 1))
      box.run "pack b.yaml b.res"
      assert.equal("", box.run "diff b.yaml b.res")
    end)

    it("compares folders and zips", function()
      box.run "pack game game.zip"
      assert.equal("", box.run "diff game game.zip")
      box.write_all({ ["game/items.csv"] = "name,price\naxe,41\nbow,55\n", ["game/new.txt"] = "" })
      assert.equal("~ items.csv:1.price: 40 -> 41\n+ new.txt\n", box.run("diff game.zip game", 1))
      box.run("diff game game/items.csv", 2)
    end)
  end)

  describe("prefab", function()
    it("writes a variant that instantiates", function()
      box.run [[prefab game/units/orc.prefab game/boss.prefab stats.hp=99 stats.name=007 \
        weapon=items.csv:2 --set 'loot={"gold": 5}' --remove tags.1]]
      box.resource.mount(box.path "game")
      local boss = box.resource.instantiate "boss.prefab"
      assert.same({ hp = 99, name = "007" }, box.resource.copy(boss.stats))
      assert.same({ "b" }, box.resource.copy(boss.tags))
      assert.same({ "bow", 5 }, { boss.weapon.name, boss.loot.gold })
    end)

    it("writes nothing that instantiate would refuse", function()
      local before, start = box.fingerprint "game", "prefab game/units/orc.prefab "
      mentions(box.run(start .. "game/x.prefab stats.hpp=1", 1), "hpp", 'did you mean "hp"')
      mentions(box.run(start .. "game/x.prefab stats.hp=many", 1), "not a number")
      mentions(box.run(start .. "game/x.prefab weapon=items.csv:9", 1), "items.csv:9")
      mentions(box.run(start .. "game/units/orc.prefab stats.hp=1", 1), "cycle")
      mentions(box.run(start .. "game/x.prefab stats.hp", 2), "path=value")
      mentions(box.run(start .. "stats.hp=1", 2), "needs OUT")
      assert.equal(before, box.fingerprint "game")
    end)

    it("names the base as a mod must, when the two cannot be in one mount", function()
      box.run "prefab game/units/orc.prefab mod/units/boss.prefab stats.hp=1"
      box.run "check mod --mount game"
    end)

    it("turns no number into text, and no code into a number", function()
      local start = "prefab game/units/orc.prefab game/x.prefab --set "
      box.run(start .. "code=007")
      assert.equal("007", dump "game/x.prefab:code --resolve")
      local output = box.run(start .. "id=9007199254740993", sandbox.HAS_INTEGERS and 0 or 1)
      mentions(sandbox.HAS_INTEGERS and box.read "game/x.prefab" or output, " 9007199254740993")
    end)

    it("says which of the old variant's overrides it drops", function()
      local start = "prefab game/units/orc.prefab game/boss.prefab "
      box.run(
        start .. "stats.hp=90 stats.name=Boss weapon=items.csv:2 --set 'a=[1,2]' --remove tags.1"
      )
      mentions(
        box.run(start .. "stats.name=Chief"),
        "before: --set a=[1, 2] stats.hp=90 --remove tags.1 weapon=items.csv:2; ",
        "give all the overrides again"
      )
      assert.is_nil(box.run(start .. "stats.name=King stats.hp=1"):find "dropped")
    end)

    it("replaces a variant, but any other file only when forced", function()
      box.write("game/elf.prefab", '{"stats": {}}')
      box.run "prefab game/units/orc.prefab game/units/chief.prefab stats.hp=1"
      box.expect(0, ": > game/new.prefab; resource prefab game/units/orc.prefab game/new.prefab")
      mentions(box.run("prefab game/units/orc.prefab game/elf.prefab", 1), "--force")
      assert.equal('{"stats": {}}', box.read "game/elf.prefab")
      box.run "prefab game/units/orc.prefab game/elf.prefab --force"
    end)
  end)
end)
