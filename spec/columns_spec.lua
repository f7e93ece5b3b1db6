local core = require "resource.core"
local sandbox = require "sandbox"

local error_of, mentions = sandbox.error_of, sandbox.mentions

describe("the option columns", function()
  local box, resource

  local function read(text, columns, more)
    local spec = more or {}
    spec.columns = columns
    resource.register("csv", spec)
    resource.unload(box.write("a.csv", text))
    return resource.copy(resource.proxy "a.csv")
  end

  before_each(function()
    box = sandbox.new()
    resource = box.resource
  end)

  after_each(function()
    box.close()
  end)

  it("types a column, and names the cell that does not fit", function()
    local columns = { code = "string", on = "boolean", hp = { type = "integer" } }
    assert.same({ { code = "7", on = true, hp = 8 } }, read("code,on,hp\n7,yes,008", columns))
    local message = error_of(read, "code,on,hp\n7,no,1\n8,no,1O0", columns)
    mentions(message, 'a.csv: line 3, cell C3: "1O0" is not a 64-bit integer', '"hp"')
  end)

  it("splits a list, and leaves a blank one out unless it has a default", function()
    local columns = {
      drops = { list = "integer" },
      tags = { list = "string", separator = "::", default = {} },
    }
    assert.same({
      { id = 1, drops = { 1, 2, 3 }, tags = { "a", "b c" } },
      { id = 2, drops = { 4 }, tags = {} },
      { id = 3, tags = { "7" } },
    }, read("id,drops,tags\n1,1| 2 |3|,a::b c\n2,4,\n3,,7", columns))
    mentions(error_of(read, "id,drops,tags\n1,1|x|3,", columns), 'cell B2: "x" is not')
  end)

  it("does not take a list with another separator for one item", function()
    local text = 'id,tags\n1,"a,b"'
    mentions(error_of(read, text, { tags = { list = "string" } }), "cell B2", "`separator`")
    assert.same({ "a,b" }, read(text, { tags = { list = "string", separator = "|" } })[1].tags)
  end)

  it("holds a column to its choices, and suggests the nearest", function()
    local columns = { kind = { one_of = { "weapon", "potion" } }, tier = { one_of = { 1, 2 } } }
    assert.same({ { kind = "weapon", tier = 2 } }, read("kind,tier\nweapon ,2", columns))
    local message = error_of(read, "kind,tier\nwaepon,1", columns)
    mentions(message, "cell A2", '"waepon" is not one of', 'did you mean "weapon"?')
    mentions(error_of(read, "kind,tier\npotion,3", columns), "cell B2", "is not one of 1, 2")
  end)

  it("holds numbers and items to a range, whose ends are allowed", function()
    local columns = { level = { min = 1, max = 100 }, odds = { list = "float", max = 1 } }
    assert.equal(100, read("level,odds\n1,1\n100,0.5|0", columns)[2].level)
    mentions(error_of(read, "level,odds\n0,1", columns), "cell A2", "below the minimum 1")
    mentions(error_of(read, "level,odds\n1,1|1.5", columns), '"1.5" is above the maximum 1')
    mentions(error_of(read, "level,odds\n1,1\nlow,1", columns), '"low" is not a number')
  end)

  it("fills blanks with the default, in the column's type", function()
    local columns = { hp = { default = 10 }, rate = { default = 1 }, on = { default = false } }
    local rows = read("id,hp,rate,on\n1,,,\n2,7,0.5,1\n3", columns)
    assert.same({ id = 1, hp = 10, rate = 1, on = false }, rows[1])
    assert.same({ id = 2, hp = 7, rate = 0.5, on = true }, rows[2])
    assert.equal(10, rows[3].hp)
    if sandbox.HAS_INTEGERS then
      assert.same({ "integer", "float" }, { math.type(rows[1].hp), math.type(rows[1].rate) })
    end
  end)

  it("reaches nested columns, and those of a sheet without a header", function()
    local nested = "##var,id,pos,\n##var,,x,y\n,1,,\n,2,3,4"
    local rows = read(nested, { ["pos.y"] = { default = 9 } })
    assert.same({ { id = 1, pos = { y = 9 } }, { id = 2, pos = { x = 3, y = 4 } } }, rows)
    mentions(error_of(read, nested, { pos = { max = 3 } }), "cell D4", '"pos.y"')
    mentions(error_of(read, nested, { pos = { default = 3 } }), "not a record")
    rows = read("1,2|3\n4,5", { B = { list = "integer" } }, { header = 0 })
    assert.same({ { 1, { 2, 3 } }, { 4, { 5 } } }, rows)
  end)

  it("reads a ref as a reference to the row, and a key_of as it is", function()
    local columns = {
      upgrade = { ref = "a.csv" },
      parts = { list = "integer", ref = "a.csv" },
      base = { key_of = "a.csv" },
      skill = { ref = "game.json:skills" },
    }
    box.write("game.json", '{"skills": {"war cry": {"cost": 3}}}')
    read("id,upgrade,parts,base,skill\n1,2,,,war cry\n2,,1|2,1,", columns, { key = "id" })
    local items = resource.proxy "a.csv"
    assert.equal(2, items[1].upgrade.id)
    assert.equal(3, items[1].skill.cost)
    assert.equal(1, items[2].parts[1].id)
    assert.equal(1, items[2].base)
  end)

  it("refuses a column that the sheet lacks", function()
    mentions(error_of(read, "level\n1", { levle = "integer" }), "`columns`", 'mean "level"?')
  end)

  it("refuses a wrong rule with its near match and the keys that lead to it", function()
    for _, case in ipairs({
      { "intger", nil, 'did you mean "integer"?' },
      { 5, nil, "must be a type" },
      { { mni = 1 }, "mni", 'did you mean "min"?' },
      { { min = "1" }, "min", "must be a number" },
      { { min = 2, max = 1 }, "min", "above max" },
      { { type = "string", max = 1 }, "max", "only for numbers" },
      { { type = "integer", default = 1.5 }, "default", "not a 64-bit integer" },
      { { min = 1, default = 0 }, "default", "below the minimum" },
      { { one_of = { "a" }, default = "b" }, "default", "not one of" },
      { { one_of = { "a", 1 } }, "one_of", "not a string" },
      { { one_of = {} }, "one_of", "one value or more" },
      { { list = "integer", default = 1 }, "default", "a list" },
      { { list = "integer", type = "integer" }, "type", "leave out" },
      { { separator = "|" }, "separator", "only for a list" },
      { { ref = "a.csv", key_of = "a.csv" }, "ref", "only one of" },
      { { type = "float", key_of = "a.csv" }, "key_of", "integers and strings" },
      { { key_of = "../a.csv" }, "key_of", "leaves the mount" },
      { { groups = { 1 } }, "groups", "list of names" },
    }) do
      local options, cause, trail = core.read_options({ columns = { level = case[1] } })
      assert.is_nil(options)
      mentions(cause, "level", case[3])
      assert.same({ "columns", "level", case[2] }, trail)
    end
    local _, cause, trail = core.read_options({ sheets = { Quests = { heder = 2 } } })
    mentions(cause, 'did you mean "header"?')
    assert.same({ "sheets", "Quests", "heder" }, trail)
  end)
end)
