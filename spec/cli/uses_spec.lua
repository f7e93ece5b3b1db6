local command = require "command"
local sandbox = require "sandbox"

local mentions = sandbox.mentions

describe("resource uses", function()
  local box

  before_each(function()
    box = command.sandbox()
    box.write_all({
      ["game/resource.toml"] = [[
        project = 1
        [files."items.csv"]
        key = "id"
        [files."items.csv".columns]
        drops = { list = "integer", key_of = "items.csv" }
        next = { ref = "items.csv" }
        icon = "file"
      ]],
      ["game/items.csv"] = "id,drops,next,icon\n1,2|12,2,art/a.png\n2,,,\n12,1,,\n",
      ["game/art/a.png"] = "",
      ["game/mobs/orc.prefab"] = '{"a": {"$ref": "items.csv:2.id"},'
        .. '"b": {"$blob": "../art/a.png"}}',
      ["game/mobs/boss.prefab"] = '{"pet": {"$prefab": "./orc.prefab"}}',
    })
  end)

  after_each(function()
    box.close()
  end)

  it("lists the cells and references that lead to a row, or into it", function()
    assert.equal(
      "items.csv: line 2, cell B2 -> items.csv:2\n"
        .. "items.csv: line 2, cell C2 -> items.csv:2\n"
        .. "mobs/orc.prefab:a -> items.csv:2.id\n"
        .. "5 files searched, 3 uses of items.csv:2\n",
      box.run "uses game/items.csv:2"
    )
    mentions(box.run "uses items.csv --mount game", "5 uses")
  end)

  it("lists variants, blobs and columns of files", function()
    mentions(box.run "uses game/mobs/orc.prefab", 'mobs/boss.prefab:pet["$prefab"]', "1 use of")
    mentions(box.run "uses game/art/a.png", "cell D2", "mobs/orc.prefab -> art/a.png", "2 uses")
    mentions(box.run "uses game/mobs/boss.prefab", "no uses")
  end)

  it("finds the uses of what is gone, but takes no typo for something unused", function()
    mentions(box.run("uses game/itmes.csv", 1), "did you mean 'items.csv'")
    mentions(box.run("uses game/items.csv:3", 1), "there is no key 3")
    box.expect(0, "rm -r game/art")
    mentions(box.run "uses game/art/a.png", "cell D2", "not searched: mobs/orc.prefab")
  end)

  it("finds the top of the mount without a project file", function()
    box.write_all({ ["old/a/x.json"] = "{}", ["old/b/y.json"] = '[{"$ref": "a/x.json"}]' })
    mentions(box.run "uses old/a/x.json", "b/y.json:1 -> a/x.json")
  end)
end)
