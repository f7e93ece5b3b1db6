local engine = require "engine"
local sandbox = require "sandbox"

describe("eviction", function()
  local box, resource

  before_each(function()
    box = sandbox.new({ idle_time = 10, sample_period = 1 })
    resource = box.resource
  end)

  after_each(function()
    box.close()
  end)

  local function is_loaded(x)
    return resource.status(x) == "loaded"
  end

  it("comes after 5 minutes by default, and a read loads the file again", function()
    box.close()
    box = sandbox.new()
    resource = box.resource
    local child = box.write("a.json", "[[1]]")[1]
    assert.equal(1, child[1])
    box.pass(299)
    assert.is_true(is_loaded(child))
    box.pass(5)
    assert.is_false(is_loaded(child))
    assert.equal(1, child[1])
  end)

  it("counts one read through a held child as use, and status as none", function()
    local child, other = box.write("a.json", "[[[1]]]")[1][1], box.write("b.json", "[1]")
    resource.load(other)
    local log = box.record_events()
    for _ = 1, 5 do
      assert.equal(1, child[1])
      resource.status(other)
      box.pass(9)
    end
    assert.same({ "unload b.json" }, log)
    assert.is_true(resource.stats().files["a.json"].idle >= 8)
  end)

  it("counts length, iteration, plain and absent keys as use", function()
    local root = resource.load(box.write("a.json", "[1]"))
    local function read_absent()
      return root.absent
    end
    for _, use in ipairs({ resource.len, resource.pairs, resource.plain, read_absent }) do
      for _ = 1, 3 do
        use(root)
        box.pass(9)
        assert.is_true(is_loaded(root))
      end
    end
  end)

  it("sees reads in a compiled loop", function()
    if jit then
      jit.on(true)
    end
    local stats = box.write("a.json", '{ "stats": { "hp": 1 } }').stats
    local log = box.record_events()
    local sum = 0
    for _ = 1, 40 do
      for _ = 1, 5000 do
        sum = sum + stats.hp
      end
      resource.update(1)
    end
    assert.same({ 200000, {} }, { sum, log })
  end)

  it("does not take one long frame for idleness", function()
    local root = box.write("a.json", "[1]")
    for _ = 1, 3 do
      assert.equal(1, root[1])
      resource.update(1000)
      assert.is_true(is_loaded(root))
    end
    resource.update(1000)
    assert.is_false(is_loaded(root))
  end)

  it("spares a file that is pinned, as often as it is pinned", function()
    local root = box.write("a.json", "[1]")
    resource.pin(root)
    resource.pin(root)
    resource.load(root)
    resource.unpin(root)
    box.pass(30)
    assert.same({ true, 1 }, { is_loaded(root), resource.stats().files["a.json"].pins })
    resource.unpin(root)
    box.pass(1)
    assert.is_false(is_loaded(root))
    sandbox.mentions(sandbox.error_of(resource.unpin, root), "a.json is not pinned")
  end)

  it("spares the file that a pinned path leads to through a reference", function()
    box.write("texture.json", "{}")
    box.write("material.json", '{ "texture": { "$ref": "texture.json" } }')
    resource.pin "material.json:texture"
    resource.load "material.json:texture"
    box.pass(30)
    assert.is_true(is_loaded "texture.json")
    resource.unpin "material.json:texture"
    box.pass(15)
    assert.is_false(is_loaded "texture.json")
  end)

  it("spares a file that in_use vetoes", function()
    local is_playing = true
    local game = engine.new(resource, {
      in_use = function()
        return is_playing
      end,
    })
    resource.load(box.write("a.tex", engine.texture "red"))
    box.pass(40)
    assert.equal(1, game.alive)
    is_playing = false
    box.pass(13)
    assert.equal(0, game.alive)
  end)

  it("spares a texture under a material that took its handle", function()
    local game = engine.new(resource)
    box.write("a.tex", engine.texture "red")
    local material = box.write("a.mat", engine.material "a.tex")
    for _ = 1, 30 do
      assert.is_nil(material.handle.taken[1].is_freed)
      box.pass(1)
    end
    box.pass(12)
    assert.same({ "a.mat", "a.tex" }, game.log)
  end)

  it("goes on after an unload hook raises, and then raises that", function()
    engine.new(resource, { unload = error })
    resource.load(box.write("a.tex", engine.texture "red"))
    resource.load(box.write("b.tex", engine.texture "red"))
    resource.update(100)
    sandbox.mentions(sandbox.error_of(resource.update, 100), ".tex: unload: ")
    assert.equal(0, resource.stats().loaded)
  end)

  it("leaves a loaded file little heap once its rows are let go", function()
    resource.configure({ idle_time = 1000 })
    local function heap_after_reading(first, last)
      for number = first, last do
        local name = box.write(number .. ".res", { { id = number, stats = { atk = 1, def = 2 } } })
        assert.equal(number, resource.rows(name)[1].id)
      end
      for _ = 1, 6 do
        box.pass(1)
        sandbox.heap()
      end
      return sandbox.heap()
    end
    local before = heap_after_reading(1, 100)
    local each = (heap_after_reading(101, 500) - before) / 400
    -- A table's entries are larger before 5.3.
    assert.is_true(each < (math.type and 1.8 or 2.5), each)
    assert.equal(500, resource.stats().loaded)
  end)

  it("keeps no record of an unloaded file, though update is never called", function()
    resource.load(box.write("a.json", "[]"))
    resource.load(box.write("b.json", "[]"))
    resource.unload "a.json"
    sandbox.heap()
    assert.is_nil(resource.stats().files["a.json"])
    box.pass(15)
    assert.is_false(is_loaded "b.json")
  end)

  describe("under a memory budget", function()
    local game

    before_each(function()
      resource.configure({ idle_time = 1000 })
      game = engine.new(resource, {
        size = function()
          return 100
        end,
      })
      for number = 1, 9 do
        resource.load(box.write(number .. ".tex", engine.texture "red"))
      end
    end)

    it("takes the longest idle first, and no more than it must", function()
      for _, number in ipairs({ 4, 9, 1, 7, 2, 8, 3, 6, 5 }) do
        box.pass(2)
        assert.is_truthy(resource.proxy(number .. ".tex").handle)
      end
      box.pass(2)
      resource.configure({ memory_budget = 450 })
      box.pass(5)
      assert.same({ "4.tex", "9.tex", "1.tex", "7.tex", "2.tex" }, game.log)
      assert.same({ 400, false }, { resource.stats().bytes, resource.stats().over_budget })
    end)

    it("is exceeded, and says so, rather than thrash", function()
      resource.configure({ memory_budget = 150 })
      for _ = 1, 50 do
        for number = 1, 9 do
          assert.is_truthy(resource.proxy(number .. ".tex").handle)
        end
        resource.update(0.9)
      end
      local stats = resource.stats()
      assert.same({ {}, 900, true, 9 }, { game.log, stats.bytes, stats.over_budget, stats.loads })
    end)
  end)

  describe("after a walk over 200,000 rows", function()
    local root, before

    before_each(function()
      local list = {}
      for id = 1, 200000 do
        list[id] = { id = id, stats = { atk = id } }
      end
      root = box.write("a.res", list)
      list = nil -- luacheck: ignore
      for _ = 1, 8 do
        before = sandbox.heap()
      end
      local sum = 0
      for _, row in resource.ipairs(root) do
        sum = sum + row.stats.atk
      end
      assert.equal(200000 * 200001 / 2, sum)
    end)

    it("gives the heap back, though a row is held", function()
      local held = root[77].stats
      box.pass(15)
      assert.is_false(is_loaded(root))
      assert.is_true(sandbox.heap() - before < 2048)
      assert.is_true(rawequal(held, root[77].stats))
    end)

    it("holds few of them, until it is walked again", function()
      assert.is_true(sandbox.heap() - before < 20000, sandbox.heap() - before)
      for _, row in resource.ipairs(root) do
        assert(row.stats.atk == row.id)
      end
      assert.is_true(sandbox.heap() - before > 80000, sandbox.heap() - before)
    end)

    it("spreads work that is a whole period late over frames, unless those are seldom", function()
      resource.configure({ frame_budget = 0 })
      local last, cold = root[200000], getmetatable(resource.proxy "a.res:never")
      resource.update(0.999)
      resource.update(0.999)
      resource.update(0.01)
      resource.update(0)
      assert.is_true(getmetatable(last) ~= cold)
      resource.update(1)
      assert.is_true(getmetatable(last) == cold)
    end)

    it("cools a few proxies each frame, and misses no read meanwhile", function()
      resource.configure({ frame_budget = 0 })
      local first, last = root[1], root[200000]
      local cold = getmetatable(resource.proxy "a.res:never")
      resource.update(1)
      assert.is_true(getmetatable(first) == cold and getmetatable(last) ~= cold)
      assert.equal(1, first.id)
      box.pass(10)
      assert.is_true(is_loaded(root))
      assert.is_true(getmetatable(last) == cold)
    end)
  end)
end)
