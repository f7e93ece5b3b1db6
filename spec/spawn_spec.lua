local exact = require "exact"
local sandbox = require "sandbox"

local error_of, mentions = sandbox.error_of, sandbox.mentions

local box, resource

local function open()
  box = sandbox.new({ idle_time = 10, sample_period = 1 })
  resource = box.resource
  box.write("orc.prefab", '{ "name": "orc", "stats": { "hp": 30, "atk": 3, "tags": ["a", "b"] } }')
  box.write("boss.prefab", '{ "$prefab": "orc.prefab", "stats": { "hp": 500 } }')
  box.write(
    "camp.prefab",
    '{ "guards": [{ "$prefab": "orc.prefab" }, { "$prefab": "boss.prefab" }] }'
  )
end

local function close()
  box.close()
end

local function orc(hp)
  return { name = "orc", stats = { hp = hp, atk = 3, tags = { "a", "b" } } }
end

describe("spawn", function()
  before_each(open)
  after_each(close)

  it("gives ordinary tables of the entity's own, at every depth", function()
    for _ = 1, 20 do
      local camp = resource.spawn "camp.prefab"
      exact.same({ guards = { orc(30), orc(500) } }, camp)
      table.insert(camp.guards[1].stats.tags, "mine")
      assert.equal(2, #camp.guards[2].stats.tags)
      assert.equal("boss.prefab", resource.prefab_of(camp.guards[2]))
    end
    assert.is_true(resource.is_proxy(resource.instantiate("orc.prefab").stats))
  end)

  it("keeps an empty list a list for JSON, in every instance", function()
    box.write("bag.prefab", '{ "items": [], "owner": { "tags": [], "notes": {} } }')
    box.write("sack.prefab", '{ "$prefab": "bag.prefab" }')
    for _ = 1, 20 do
      for _, name in ipairs({ "bag.prefab", "sack.prefab" }) do
        local written = resource.encode(resource.spawn(name), "json"):gsub('[%s"]', "")
        assert.equal("{items:[],owner:{notes:{},tags:[]}}", written)
      end
    end
  end)

  it("owns all of a reference that a variant reaches into", function()
    box.write("unit.prefab", '{ "body": { "$ref": "orc.prefab" } }')
    box.write("named.prefab", '{ "$prefab": "unit.prefab", "body": { "name": "orc" } }')
    exact.same({ body = orc(30) }, resource.spawn "named.prefab")
    assert.is_false(resource.is_proxy(resource.spawn("named.prefab").body.stats))
  end)

  it("takes overrides and tables, and copies the proxies and live tables in them", function()
    exact.same(orc(5), resource.spawn("boss.prefab", { stats = { hp = 5 } }))
    local live = resource.get "orc.prefab"
    for _, stats in ipairs({ resource.proxy "orc.prefab:stats", live.stats }) do
      for _, entity in ipairs({
        resource.spawn("boss.prefab", { stats = stats }),
        resource.spawn({ name = "orc", stats = stats }),
        resource.spawn({ ["$prefab"] = "boss.prefab", ["$set"] = { stats = stats } }),
        resource.spawn(live),
      }) do
        exact.same(orc(30), entity)
        entity.stats.tags[1] = "mine"
      end
    end
    exact.same(orc(30), live)
    mentions(error_of(resource.spawn, "orc.prefab", { stast = {} }), "spawn: orc.prefab:stast")
  end)

  it("takes a row for its prefab, with what the game has written to it", function()
    box.write("units.json", '{ "boss": { "$prefab": "./orc.prefab", "stats": { "tags": ["c"] } } }')
    local row = resource.rows("units.json").boss
    local boss = resource.spawn(row)
    assert.same({ { "c" }, "units.json:boss" }, { boss.stats.tags, resource.prefab_of(boss) })
    row.name = "mine"
    boss = resource.spawn(row)
    assert.same({ { "c" }, "mine" }, { boss.stats.tags, boss.name })
  end)

  it("keeps references, unless an override reaches into one", function()
    box.write(
      "a.prefab",
      '{ "ally": { "$ref": "orc.prefab" }, "like": { "$ref": "orc.prefab:stats" } }'
    )
    local entity = resource.spawn("a.prefab", { ally = { name = "friend" } })
    assert.equal("orc.prefab:stats", tostring(entity.like))
    exact.same(orc(30).stats, entity.ally.stats)
  end)

  it("runs hooks, and is destroyed and saved, as an instance is", function()
    local log = {}
    resource.component("stats", {
      init = function(stats)
        log[#log + 1] = "init " .. stats.hp
      end,
      delete = function(stats)
        log[#log + 1] = "delete " .. stats.hp
      end,
    })
    local camp = resource.spawn "camp.prefab"
    camp.guards[2].stats.hp = 7
    local saved = { ["$prefab"] = "camp.prefab", guards = { ["2"] = { stats = { hp = 7 } } } }
    assert.same(saved, resource.to_prefab(camp))
    resource.destroy(camp)
    assert.same({ "init 30", "init 500", "delete 7", "delete 30" }, log)
  end)

  it("gives new entities a reload's data, and leaves the old", function()
    local old = resource.spawn "boss.prefab"
    assert(resource.reload(box.write("orc.prefab", '{ "stats": { "hp": 1, "atk": 9 } }')))
    assert.same({ 3, 9 }, { old.stats.atk, resource.spawn("boss.prefab").stats.atk })
  end)
end)

describe("live_edits", function()
  before_each(function()
    open()
    resource.configure({ live_edits = true })
  end)

  after_each(function()
    resource.configure({ live_edits = false })
    close()
  end)

  local function edit(text)
    assert(resource.reload(box.write("orc.prefab", text)))
  end

  local EDITED = '{ "name": "ork", "stats": { "hp": 40, "atk": 4, "def": { "fire": 1 } } }'

  it("updates the levels that patch copied, but not what it changed", function()
    for _, read in ipairs({ resource.proxy, resource.get }) do
      edit '{ "name": "orc", "stats": { "hp": 30, "atk": 3, "tags": [] } }'
      local patched = resource.patch(read "orc.prefab", { stats = { hp = 30 } })
      edit(EDITED)
      exact.same(
        { name = "ork", stats = { hp = 30, atk = 4, def = { fire = 1 } } },
        resource.copy(patched)
      )
    end
  end)

  it("updates the first levels of instances, and of their children", function()
    local camp, named =
      resource.instantiate "camp.prefab", resource.instantiate("orc.prefab", { name = "orc" })
    edit(EDITED)
    assert.same({ "ork", "ork", "orc" }, { camp.guards[1].name, camp.guards[2].name, named.name })
  end)

  it("updates spawned tables, in the entries that the game has left", function()
    local boss, hurt =
      resource.spawn "boss.prefab", resource.spawn("orc.prefab", { stats = { atk = 3 } })
    hurt.stats.hp = 12
    resource.patch(hurt, { name = "orc" })
    sandbox.heap()
    box.pass(30)
    edit(EDITED)
    exact.same({ name = "ork", stats = { hp = 500, atk = 4, def = { fire = 1 } } }, boss)
    exact.same({ name = "orc", stats = { hp = 12, atk = 3, def = { fire = 1 } } }, hurt)
    assert.is_false(rawequal(boss.stats.def, hurt.stats.def))
    edit((EDITED:gsub('"fire": 1', '"fire": 2')))
    assert.same({ 2, 2 }, { boss.stats.def.fire, hurt.stats.def.fire })
  end)

  it("leaves a list whose length the game has changed", function()
    local short = resource.spawn("orc.prefab", { stats = { tags = { ["$remove"] = { 1 } } } })
    local whole = resource.spawn "orc.prefab"
    edit '{ "name": "orc", "stats": { "hp": 30, "atk": 3, "tags": ["a", "b", "c"] } }'
    assert.same({ { "b" }, { "a", "b", "c" } }, { short.stats.tags, whole.stats.tags })
  end)

  it("leaves no hole before an element that the game has changed", function()
    local own = resource.spawn "orc.prefab"
    own.stats.tags[2] = "mine"
    edit '{ "name": "orc", "stats": { "hp": 30, "atk": 3, "tags": [] } }'
    assert.same({ "a", "mine" }, own.stats.tags)
  end)

  it("leaves no hole where a list gains a child", function()
    local own = resource.spawn "orc.prefab"
    box.write("coin.prefab", "{}")
    edit '{ "stats": { "hp": 1, "tags": ["a", "b", { "$prefab": "coin.prefab" }, "d"] } }'
    assert.same({ "a", "b" }, own.stats.tags)
  end)

  it("does not bring back a key that was removed", function()
    local own = resource.spawn("orc.prefab", { stats = { ["$remove"] = { "atk" } } })
    edit '{ "stats": { "hp": 1 } }'
    edit '{ "stats": { "hp": 2, "atk": 3 } }'
    exact.same({ hp = 2 }, own.stats)
  end)

  it("leaves a child whose place another prefab has taken", function()
    local camp = resource.spawn "camp.prefab"
    box.write("coin.prefab", '{ "name": "coin", "value": 5 }')
    assert(
      resource.reload(box.write("camp.prefab", '{ "guards": [{ "$prefab": "coin.prefab" }] }'))
    )
    exact.same(orc(30), camp.guards[1])
  end)

  it("updates what spawn copied of a reference that an override reached into", function()
    box.write("unit.prefab", '{ "body": { "$ref": "orc.prefab" } }')
    local unit = resource.spawn("unit.prefab", { body = { name = "mine" } })
    edit(EDITED)
    edit((EDITED:gsub('"fire": 1', '"fire": 2')))
    exact.same({ name = "mine", stats = { hp = 40, atk = 4, def = { fire = 2 } } }, unit.body)
    assert.is_false(resource.is_proxy(unit.body.stats.def))
  end)

  it("follows a reference to its new target", function()
    box.write("other.json", '{ "hp": 1, "atk": 2 }')
    box.write("link.json", '{ "stats": { "$ref": "orc.prefab:stats" } }')
    local stats = resource.patch(resource.proxy "link.json:stats", { hp = 5 })
    assert(resource.reload(box.write("link.json", '{ "stats": { "$ref": "other.json" } }')))
    exact.same({ hp = 5, atk = 2 }, stats)
  end)

  it("changes nothing in a reload that fails, or once it is off", function()
    local boss = resource.spawn "boss.prefab"
    assert.is_nil(resource.reload(box.write("orc.prefab", '{ "name": "ork" }')))
    resource.configure({ live_edits = false })
    edit(EDITED)
    exact.same(orc(500), boss)
  end)

  it("lets a file go once its copies are gone", function()
    resource.spawn "boss.prefab"
    sandbox.heap()
    box.pass(30)
    assert.equal(0, resource.stats().loaded)
  end)
end)
