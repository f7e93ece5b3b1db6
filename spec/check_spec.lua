local command = require "command"
local sandbox = require "sandbox"

local mentions = sandbox.mentions

describe("check", function()
  local box, resource

  local function findings(options)
    local is_ok, message, list = resource.check(options)
    assert.is_nil(is_ok)
    assert.equal(table.concat(list, "\n"), message)
    return list
  end

  before_each(function()
    box = command.sandbox()
    resource = box.resource
    box.write_all({
      ["items.json"] = '{"axe": {"atk": 7}}',
      ["orc.prefab"] = '{"stats": {"hp": 1, "mp": 2}, "weapon": {"$ref": "items.json:axe"}}',
    })
  end)

  after_each(function()
    box.close()
  end)

  it("passes sound files, and neither loads them in the game nor runs load hooks", function()
    resource.register("json", { load = error })
    assert.is_true(resource.check())
    assert.equal("unloaded", resource.status "orc.prefab")
    assert.equal("2 files checked, no problems\n", box.run "check")
  end)

  it("finds damage that no read has touched", function()
    local bytes = resource.encode({ text = ("x"):rep(200000) .. "end" })
    box.write_all({ ["a.res"] = bytes:gsub("xend", "yend"), ["b.json"] = "{\n]" })
    local list = findings()
    assert.equal(2, #list)
    mentions(list[1], "a.res", "damaged")
    mentions(list[2], "b.json", "line 2")
  end)

  it("finds every dangling reference, with its place", function()
    box.write("a.json", '{"x": [{"$ref": "itmes.json"}, {"$ref": "items.json:ax"}]}')
    local list = findings()
    assert.equal(2, #list)
    mentions(list[1], "a.json:x.1", "did you mean 'items.json'")
    mentions(list[2], "a.json:x.2", 'did you mean "axe"')
  end)

  it("looks for near matches for the first hundred faults only", function()
    local links = {}
    for number = 1, 150 do
      local text =
        '{"$ref": "items.json:axe#"}, {"$ref": "items#.json"}, {"$prefab": "orc#.prefab"}'
      links[number] = text:gsub("#", number) .. ', {"$ref": "items.json:axe"}'
    end
    box.write("z.json", "[" .. table.concat(links, ",") .. "]")
    local list = findings()
    assert.equal(450, #list)
    mentions(list[1], "did you mean")
    assert.is_true(select(2, table.concat(list):gsub("did you mean", "")) <= 100)
    mentions(list[299], "z.json:597", 'there is no key "axe150"')
  end)

  it("finds every stale override, and names both files", function()
    box.write(
      "map.json",
      '{"units": [{"$prefab": "orc.prefab", "stats": {"xp": 1, "sp": 1}},'
        .. '{"$prefab": "elf.prefab"}]}'
    )
    local list = findings()
    assert.equal(3, #list)
    mentions(list[1], "map.json:units.1", "orc.prefab", '"sp"')
    mentions(list[2], "map.json:units.1", "orc.prefab", '"xp"')
    mentions(list[3], "map.json:units.2", "elf.prefab")
  end)

  it("finds cycles of prefabs and of references, but lets files refer to each other", function()
    box.write_all({ ["x.json"] = '[{"$ref": "y.json"}]', ["y.json"] = '[{"$ref": "x.json"}]' })
    assert.is_true(resource.check())
    box.write_all({
      ["a.prefab"] = '{"$prefab": "b.prefab"}',
      ["b.prefab"] = '{"child": {"$prefab": "a.prefab"}}',
      ["loop.json"] = '{"a": {"$ref": ":b"}, "b": {"$ref": ":a"}}',
    })
    local list = findings()
    mentions(list[1], "b.prefab -> a.prefab")
    mentions(list[#list], "loop.json:b")
  end)

  it("follows a reference to a variant's component", function()
    box.write("boss.prefab", '{"$prefab": "orc.prefab"}')
    box.write("save.json", { stats = resource.ref(resource.instantiate("boss.prefab").stats) })
    assert.is_true(resource.check())
  end)

  it("runs build hooks", function()
    resource.register("json", {
      build = function()
        error("no price")
      end,
    })
    mentions(findings()[1], "items.json", "no price")
  end)

  it("passes over hidden and excluded files", function()
    box.write_all({ [".git/a.json"] = "{", ["~$open.xlsx"] = "me", ["code/main.lua"] = "print(1)" })
    mentions(findings()[1], "code/main.lua", "exclude")
    assert.is_true(resource.check({ exclude = { "code" } }))
    mentions(sandbox.error_of(resource.check, { exlude = {} }), '"exclude"')
  end)

  it("is a command that takes a folder, a zip, one file, or a mod over its game", function()
    box.run "pack . .out/game.zip"
    box.run "check .out/game.zip"
    box.run "check orc.prefab"
    box.write(".mod/items.json", '{"bow": {}}')
    box.run "check .mod"
    mentions(box.run("check .mod --mount .out/game.zip", 1), "orc.prefab:weapon", "1 problem")
  end)
end)
