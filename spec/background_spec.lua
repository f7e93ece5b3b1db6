local engine = require "engine"
local sandbox = require "sandbox"

local error_reading, mentions = sandbox.error_reading, sandbox.mentions

local PLACEHOLDER = { handle = "checker", size = { width = 0 } }

for _, threads in ipairs({ 0, 1, 2 }) do
  describe("loading in the background with " .. threads .. " threads", function()
    local box, resource, game

    before_each(function()
      box = sandbox.new({ threads = threads })
      resource = box.resource
      game = engine.new(resource, { mode = "async", placeholder = PLACEHOLDER })
    end)

    after_each(function()
      box.close()
      assert.equal(0, game.alive)
    end)

    it("reads the placeholder until update, then switches held children too", function()
      local texture = box.write("a.tex", engine.texture "red")
      local size, lacking = texture.size, resource.proxy "a.tex:other"
      assert.same({ "checker", 0, "a.tex:size" }, { texture.handle, size.width, tostring(size) })
      assert.same(PLACEHOLDER, sandbox.walk(texture))
      assert.same({ 0, {} }, { #lacking, sandbox.walk(lacking) })
      assert.equal("loading", resource.status(size))
      box.settle()
      assert.same({ "red", 3 }, { texture.handle.color, size.width })
      assert.is_true(rawequal(size, texture.size))
      assert.equal(1, game.loads["a.tex"])
    end)

    it("takes a placeholder from a path, of the same type too", function()
      game = engine.new(resource, { mode = "async", placeholder = "grey.tex" })
      local grey = box.write("grey.tex", engine.texture "grey")
      assert.equal(4, box.write("a.tex", engine.texture "red").size.width)
      resource.unload(grey)
      assert.equal("grey", grey.handle.color)
    end)

    it("loads a file whose placeholder is missing, and names both meanwhile", function()
      resource.register("json", { mode = "async", placeholder = "checker.json" })
      local good, bad = box.write("good.json", "[1]"), box.write("bad.json", "[")
      mentions(error_reading(good, 1), "good.json: not in memory", "checker.json: no such file")
      error_reading(bad, 1)
      box.settle()
      assert.equal(1, good[1])
      mentions(error_reading(bad, 1), "bad.json: line 1", "checker.json: no such file")
    end)

    it("raises without a placeholder, and queues the load", function()
      resource.register("json", { mode = "async" })
      local root = box.write("a.json", "[1]")
      mentions(error_reading(root, 1), "sandbox.lua:", "a.json: not in memory")
      box.settle()
      assert.equal(1, root[1])
    end)

    it("never copies a placeholder, and runs the loader once when blocking in flight", function()
      local texture = box.write("a.tex", engine.texture "red")
      local job = resource.request(texture)
      assert.same({ width = 3 }, resource.copy(texture.size))
      box.settle()
      assert.same({ 1, 1, 1, 0 }, { game.loads["a.tex"], job:progress() })
    end)

    it("fails once with a reason, is not retried by reads, and recovers", function()
      local damaged = resource.encode({ color = "red" }):sub(1, -2) .. "x"
      local faults = {
        ["no such file"] = false,
        checksum = damaged,
        ["no memory"] = '{ "raise": "no memory" }',
      }
      for cause, content in pairs(faults) do
        local name = cause:gsub(" ", "_") .. ".tex"
        local texture = content and box.write(name, content) or resource.proxy(name)
        local log = box.record_events()
        assert.equal("checker", texture.handle)
        box.settle()
        box.write(name, engine.texture "red")
        for _ = 1, 3 do
          assert.equal("checker", texture.handle)
          box.settle()
        end
        local status, message = resource.status(texture)
        assert.equal("failed", status)
        mentions(message, name, cause)
        mentions(sandbox.error_of(resource.copy, texture), cause)
        assert.is_true(resource.reload(texture))
        assert.equal("red", texture.handle.color)
        assert.same({ "error " .. name, "load " .. name }, log)
      end
    end)

    describe("by request", function()
      before_each(function()
        box.write("a.tex", engine.texture "red")
        box.write("b.tex", engine.texture "blue")
        box.write("orc.json", '{ "skin": { "$ref": "b.tex" }, "home": { "$ref": "level.json" } }')
        box.write(
          "level.json",
          [[{ "sky": [{ "$ref": "a.tex" }], "boss": { "$prefab": "./orc.json" },
              "lost": { "$ref": "gone.json" } }]]
        )
      end)

      it("follows references and prefabs, reports progress, and calls on_done once", function()
        local calls = 0
        local job = resource.request("level.json", {
          on_done = function(own)
            calls = calls + 1
            assert.same({ 5, 5, 1 }, { own:progress() })
          end,
        })
        assert.same({ 0, 1, 0 }, { job:progress() })
        box.settle()
        assert.same({ 5, 5, 1 }, { job:wait() })
        assert.same({ 1, "loaded" }, { calls, resource.status "b.tex" })
      end)

      it("follows only the subtree that it was given, or nothing", function()
        assert.same({ 1, 1, 0 }, { resource.request("orc.json", { follow = false }):wait() })
        assert.same({ 2, 2, 0 }, { resource.request("level.json:sky"):wait() })
        assert.equal("unloaded", resource.status "b.tex")
      end)

      it("follows the proxies that a loader returns", function()
        resource.register("set", {
          syntax = "none",
          load = function()
            return { inner = { resource.proxy "a.tex" } }
          end,
        })
        assert.same({ 2, 2, 0 }, { resource.request("x.set"):wait() })
      end)

      it("waits for its own files alone", function()
        resource.request "b.tex"
        resource.request("a.tex"):wait()
        assert.same({ ["a.tex"] = 1 }, game.loads)
      end)

      it("calls pause instead of blocking, which may yield", function()
        resource.configure({ frame_budget = 0 })
        local job, pauses = resource.request "level.json", 0
        local resume = coroutine.wrap(function()
          return job:wait(coroutine.yield)
        end)
        local progress
        repeat
          progress, pauses = { resume() }, pauses + 1
        until progress[1]
        assert.same({ 5, 5, 1 }, progress)
        assert.is_true(pauses > 2)
        assert.same({ 5, 5, 1 }, { job:wait(error) })
      end)

      it("goes on after pause has raised, and stops waiting once it is cancelled", function()
        resource.configure({ frame_budget = 0 })
        local job = resource.request "level.json"
        assert.is_false(pcall(job.wait, job, error))
        assert.is_true(job:wait(job.cancel) < 5)
        sandbox.mentions(sandbox.error_of(job.wait, job, 5), "pause must be a function")
      end)

      it("cancels only what nothing else wants", function()
        local job = resource.request({ "a.tex", "b.tex", "orc.json" }, { on_done = error })
        resource.request "a.tex"
        assert.equal("checker", resource.proxy("b.tex").handle)
        job:cancel()
        box.settle()
        assert.same({ ["a.tex"] = 1, ["b.tex"] = 1 }, game.loads)
        assert.equal("unloaded", resource.status "orc.json")
      end)

      it("drops a load that is unloaded in flight, and ends its job", function()
        local job = resource.request "a.tex"
        resource.unload "a.tex"
        box.settle()
        assert.same({ {}, 1, 1, 0 }, { game.loads, job:progress() })
      end)

      it("loads a diamond once and fails a cycle", function()
        box.write("left.mat", engine.material "a.tex")
        box.write("right.mat", engine.material("a.tex", "left.mat"))
        box.write("loop.mat", engine.material "loop.mat")
        resource.request({ "right.mat", "left.mat", "a.tex", "loop.mat" })
        box.settle()
        assert.same({ ["a.tex"] = 1, ["left.mat"] = 1, ["right.mat"] = 1 }, game.loads)
        mentions(select(2, resource.status "loop.mat"), "loop.mat -> loop.mat")
      end)

      it("finishes its work before it raises what a listener raised", function()
        resource.configure({ frame_budget = 10 })
        resource.on("load", error)
        local log = box.record_events()
        local job = resource.request({ "a.tex", "b.tex" })
        mentions(sandbox.error_of(job.wait, job), "a.tex")
        assert.same({ "load a.tex", "load b.tex" }, log)
      end)

      it("can be closed with loads in flight, twice, and used again", function()
        resource.request "level.json"
        resource.close()
        resource.close()
        assert.equal("unloaded", resource.status "level.json")
        assert.same({ 1, 1, 0 }, { resource.request("a.tex"):wait() })
      end)
    end)
  end)
end

describe("update", function()
  it("takes the higher priority first, and finishes one load even with no budget", function()
    local box = sandbox.new({ threads = 0, frame_budget = 0 })
    finally(box.close)
    local log = box.record_events()
    for _, priority in ipairs({ 1, 3, 2, 0 }) do
      box.resource.request(box.write(priority .. ".json", "[]"), { priority = priority })
    end
    box.resource.request("0.json", { priority = 9 })
    for frame = 1, 4 do
      box.resource.update(0)
      assert.equal(frame, #log)
    end
    assert.same({ "load 0.json", "load 3.json", "load 2.json", "load 1.json" }, log)
  end)
end)
