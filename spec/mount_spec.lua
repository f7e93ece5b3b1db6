local sandbox = require "sandbox"

local error_of, error_reading, mentions = sandbox.error_of, sandbox.error_reading, sandbox.mentions

local function table_mount(contents)
  return {
    read = function(name)
      return contents[name]
    end,
    list = function()
      local names = {}
      for name in pairs(contents) do
        names[#names + 1] = name
      end
      return names
    end,
  }
end

describe("mounts", function()
  local box, resource

  before_each(function()
    box = sandbox.new()
    resource = box.resource
  end)

  after_each(function()
    box.close()
  end)

  it("normalize names, and refuse those that leave", function()
    local proxy = resource.proxy "a/b.json"
    for _, path in ipairs({ "./a/b.json", "x/../a/b.json", "x\\..\\a\\b.json" }) do
      assert.is_true(rawequal(proxy, resource.proxy(path)))
    end
    assert.is_true(rawequal(proxy, resource.proxy("../b.json", "a/c/d.json:x")))
    assert.equal("a/b.json:x.1", tostring(resource.proxy(":x.1", proxy)))
    for _, path in ipairs({ "../a.json", "/etc/a.json", "C:\\a.json" }) do
      mentions(error_of(resource.proxy, path), "sandbox.lua:", "a.json")
    end
    mentions(error_of(resource.proxy, 5), "a proxy or a path")
  end)

  it("say which file is missing or malformed, where and why", function()
    box.write("items.json", "[]")
    mentions(error_reading(resource.proxy "itmes.json", 1), "sandbox.lua:", "itmes", "items.json")
    mentions(error_reading(box.write("a.json", "[1,\n 2,,]"), 1), "a.json", "line 2, column 4")
    mentions(error_reading(box.write("a.lua", "return { os.exit() }"), 1), "a.lua", "line 1")
    mentions(error_reading(box.write("bare.json", "1"), 1), "bare.json", "must be a table")
    mentions(error_reading(box.write("a.res", "[]"), 1), "a.res", "magic")
    local newer = resource.encode({}):gsub("^(........).", "%1\2")
    mentions(error_reading(box.write("b.res", newer), 1), "b.res", "version 2 is newer")
  end)

  it("read a binary file whatever its name", function()
    assert.equal(1, box.write("a.csv", resource.encode({ hp = 1 })).hp)
  end)

  it("list the files of all of them, under root and at", function()
    box.write("b/one.json", "[1]")
    resource.mount(table_mount({ ["in/two.json"] = "[2]", ["out.json"] = "[]" }), {
      root = "in",
      at = "a",
    })
    assert.same({ "a/two.json", "b/one.json" }, resource.list())
    assert.same({ "b/one.json" }, resource.list "b")
    assert.equal(2, resource.proxy("a/two.json")[1])
  end)

  it("reload what a mod changes before mount returns, and only that", function()
    local orc, elf = box.write("orc.json", '{ "stats": [1] }'), box.write("elf.json", "[1]")
    local stats, extra = orc.stats, resource.proxy "extra.json"
    assert.same({ 1, 1, false }, { stats[1], elf[1], (pcall(resource.load, extra)) })
    local log = box.record_events()
    local mod = table_mount({ ["orc.json"] = '{ "stats": [2] }', ["extra.json"] = "[3]" })
    resource.mount(mod)
    assert.same({ "reload orc.json", "load extra.json" }, log)
    assert.same({ 2, 3 }, { stats[1], extra[1] })
    resource.unmount(mod)
    assert.equal(1, stats[1])
    assert.equal("failed", (resource.status(extra)))
  end)

  it("reload a file whose loader listed a folder that a mod adds to", function()
    resource.register("index", {
      load = function()
        return resource.list "items"
      end,
    })
    box.write("items/axe.json", "{}")
    local index, log = box.write("all.index", ""), box.record_events()
    assert.equal(1, #index)
    resource.mount(table_mount({ ["bow.json"] = "{}" }), { at = "maps" })
    resource.mount(table_mount({ ["bow.json"] = "{}" }), { at = "items" })
    assert.same({ "items/axe.json", "items/bow.json" }, sandbox.walk(index))
    assert.same({ "load all.index", "reload all.index" }, log)
  end)

  it("fail a loaded file that a mod breaks", function()
    local orc = resource.load(box.write("orc.json", "[1]"))
    local mod = table_mount({ ["orc.json"] = "[1" })
    resource.mount(mod)
    mentions(error_reading(orc, 1), "orc.json", "line 1")
    resource.unmount(mod)
    assert.equal(1, orc[1])
  end)

  it("give a load in flight the new data", function()
    local orc = box.write("orc.json", "[1]")
    local job = resource.request(orc)
    resource.mount(table_mount({ ["orc.json"] = "[2]" }))
    job:wait()
    assert.equal(2, orc[1])
  end)

  it("turn a table mount's faults into failed files", function()
    resource.mount({
      read = function(name)
        return name == "a.json" and 5 or error("disk on fire")
      end,
    })
    mentions(error_of(resource.load, "a.json"), "a.json", "must return a string")
    assert.same({ 1, 1, 1 }, { resource.request("b.json"):wait() })
    mentions(select(2, resource.status "b.json"), "b.json", "disk on fire")
  end)

  it("say when a table mount lists what is no name", function()
    resource.mount(table_mount({ [true] = "" }))
    mentions(error_of(resource.list), "must return names, not true")
  end)

  it("refuse a wrong call and change nothing", function()
    mentions(error_of(resource.mount, box.path "nowhere"), "nowhere")
    mentions(error_of(resource.mount, {}), "read function")
    mentions(error_of(resource.mount, box.folder, { rot = "a" }), 'did you mean "root"')
    mentions(error_of(resource.unmount, "nowhere"), "not mounted")
    assert.equal(1, box.write("a.json", "[1]")[1])
  end)

  it("belong to one manager", function()
    local other = require("resource").new()
    other.mount(table_mount({ ["a.json"] = "[2]" }))
    assert.same({ 1, 2 }, { box.write("a.json", "[1]")[1], other.proxy("a.json")[1] })
    mentions(error_of(resource.unload, other.proxy "a.json"), "another manager")
    mentions(error_of(other.configure, { idle_tiem = 1 }), 'did you mean "idle_time"')
    mentions(error_of(other.new, { sample_period = 0 }), "above 0")
  end)
end)
