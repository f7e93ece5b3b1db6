-- Files that version 1 wrote, which every later release must read alike. Never write them again:
-- a new version of the format gets a folder of its own beside them.

local decoder = require "decoder"
local exact = require "exact"
local sandbox = require "sandbox"

local FOLDER = "spec/fixtures/golden/1/"

describe("a file of version 1", function()
  local resource, make

  before_each(function()
    resource = require("resource").new()
    resource.mount(FOLDER)
    make = { null = resource.null, blob = resource.blob, reference = resource.proxy }
  end)

  after_each(function()
    resource.close()
  end)

  local function expected_values()
    return dofile(FOLDER .. "value.lua")(make)
  end

  it("gives its values when it is copied or decoded", function()
    exact.same(expected_values(), resource.copy(resource.proxy "values.res"))
    exact.same(expected_values(), resource.decode(sandbox.read_file(FOLDER .. "values.res")))
  end)

  it("gives its values key by key, and its keys in order", function()
    local function compare(plain, proxy)
      local keys, order = exact.keys(plain), {}
      for _, key in ipairs(keys) do
        if type(plain[key]) == "table" and not resource.is_proxy(plain[key]) then
          compare(plain[key], proxy[key])
        else
          exact.same(plain[key], proxy[key])
        end
      end
      for key in resource.pairs(proxy) do
        order[#order + 1] = key
      end
      exact.same(keys, order)
    end
    compare(expected_values(), resource.proxy "values.res")
  end)

  it("keeps whole floats, and integers beyond 2^53", function()
    local numbers = resource.proxy "numbers.res"
    if sandbox.HAS_INTEGERS then
      exact.same(dofile(FOLDER .. "numbers.lua"), resource.copy(numbers))
    else
      assert.equal(107, numbers.packed_whole[8])
      sandbox.mentions(sandbox.error_reading(numbers.wide, 1), "9007199254740993")
    end
  end)

  it("is a sample of every kind of tag and column", function()
    local tags, columns = {}, {}
    for _, name in ipairs({ "values.res", "numbers.res" }) do
      local _, seen = decoder.decode(sandbox.read_file(FOLDER .. name), make)
      for tag in pairs(seen.tags) do
        tags[#tags + 1] = tag
      end
      for form in pairs(seen.columns) do
        columns[form] = true
      end
    end
    table.sort(tags)
    local firsts = { 0, 64, 96, 144, 176, 184, 192, 200, 208, 216, 224, 228, 232, 236, 240, 244 }
    local function has_tag(first, after)
      for _, tag in ipairs(tags) do
        if tag >= first then
          return tag < after
        end
      end
    end
    for position, first in ipairs(firsts) do
      assert(has_tag(first, firsts[position + 1] or 248), "no tag from " .. first)
    end
    for tag = 248, 255 do
      assert(has_tag(tag, tag + 1), "no tag " .. tag)
    end
    for kind = 0, 10 do
      assert(columns["packed " .. kind], "no packed column of kind " .. kind)
    end
    assert(columns.tagged and columns.indexed and columns.hashed)
  end)

  describe("that pack made", function()
    it("holds its sources' names and values", function()
      local zip = resource.new()
      finally(zip.close)
      zip.mount(FOLDER .. "packed.zip")
      assert.same({ "items.csv", "maps/cave.yaml", "orc.prefab", "sprites/orc.txt" }, zip.list())
      assert.same({ id = 2, name = "bow", price = 12.5 }, zip.copy(zip.proxy "items.csv:2"))
      assert.equal("(o_o)\n", zip.proxy("sprites/orc.txt").bytes:string())
      local cave = zip.instantiate "maps/cave.yaml"
      assert.equal("(o_o)\n", cave.icon:string())
      assert.same({ hp = 45, speed = 1.5, shy = true }, zip.copy(cave.guard.stats))
      assert.equal("axe", cave.guard.weapon.name)
    end)

    it("is the base of a prefab that to_prefab and save made", function()
      resource.mount(FOLDER .. "packed.zip")
      local chief = resource.instantiate "chief.prefab"
      assert.same({ hp = 90, speed = 1.5, rank = "chief" }, resource.copy(chief.stats))
      assert.same({ "green", "loud", "large" }, resource.copy(chief.tags))
      assert.equal("bow", chief.weapon.name)
      assert.equal(5, chief.pet.stats.hp)
      assert.equal("orc.prefab", resource.prefab_of(chief.pet))
    end)
  end)
end)
