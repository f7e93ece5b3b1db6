local engine = require "engine"
local sandbox = require "sandbox"

local error_of, error_reading, mentions = sandbox.error_of, sandbox.error_reading, sandbox.mentions

describe("a loader", function()
  local box, resource

  before_each(function()
    box = sandbox.new()
    resource = box.resource
  end)

  after_each(function()
    box.close()
  end)

  it("is picked by the suffix, in any case, with or without a syntax's extension", function()
    for _, suffix in ipairs({ "material", "json", "big.material" }) do
      resource.register(suffix, {
        syntax = "none",
        load = function()
          return { suffix }
        end,
      })
    end
    local expected = {
      ["wall.material"] = "material",
      ["WALL.Material.JSON"] = "material",
      ["a.b/wall.v2.material"] = "material",
      ["wall.big.material.toml"] = "big.material",
      ["wall.json"] = "json",
    }
    for name, suffix in pairs(expected) do
      assert.equal(suffix, resource.proxy(name)[1])
    end
    assert.equal("bytes", (resource.next(box.write("wall.material.bak", "x"))))
  end)

  it("gets a plain tree of its own, and returns subtrees and handles", function()
    local object, opaque = setmetatable({}, {}), resource.opaque({})
    resource.register("json", {
      load = function(tree, name)
        tree.stats.hp = tree.stats.hp + 1
        return { stats = tree.stats, name = name, handles = { object, opaque, print, io.stdout } }
      end,
    })
    local root = box.write("a.json", '{ "stats": { "hp": 1 } }')
    assert.same({ "a.json", 2 }, { root.name, root.stats.hp })
    assert.equal("a.json:stats", tostring(root.stats))
    for position, handle in ipairs({ object, opaque, print, io.stdout }) do
      assert.is_true(rawequal(handle, root.handles[position]))
      assert.is_true(rawequal(handle, resource.copy(root).handles[position]))
    end
  end)

  it("runs build before load, and keeps the references that build returns", function()
    resource.register("db", {
      syntax = "json",
      build = function(rows)
        return { by_name = { [rows[1].name] = rows[1] } }
      end,
    })
    local root = box.write("a.db", '[{ "name": "axe", "icon": { "$ref": "icons.json:axe" } }]')
    assert.equal("icons.json:axe", tostring(root.by_name.axe.icon))
    assert.equal("unloaded", resource.status "icons.json")
  end)

  it("takes the options of a sheet", function()
    resource.register("csv", { key = "id", types = { code = "string" } })
    assert.equal("12", box.write("a.csv", "id,code\n7,12\n")[7].code)
  end)

  it("is refused with a near match if its spec is wrong", function()
    mentions(error_of(resource.register, "png", { laod = print }), 'did you mean "load"')
    mentions(error_of(resource.register, "png", { mode = "asynk" }), 'did you mean "async"')
    mentions(error_of(resource.register, "png", { load = 1 }), "load must be a function")
    mentions(error_of(resource.register, "csv", { types = { a = "int" } }), '"a"', "integer")
    mentions(error_of(resource.register, "csv", { encoding = "klingon" }), "klingon")
    mentions(error_of(resource.register, "", {}), "end of a file's name")
  end)

  it("fails its file if it raises, yields or returns no plain table", function()
    local loaders = {
      ["out of video memory"] = function()
        error("out of video memory")
      end,
      ["yield"] = coroutine.yield,
      ["must return a plain table"] = function()
        return io.stdout
      end,
    }
    for cause, load in pairs(loaders) do
      resource.register("tex", { syntax = "none", load = load, unload = error })
      local message = coroutine.wrap(error_of)(resource.load, "a.tex")
      mentions(message, "a.tex: load: ", cause)
      assert.equal("failed", (resource.status "a.tex"))
    end
  end)

  it("fails its file with the message that it returns after nil", function()
    resource.register("json", {
      load = function()
        return nil, "no video memory"
      end,
    })
    mentions(error_of(resource.load, box.write("a.json", "{}")), "a.json: load: no video memory")
  end)

  it("has unload called once for each load, and never by the collector", function()
    local other = require("resource").new()
    local game = engine.new(other)
    other.mount(box.folder)
    box.write("a.tex", engine.texture "red")
    other.load "a.tex"
    other.unload "a.tex"
    other.unload "a.tex"
    other.load "a.tex"
    other = nil -- luacheck: ignore
    sandbox.heap()
    assert.same({ "a.tex" }, game.log)
  end)

  it("has close unload a file that an unload hook loaded", function()
    local freed = {}
    resource.register("json", {
      unload = function(tree, name)
        freed[#freed + 1] = name
        return tree.pool and tree.pool.size
      end,
    })
    box.write("pool.json", "{}")
    resource.load(box.write("a.json", '{ "pool": { "$ref": "pool.json" } }'))
    resource.close()
    assert.same({ "a.json", "pool.json" }, freed)
  end)

  it("leaves no bytes behind for sizes with fractions", function()
    resource.register("json", {
      size = function(tree)
        return tree[1]
      end,
    })
    resource.load(box.write("a.json", "[0.1]"))
    resource.load(box.write("b.json", "[0.2]"))
    resource.unload "a.json"
    resource.unload "b.json"
    assert.equal(0, resource.stats().bytes)
  end)

  describe("that reads other files", function()
    local game

    before_each(function()
      game = engine.new(resource, { mode = "async", placeholder = { handle = "checker" } })
      box.write("a.tex", engine.texture "red")
    end)

    it("blocks on them, and loads a diamond once", function()
      box.write("left.mat", engine.material "a.tex")
      box.write("right.mat", engine.material "a.tex")
      local top = box.write("top.mat", engine.material("left.mat", "right.mat"))
      assert.equal("red", top.handle.taken[2].taken[1].color)
      assert.equal(1, game.loads["a.tex"])
      assert.same({ "left.mat", "right.mat" }, resource.stats().files["a.tex"].dependents)
    end)

    it("depends on one that it reads through a proxy that was warm already", function()
      local size = resource.load("a.tex").size
      assert.equal(3, size.width)
      resource.register("derived", {
        syntax = "none",
        load = function()
          return { area = size.width * size.width }
        end,
      })
      local derived = resource.load "x.derived"
      assert.is_true(resource.reload(box.write("a.tex", engine.texture "green")))
      assert.equal(25, derived.area)
    end)

    for _, periods in ipairs({ 0, 2 }) do
      it("depends on any of many warm proxies, after " .. periods .. " samples", function()
        local function list_of(hp)
          local list = {}
          for id = 1, 100 do
            list[id] = { id = id, hp = hp }
          end
          return list
        end
        for _, position in ipairs({ 1, 32, 33, 100 }) do
          local own = sandbox.new()
          local list, rows = own.write("list.res", list_of(1)), {}
          for period = 0, periods do
            own.resource.update(period > 0 and 3 or 0)
            for id = 1, #list do
              rows[id] = list[id].hp and list[id]
            end
          end
          own.resource.register("derived", {
            syntax = "none",
            load = function()
              return { hp = rows[position].hp }
            end,
          })
          local derived = own.resource.load "x.derived"
          own.resource.update(0)
          assert.is_false(getmetatable(rows[50]) == getmetatable(rows[51]))
          assert.is_true(own.resource.reload(own.write("list.res", list_of(2))))
          assert.same({ 2, 2 }, { derived.hp, rows[50].hp })
          own.close()
        end
      end)
    end

    it("does not depend on one that it only refers to", function()
      resource.register("json", { load = resource.copy })
      assert.equal("a.tex", tostring(box.write("a.json", engine.material "a.tex").uses[1]))
      assert.equal("unloaded", resource.status "a.tex")
    end)

    it("is unloaded before them", function()
      resource.load(box.write("a.mat", engine.material "a.tex"))
      resource.unload "a.tex"
      assert.same({ "a.mat", "a.tex" }, game.log)
    end)

    it("raises with the chain of a cycle, and recovers when it is broken", function()
      box.write("b.mat", engine.material "c.mat")
      box.write("c.mat", engine.material "a.mat")
      local first = box.write("a.mat", engine.material "b.mat")
      mentions(error_reading(first, "handle"), "a.mat -> b.mat -> c.mat -> a.mat")
      box.write("c.mat", engine.material "a.tex")
      resource.load(first)
      assert.equal(4, game.alive)
    end)
  end)

  it("may load and unload, as may a listener", function()
    box.write("other.json", "[7]")
    resource.register("tex", {
      syntax = "none",
      load = function(_, name)
        local value = resource.load("other.json")[1]
        resource.unload "other.json"
        resource.unload(name)
        return { value }
      end,
    })
    local off = resource.on("load", resource.unload)
    assert.equal(7, resource.proxy("a.tex")[1])
    off()
    mentions(
      error_of(function()
        resource.on("unload", function()
          resource.update()
        end)
        resource.unload "a.tex"
      end),
      "update: cannot be called"
    )
    assert.equal("unloaded", resource.status "a.tex")
    box.resource = require("resource").new()
  end)
end)
