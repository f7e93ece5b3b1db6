-- Common libraries must not be able to tell our tables from ones that were written by hand.

local cjson = require "cjson"
local dkjson = require "dkjson"
local pretty = require "pl.pretty"
local sandbox = require "sandbox"
local tablex = require "pl.tablex"

-- Debian installs it for the older Luas only.
local has_inspect, inspect = pcall(require, "inspect")
inspect = has_inspect and inspect or dofile "/usr/share/lua/5.1/inspect.lua"

local unpack = table.unpack or unpack

local function by_hand()
  return {
    name = "orc",
    stats = { hp = 30, speed = 1.5 },
    drops = { "axe", "coin", "bone" },
    none = {},
  }
end

local function sorted(list)
  table.sort(list)
  return list
end

local USES = {
  ["cjson.encode"] = function(orc)
    return { cjson.decode(cjson.encode(orc)), cjson.encode(orc.drops) }
  end,
  ["dkjson.encode"] = function(orc)
    return dkjson.encode(orc, { keyorder = { "name", "stats", "hp", "speed", "drops", "none" } })
  end,
  inspect = inspect,
  ["pl.pretty"] = function(orc)
    return pretty.read(pretty.write(orc))
  end,
  ["pl.tablex"] = function(orc)
    return {
      tablex.deepcopy(orc),
      tablex.deepcompare(orc, by_hand()),
      tablex.size(orc),
      sorted(tablex.keys(orc)),
      tablex.merge(orc.stats, { atk = 1 }, true),
      tablex.imap(string.upper, orc.drops),
      tablex.find(orc.drops, "coin"),
    }
  end,
  ["pl.List"] = function(orc)
    return require("pl.List")(orc.drops):sorted():join("+")
  end,
  luassert = function(orc)
    assert.same(by_hand(), orc)
    assert.is_table(orc.stats)
    assert.array(orc.drops).has.no.holes()
    return (pcall(assert.same, orc.stats, { hp = 30 }))
  end,
  ["Lua's own functions"] = function(orc)
    table.insert(orc.drops, 1, "zinc")
    return {
      type(orc),
      next(orc.none) == nil,
      rawget(orc.stats, "hp"),
      table.concat(sorted(orc.drops), ","),
      select("#", unpack(orc.drops)),
      (("$hp"):gsub("%$(%a+)", orc.stats)),
    }
  end,
}

describe("a library gives what it gives for a table written by hand:", function()
  for name, use in pairs(USES) do
    it(name, function()
      local box = sandbox.new()
      finally(box.close)
      local resource, expected = box.resource, use(by_hand())
      box.write("a.res", { by_hand(), by_hand(), by_hand() })
      assert.same(expected, use(resource.spawn "a.res:1"))
      assert.same(expected, use(resource.rows("a.res")[2]))
      assert.same(expected, use(resource.get "a.res:3"))
    end)
  end
end)

describe("a serializer that honours __serialize, as serpent does,", function()
  it("gets the data of a proxy, cold or warm", function()
    local box = sandbox.new()
    finally(box.close)
    local proxy = box.write("a.res", by_hand())
    assert.same(by_hand(), getmetatable(proxy).__serialize(proxy))
    assert.equal(30, proxy.stats.hp)
    assert.same(by_hand().stats, getmetatable(proxy.stats).__serialize(proxy.stats))
  end)
end)

if _VERSION >= "Lua 5.3" then
  describe("a deep copy that keeps a proxy's metatable", function()
    it("says what it is when it is written to", function()
      local box = sandbox.new()
      finally(box.close)
      local copy = tablex.deepcopy(box.write("a.res", by_hand()))
      local message = sandbox.error_of(function()
        copy.new = 1
      end)
      sandbox.mentions(message, "deep copy", "resource.copy")
    end)
  end)
end
