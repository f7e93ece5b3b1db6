local engine = require "engine"
local sandbox = require "sandbox"

local mentions = sandbox.mentions

describe("reload", function()
  local box, resource

  before_each(function()
    box = sandbox.new()
    resource = box.resource
  end)

  after_each(function()
    box.close()
  end)

  local function write_hp(hp)
    return box.write("orc.json", ('{ "stats": { "hp": %d } }'):format(hp))
  end

  it("reaches proxies wherever they are held, three times in a row", function()
    local as_key = { [write_hp(0).stats] = true }
    local suspended = coroutine.wrap(function()
      local stats = resource.proxy "orc.json:stats"
      while true do
        coroutine.yield(stats.hp)
      end
    end)
    for hp = 1, 3 do
      assert.equal(hp - 1, suspended())
      assert.is_true(resource.reload(write_hp(hp)))
      sandbox.heap()
      assert.equal(hp, next(as_key).hp)
      assert.is_true(as_key[resource.proxy("orc.json").stats])
    end
  end)

  it("follows a reference on the path, as unload does", function()
    write_hp(1)
    box.write("camp.json", '{ "chief": { "$ref": "orc.json" } }')
    local stats = resource.load "camp.json:chief.stats"
    write_hp(2)
    assert(resource.reload(stats))
    assert.equal(2, stats.hp)
    resource.unload(stats)
    assert.equal("unloaded", resource.status "orc.json")
  end)

  it("leaves an unloaded file so", function()
    assert.is_true(resource.reload(write_hp(1)))
    assert.equal("unloaded", resource.status "orc.json")
  end)

  it("keeps all the old files of a list if one is bad", function()
    local orc, elf = resource.load(write_hp(1)), resource.load(box.write("elf.json", "[1]"))
    local is_reloaded, message = resource.reload({ write_hp(2), box.write("elf.json", "[2") })
    assert.is_nil(is_reloaded)
    mentions(message, "elf.json", "line 1")
    assert.same({ 1, 1, "loaded" }, { orc.stats.hp, elf[1], resource.status(elf) })
  end)

  describe("with dependents", function()
    local game, material

    before_each(function()
      game = engine.new(resource)
      box.write("a.tex", engine.texture "red")
      material = resource.load(box.write("a.mat", engine.material "a.tex"))
    end)

    it("shows their loaders the new data, then unloads the old, dependents first", function()
      local log = box.record_events()
      assert.is_true(resource.reload(box.write("a.tex", engine.texture "blue")))
      assert.equal("blue", material.handle.taken[1].color)
      assert.same({ { "a.mat", "a.tex" }, 2 }, { game.log, game.alive })
      assert.same({ "reload a.tex", "reload a.mat" }, log)
    end)

    it("keeps all the old, and frees the new, if a dependent's loader raises", function()
      local texture = resource.proxy "a.tex"
      local old = texture.handle
      mentions(
        select(2, resource.reload(box.write("a.tex", engine.texture "ugly"))),
        "a.mat",
        "ugly"
      )
      assert.is_true(rawequal(old, texture.handle) and rawequal(old, material.handle.taken[1]))
      assert.same({ nil, 2 }, { old.is_freed, game.alive })
    end)

    it("builds a dependency first that a loader reads for the first time", function()
      resource.load(box.write("b.tex", engine.texture "old"))
      box.write("b.tex", engine.texture "new")
      assert.is_true(resource.reload({ box.write("a.mat", engine.material "b.tex"), "b.tex" }))
      assert.equal("new", material.handle.taken[1].color)
      assert.same({}, resource.stats().files["a.tex"].dependents)
    end)

    it("unloads a file that first loaded from data which is then discarded", function()
      box.write("new.mat", engine.material "a.tex")
      box.write("a.tex", engine.texture "blue")
      box.write("a.mat", engine.material("new.mat", "gone.tex"))
      assert.is_nil((resource.reload "a.tex"))
      assert.equal("red", resource.proxy("new.mat").handle.taken[1].color)
    end)

    it("revives one that failed for want of the file", function()
      local other = box.write("b.mat", engine.material "b.tex")
      assert.is_false((pcall(resource.load, other)))
      assert.is_true(resource.reload(box.write("b.tex", engine.texture "blue")))
      assert.equal("blue", other.handle.taken[1].color)
    end)

    it("by the watcher catches up once a broken dependent is mended", function()
      resource.watch()
      box.write("a.tex", engine.texture "blue")
      box.write("a.mat", "{")
      box.pass(3)
      assert.equal("red", material.handle.taken[1].color)
      box.write("a.mat", engine.material "a.tex")
      box.pass(1)
      assert.equal("blue", material.handle.taken[1].color)
    end)
  end)

  describe("by the watcher", function()
    it("is seen within 24 updates, however many files are watched", function()
      local times = {}
      resource.mount({
        read = function(name)
          return name:find("^%d+%.json$") and "[" .. (times[name] or 0) .. "]" or nil
        end,
        mtime = function(name)
          return name:find("^%d+%.json$") and (times[name] or 0) or nil
        end,
      })
      resource.watch()
      for number = 1, 3000 do
        resource.load(number .. ".json")
      end
      times["1.json"], times["1500.json"], times["3000.json"] = 1, 1, 1
      for _ = 1, 24 do
        resource.update(0)
      end
      for name in pairs(times) do
        assert.equal(1, resource.proxy(name)[1])
      end
    end)

    it("of a large source is left to the pool, and keeps the old data if that fails", function()
      local padding, heard = (" "):rep(2 ^ 20), {}
      resource.configure({ threads = 0 })
      resource.on("error", function(name)
        heard[#heard + 1] = name
      end)
      resource.watch()
      box.write("large.json", "[1]" .. padding)
      local large = resource.get "large.json"
      box.write("large.json", "[22]" .. padding)
      resource.update(0)
      assert.equal(1, large[1])
      box.pass(3)
      assert.equal(22, large[1])
      box.write("large.json", "[333," .. padding)
      box.pass(3)
      assert.same({ 22, { "large.json" } }, { large[1], heard })
    end)

    it("happens only in update, and ends on the second of two quick saves", function()
      local stats = write_hp(1).stats
      resource.watch()
      write_hp(2)
      assert.equal(1, stats.hp)
      resource.update(0)
      assert.equal(2, stats.hp)
      write_hp(3)
      resource.update(0)
      assert.equal(3, stats.hp)
      resource.watch(false)
      write_hp(4)
      resource.update(0)
      assert.equal(3, stats.hp)
    end)

    it("keeps the last good version of an empty, half-written or missing file", function()
      resource.watch()
      local root = resource.load(box.write("a.toml", "hp = 1"))
      local log = box.record_events()
      for _, content in ipairs({ "", "hp = ", false }) do
        if content then
          box.write("a.toml", content)
        else
          box.remove "a.toml"
        end
        box.pass(3)
        assert.equal(1, root.hp)
      end
      box.write("a.toml", "hp = 2")
      box.pass(3)
      assert.equal(2, root.hp)
      assert.same({ "error a.toml", "error a.toml", "error a.toml", "reload a.toml" }, log)
    end)

    it("keeps the last good version of a file that was mapped before it began", function()
      local root = resource.load(box.write("a.res", { { ("x"):rep(3e6) }, { "last" } }))
      resource.watch()
      box.write("a.res", "")
      box.pass(1)
      assert.equal("last", root[2][1])
    end)

    for call, argument in pairs({ watch = true, configure = { mmap = false } }) do
      it("maps no file after " .. call .. ", though it was loaded or in flight", function()
        resource.watch(false)
        resource.configure({ threads = 0 })
        local large = { resource.blob(("x"):rep(2 ^ 21)) }
        local loaded, flying = resource.load(box.write("a.res", large)), box.write("b.res", large)
        local job = resource.request(flying)
        resource[call](argument)
        job:wait()
        box.write("a.res", "")
        box.write("b.res", "")
        assert.same({ "x", "x" }, { loaded[1]:string(-1), flying[1]:string(-1) })
      end)
    end

    it("revives a failed file, and follows a $blob", function()
      resource.watch()
      local root = box.write("a.json", '[{ "$blob": "a.bin" }]')
      assert.is_false((pcall(resource.load, root)))
      for _, bytes in ipairs({ "one", "two" }) do
        box.write("a.bin", bytes)
        box.pass(1)
        assert.equal(bytes, root[1]:string())
      end
    end)

    it("polls a bounded number of files each time, and all of them in turn", function()
      local polls, version = 0, 1
      resource.mount({
        read = function()
          return "[" .. version .. "]"
        end,
        mtime = function()
          polls = polls + 1
          return version
        end,
      })
      for number = 1, 500 do
        resource.load(number .. ".json")
      end
      resource.watch()
      polls = 0
      resource.update(0)
      assert.is_true(polls > 0 and polls <= 100)
      version = 2
      for _ = 1, 500 do
        resource.update(0)
      end
      assert.equal(1000, resource.stats().loads)
    end)
  end)
end)
