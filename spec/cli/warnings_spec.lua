local command = require "command"
local sandbox = require "sandbox"

local mentions = sandbox.mentions

describe("resource check", function()
  local box

  local function warns(contents, ...)
    box.write_all(contents)
    local output = box.run "check"
    mentions(output, "no problems, ", ...)
    assert.equal(output, box.run("check --strict", 1))
  end

  before_each(function()
    box = command.sandbox()
  end)

  after_each(function()
    box.close()
  end)

  it("names every faulty cell in one run", function()
    box.write_all({
      ["resource.toml"] = [[
        project = 1
        [files."items.csv"]
        key = "id"
        [files."items.csv".columns]
        kind = { one_of = ["weapon", "potion"] }
        level = { type = "integer", max = 9 }
        drops = { list = "integer", key_of = "items.csv" }
        next = { ref = "items.csv" }
        icon = "file"
      ]],
      ["items.csv"] = "id,kind,level,drops,next,icon\n1,wepon,10,1|5,1,\n2,potion,1O,,7,a.png\n",
    })
    mentions(box.run("check", 1), "B2", "C2", "D2", "C3", "E3", "F3", "6 problems")
  end)

  it("fails on an id that makes text of every key", function()
    box.write_all({
      ["resource.toml"] = 'project = 1\n[files."a.csv"]\nkey = "id"',
      ["a.csv"] = "id\n1\n2x\n3\n",
    })
    mentions(box.run("check", 1), 'cell A3: "2x"')
  end)

  it("says what it did not parse, and warns unless that is meant", function()
    warns(
      { ["a.tmx"] = "<map><lay", ["a.png"] = "", ["b.png"] = "", ["a.x"] = "", ["b.x"] = "" },
      "warning: a.tmx: no syntax read it",
      "warning: a.x: no syntax read it, nor 1 more like it",
      "not parsed: 2 .png, a.tmx, 2 .x\n",
      "2 warnings"
    )
    box.remove "a.tmx"
    box.write("resource.toml", 'project = 1\n[files."*.x"]\nsyntax = "raw"')
    mentions(box.run "check --strict", "not parsed: 2 .png, 2 .x\n")
  end)

  it("reads a file that is named, even if the game would need a project file for that", function()
    box.write_all({ ["a.jsonc"] = "[1,", ["book.xlsm"] = "PK" })
    mentions(box.run("check a.jsonc", 1), "a.jsonc: line 1", "only under a project file")
    mentions(box.run("check book.xlsm", 1), "book.xlsm: ", "1 file checked, 1 problem")
  end)

  it("warns of a guessed encoding, a repeated key and text among numbers", function()
    warns({
      ["a.csv"] = "word\nGr\246\223e\n",
      ["b.json"] = '{"a": 1,\n"a": 2}',
      ["c.csv"] = "name,price\na,1\nb,1O0\nc,3\n",
    }, "a.csv: ", "windows-1252", "b.json: line 2", "c.csv: line 3, cell B3", "3 warnings")
  end)

  it("warns of an override of another type, but not of one in $set", function()
    warns({
      ["a.prefab"] = '{"stats": {"hp": 1, "mp": 1}}',
      ["b.prefab"] = '{"$prefab": "a.prefab", "stats": {"hp": "5", "$set": {"mp": "x"}}}',
    }, 'b.prefab:stats.hp: the string "5" overrides the number 1', "1 warning\n")
  end)

  it("warns of a mod's name that differs only in letter case or Unicode form", function()
    box.write_all({
      ["game/items.json"] = "{}",
      ["game/\195\169.json"] = "{}",
      ["mod/Items.json"] = "{}",
      ["mod/E\204\129.json"] = "{}",
    })
    mentions(box.run("check mod --mount game --strict", 1), "Items.json", "2 warnings")
  end)

  it("warns of a rule that misses its file, and of a project file that is none", function()
    warns(
      {
        ["resource.toml"] = 'project = 1\n[files."itmes.csv"]\nskip = 1\n[files."*.CSV"]\nskip = 1',
        ["items.csv"] = "a\n1\n",
        ["sub/resource.toml"] = "project = 1",
      },
      'line 2: "itmes.csv" matches no file; did you mean "items.csv"?',
      "line 4: ",
      "not at the top"
    )
  end)

  it("has warnings as findings from Lua only if it is strict", function()
    box.write("a.json", '{"a": 1, "a": 2}')
    assert.is_true(box.resource.check())
    mentions(select(2, box.resource.check({ strict = true })), "a.json: line 1")
  end)
end)
