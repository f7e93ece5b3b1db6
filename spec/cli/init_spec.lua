local command = require "command"
local sandbox = require "sandbox"

local mentions = sandbox.mentions

describe("resource init", function()
  local box

  local function init(contents)
    box.write_all(contents)
    local output = box.run "init"
    box.resource.mount(box.folder)
    return output, box.read "resource.toml"
  end

  local function copy(path)
    return box.resource.copy(box.resource.proxy(path))
  end

  before_each(function()
    box = command.sandbox()
  end)

  after_each(function()
    box.close()
  end)

  it("keys a sheet and types its columns, so that a later mistake is a fault", function()
    local head = 'id,name,rate,drops,"a ""b"""\n'
    init({ ["items.csv"] = head .. "7,axe,0.5,1|2,true\n9,bow,1,3,false\n" })
    assert.same(
      { id = 9, name = "bow", rate = 1, drops = { 3 }, ['a "b"'] = false },
      copy "items.csv:9"
    )
    assert.equal("2 files checked, no problems\n", box.run "check --strict")
    box.write("items.csv", head .. "7,axe,O.5,1|x,true\n7,bow,1,3,ture\n")
    mentions(box.run("check", 1), "C2", "D2", "A3", "E3", "4 problems")
  end)

  it("hides no mistake that is there already", function()
    local output = init({ ["a.csv"] = "id,price\n1,100\n2,1O0\n2,5\n" })
    mentions(output, 'warning: a.csv: has no key, since "id" has a blank, repeated')
    mentions(box.run("check --strict", 1), 'cell B3: "1O0"')
  end)

  it("leaves to a header the types that it gives", function()
    local _, text = init({ ["a.csv"] = "id,hp\nint,float\n1,2\n" })
    mentions(text, 'key = "id"')
    assert.is_nil(text:find("\nhp ="))
  end)

  it("keeps a sheet's rules from its namesake in another folder", function()
    init({ ["a.csv"] = "id,hp\n5,2\n", ["old/a.csv"] = "x,y\n1,2\n" })
    assert.same({ 2, 2 }, { copy("a.csv")[5].hp, copy("old/a.csv")[1].y })
  end)

  it("names a guessed encoding, and reads a grid of numbers without a header", function()
    local output = init({ ["a.csv"] = "word\nGr\246\223e\n", ["map.csv"] = "1,2\n0,1\n" })
    mentions(output, 'warning: a.csv: the encoding "windows-1252" is a guess')
    assert.equal("Größe", copy("a.csv")[1].word)
    assert.same({ { 1, 2 }, { 0, 1 } }, copy "map.csv")
  end)

  it("finds syntaxes by content, and takes prose and bytes as they are", function()
    local output = init({
      ["a.level"] = '{"size": 1}',
      ["b.level"] = '{"size": 2}',
      ["cut.level"] = '{"size": ',
      ["a.rul"] = "items:\n  - type: axe\n",
      ["a.sav"] = "return { gold = 3 }",
      ["table.txt"] = "id\thp\n4\t5\n",
      ["notes.txt"] = "Note: a, b\nAlso: c, d\n",
      ["a.prefab"] = "\1\0\2",
      ["Makefile"] = "all:\n\techo\n",
    })
    mentions(output, "warning: cut.level: line 1", "raw: Makefile, a.prefab, notes.txt")
    assert.same({ 2, "axe" }, { copy("b.level").size, copy("a.rul").items[1].type })
    assert.same({ 3, 5 }, { copy("a.sav").gold, copy("table.txt")[4].hp })
    mentions(box.run("check --strict", 1), "cut.level: line 1", "1 problem\n")
  end)

  it("tells code from data, and still has broken data found", function()
    local output = init({
      ["run.lua"] = "print(1)",
      ["lib/util.lua"] = "return function() end",
      ["data/a.lua"] = "return { 1 }",
      ["data/deep/cut.lua"] = "return { 1,",
    })
    mentions(output, "code: 2 .lua", "warning: data/deep/cut.lua")
    mentions(box.run("check", 1), "data/deep/cut.lua: line 1", "not parsed: 2 .lua", "1 problem\n")
    box.remove "data/deep/cut.lua"
    box.run "pack . .out"
    assert.equal("print(1)", box.read ".out/run.lua")
    assert.same({ 1 }, box.resource.decode(box.read ".out/data/a.lua"))
  end)

  it("has nothing of a LÖVE game converted until someone says so", function()
    init({ ["main.lua"] = "print(1)", ["a.json"] = "[1]" })
    box.run "pack . .out"
    assert.equal("[1]", box.read ".out/a.json")
  end)

  it("passes over what the game registers", function()
    box.write_all({
      ["game/a.csv"] = "id\n5\n",
      ["types.lua"] = 'require("resource").register("csv", { build = function(t) return t end })',
    })
    mentions(box.run "init game --require types.lua", "with 0 rules")
  end)

  it("replaces no file, and needs a folder", function()
    box.write("resource.toml", "mine = 1")
    mentions(box.run("init", 1), "resource.toml: exists already")
    assert.equal("mine = 1", box.read "resource.toml")
    mentions(box.run("init resource.toml", 1), "is no folder")
    mentions(box.run("init absent", 1), "no such file or folder")
  end)
end)
