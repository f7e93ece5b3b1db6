local data = require "resource.tools.data"
local managers = require "resource.manager"
local mounts = require "resource.mounts"
local registry = require "resource.registry"
local sandbox = require "sandbox"
local survey = require "resource.tools.survey"

local mentions = sandbox.mentions

describe("a survey", function()
  local box, game, bare, surveyor

  local function file(name)
    bare = bare or data.manager(game, game.mounts)
    surveyor = surveyor or survey.new(bare)
    return survey.file(surveyor, name)
  end

  local function has(messages, ...)
    assert.equal(select("#", ...), #messages, table.concat(messages, "\n"))
    for position, part in ipairs({ ... }) do
      mentions(messages[position], part)
    end
  end

  before_each(function()
    box, game, bare, surveyor = sandbox.new(), managers.new(), nil, nil
    mounts.mount(game, box.folder)
  end)

  after_each(function()
    managers.close(game)
    managers.close(bare)
    box.close()
  end)

  it("names every faulty cell of a sheet, from the top", function()
    registry.register(game, "items.csv", {
      key = "id",
      columns = {
        id = "integer",
        kind = { one_of = { "weapon", "potion" } },
        level = { min = 1 },
        drops = { list = "integer", key_of = "a.items.csv" },
        upgrade = { ref = "a.items.csv" },
        icon = "file",
      },
    })
    box.write("icons/axe.png", "")
    box.write(
      "a.items.csv",
      table.concat({
        "id,kind,level,drops,upgrade,icon",
        "1,weapon,1,1|2,2,icons/axe.png",
        "2,wepon,0,9|x,8,icons/ax.png",
        "2,potion,#N/A,,z,./icons/axe.png",
        "3x,potion,1,,,,more",
        ",potion,1",
      }, "\n")
    )
    has(
      file("a.items.csv").faults,
      'a.items.csv: line 3, cell B3: in column "kind", "wepon" is not one of',
      "cell C3",
      'cell D3: "x" is not',
      'cell D3: in column "drops", 9 is no key of a.items.csv',
      'cell E3: in column "upgrade", 8 is no key',
      "did you mean 'icons/axe.png'?",
      "cell A4: duplicate key",
      "cell C4: the formula failed",
      'cell E4: in column "upgrade", "z" is no key',
      'cell A5: "3x" is not',
      "cell G5",
      'cell A6: the key "id" is blank'
    )
  end)

  it("checks keys in any subtree, and says once why a table has none", function()
    registry.register(game, "csv", {
      columns = {
        a = { key_of = "game.json:skills" },
        b = { key_of = "game.json:skils" },
        c = { key_of = "gone.json" },
        d = { key_of = "game.json:codes" },
      },
    })
    box.write("game.json", '{"skills": {"slash": 1}, "codes": {"1": 0, "2": 0}}')
    box.write("a.csv", "a,b,c,d\nslash,x,x,1\nslahs,y,y,2")
    has(
      file("a.csv").faults,
      'cell B1: in column "b", the keys of game.json:skils cannot be read: there is no key "skils"',
      "gone.json: no such file",
      "1 is an integer here but a string among the keys of game.json:codes, and so with 1 more",
      '"slahs" is no key of game.json:skills; did you mean "slash"?'
    )
  end)

  it("checks against the keys that a build hook makes", function()
    registry.register(game, "csv", { columns = { a = { key_of = "b.json" } } })
    registry.register(game, "json", {
      build = function(list)
        return { [list[1]] = true }
      end,
    })
    box.write("b.json", "[7]")
    box.write("a.csv", "a\n7\n1")
    has(file("a.csv").faults, "cell A3")
  end)

  it("warns when ids are checked against the rows of a sheet that has no key", function()
    registry.register(game, "csv", { columns = { next = { ref = "a.csv" } } })
    box.write("a.csv", "id,next\n2,1\n1,2")
    has(file("a.csv").warnings, "has no `key`")
  end)

  it("warns of the few cells that make text of a column", function()
    registry.register(game, "csv", { key = "id" })
    box.write("a.csv", "id,price,on,name\n1,1O0,true,a\n2x,5,ture,b\n3,-,true,7\n4,6,false,c\n5,7")
    local result = file("a.csv")
    has(result.faults, 'cell A3: "2x" is no number, so every key')
    has(
      result.warnings,
      'cell B2: "1O0" is no number',
      'cell C3: "ture" is no boolean',
      'cell B4: "-"'
    )
  end)

  it("warns of a guessed encoding", function()
    box.write("a.csv", "name\nGr\246\223e\n")
    assert.equal("windows-1252", file("a.csv").encoding)
    has(file("a.csv").warnings, 'encoding = "windows-1252"')
  end)

  it("warns of a repeated key, with both its lines", function()
    box.write("a.json", '{"a": {"b": 1, "c": "b"},\n// "a":\n"b": [{"b": 1}],\n "\\u0061": 2}')
    has(file("a.json").warnings, 'a.json: line 4, column 2: the key "a" is also on line 1')
    box.write("a.lua", "return {\n{ a = 1, b = nil },\n{ a = 1,\n  ['a'] = 2 },\n[2] = 0 }")
    has(file("a.lua").warnings, 'line 4, column 3: the key "a" is also on line 3', "the key 2")
  end)

  it("warns of columns that are given for a file that has none", function()
    registry.register(game, "json", { columns = { id = "integer" } })
    box.write("a.json", "[]")
    has(file("a.json").warnings, "`columns` does nothing")
  end)

  it("gives what ends a read as a fault, and raises nothing", function()
    box.write("a.yaml", "a: [")
    box.write("a.csv", 'a,b\n"1,2')
    box.write("a.xlsx", "PK")
    for _, name in ipairs({ "a.yaml", "a.csv", "a.xlsx", "gone.json" }) do
      has(file(name).faults, name .. ": ")
    end
  end)

  it("describes a sheet's columns", function()
    registry.register(game, "csv", { columns = { tags = { list = "string", one_of = { "a" } } } })
    box.write("a.csv", "Items\n\nid,rate,drops,tags,note\n1,0.5,1|2,a\n2,0.5,,a|a\n")
    local sheet = file("a.csv").sheets[1]
    assert.same({ 2, 3 }, { sheet.rows, sheet.header })
    local id, rate, drops, tags, note = (table.unpack or unpack)(sheet.columns)
    assert.same({ "id", "integer", true, false }, { id.name, id.type, id.is_unique, id.has_blanks })
    assert.same({ "float", false }, { rate.type, rate.is_unique })
    assert.same({ "string", false, true }, { drops.type, drops.list, drops.has_blanks })
    assert.same({ list = "integer", separator = "|" }, drops.looks_like)
    assert.same({ true, "|", { "a" } }, { tags.list, tags.separator, tags.one_of })
    assert.is_true(note.is_empty)
  end)
end)
