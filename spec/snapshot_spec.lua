local child = require "child"
local sandbox = require "sandbox"

local error_of, mentions, quote = sandbox.error_of, sandbox.mentions, sandbox.quote

describe("a snapshot", function()
  local box, resource

  before_each(function()
    box = sandbox.new()
    resource = box.resource
    resource.unmount(box.folder)
  end)

  after_each(function()
    box.close()
  end)

  local function save(name, value)
    resource.save(box.path(name), value)
  end

  --- Packs `version` into `target`. The file `large.json` becomes large enough to be mapped.
  local function deploy(target, version)
    save("source/a.json", { version = version })
    save("source/b.json", { version = version })
    save("source/same.json", { version = 0 })
    save("source/large.json", { version = version, filler = { ("x"):rep(2 ^ 21) } })
    save("source/only" .. version .. ".json", {})
    os.remove(box.path("source/only" .. version - 1 .. ".json"))
    resource.pack(box.path("source"), box.path(target))
  end

  local function versions(manager)
    local found = {}
    for position, name in ipairs({ "a.json", "b.json", "large.json" }) do
      found[position] = manager.proxy(name).version
    end
    return found
  end

  for _, target in ipairs({ "out", "out.zip" }) do
    it(("of %s outlasts pack and eviction, until refresh"):format(target), function()
      deploy(target, 1)
      resource.mount(box.path(target), { snapshot = true })
      local other = resource.new()
      other.mount(box.path(target), { snapshot = true })
      local a = resource.get "a.json"
      resource.load "same.json"
      resource.load "large.json"
      deploy(target, 2)

      resource.unload "large.json"
      assert.is_true(resource.reload "a.json")
      assert.same({ 1, 1, 1 }, versions(resource))
      assert.same({ "a.json", "b.json", "large.json", "only1.json", "same.json" }, resource.list())
      mentions(error_of(resource.load, "only2.json"), "no such file")

      local log = box.record_events()
      local changed = { "a.json", "b.json", "large.json", "only1.json", "only2.json" }
      assert.same(changed, resource.refresh())
      table.sort(log)
      assert.same({ "load only2.json", "reload a.json", "reload b.json", "reload large.json" }, log)
      assert.equal(2, a.version)
      assert.same({ 2, 2, 2 }, versions(resource))
      assert.same({}, resource.refresh())
      assert.same({ 1, 1, 1 }, versions(other))
      other.close()
    end)

    it(("of %s never gives what was copied over it"):format(target), function()
      deploy("next" .. target, 2)
      deploy(target, 1)
      resource.mount(box.path(target), { snapshot = true })
      local copy = target == "out" and "cp nextout/*.json out" or "cp nextout.zip out.zip"
      assert.equal("", (sandbox.shell(("cd %s; %s"):format(quote(box.folder), copy))))
      for _, name in ipairs({ "a.json", "large.json" }) do
        local is_read, result = pcall(resource.copy, resource.proxy(name))
        assert(is_read and result.version == 1 or not is_read and result:find("overwritten"), name)
      end
      assert(resource.refresh())
      assert.same({ 2, 2, 2 }, versions(resource))
    end)

    it(("of %s gives one version at a time while packs land"):format(target), function()
      for version = 1, 2 do
        for name = 1, 8 do
          save(("v%d/%d.json"):format(version, name), { version = version })
        end
      end
      resource.pack(box.path("v1"), box.path(target))
      -- A file that is not pack's own makes it rename the files one by one.
      sandbox.write_file(box.path("out/notes.txt"), "")
      resource.mount(box.path(target), { snapshot = true })
      local packs = ([[
        pcall(function() for round = 1, 31 do resource.pack("v" .. round %% 2 + 1, %q) end end)
        io.open("done", "w"):close()
      ]]):format(target)
      local packer = io.popen(("cd %s; %s"):format(quote(box.folder), child.command(box, packs)))
      local refreshes = 0
      repeat
        local done = io.open(box.path("done"))
        refreshes = refreshes + ((resource.refresh() or {})[1] and 1 or 0)
        for name = 2, 8 do
          assert.equal(resource.proxy("1.json").version, resource.proxy(name .. ".json").version)
          resource.unload(name .. ".json")
        end
      until done and done:close()
      assert(packer):close()
      assert.is_true(refreshes > 0)
    end)
  end

  describe("that a deploy breaks", function()
    local function replace(name, text)
      sandbox.write_file(box.path("next"), text)
      sandbox.rename(box.path("next"), box.path("data/" .. name))
    end

    before_each(function()
      for _, name in ipairs({ "a", "b", "c" }) do
        save("data/" .. name .. ".json", { version = 1 })
      end
      sandbox.write_file(box.path("data/code.lua"), "print(1)")
      resource.mount(box.path("data"), { snapshot = true })
      resource.load "a.json"
      save("data/a.json", { version = 2 })
      save("data/c.json", { version = 2 })
    end)

    local function assert_refused(...)
      local names, message = resource.refresh()
      assert.is_nil(names)
      mentions(message, ...)
      resource.unload "b.json"
      for _, name in ipairs({ "a.json", "b.json", "c.json" }) do
        assert.equal(1, resource.proxy(name).version)
      end
    end

    it("stays, whether or not the broken file is loaded, until that is mended", function()
      replace("b.json", "{")
      assert_refused("b.json")
      assert.equal("loaded", resource.status "b.json")
      assert_refused("b.json")
      replace("b.json", "[]")
      assert.same({ "a.json", "b.json", "c.json" }, resource.refresh())
    end)

    it("stays for a new file that does not parse, but not for Lua code", function()
      replace("new.json", "{")
      assert_refused("new.json")
      box.remove("data/new.json")
      replace("code.lua", "print(2)")
      replace("more.lua", "print(3)")
      assert.same({ "a.json", "c.json", "code.lua", "more.lua" }, resource.refresh())
    end)

    it("stays if its folder is gone", function()
      assert(os.rename(box.path("data"), box.path("moved")))
      assert_refused("data", "cannot be mounted")
    end)

    it("forgets what a failing loader read of the new files", function()
      resource.register("json", {
        load = function(tree, name)
          return name == "a.json" and error("c is " .. resource.proxy("c.json").version) or tree
        end,
      })
      assert_refused("a.json", "c is 2")
    end)
  end)

  it("cannot be of a table, or refreshed by a loader", function()
    mentions(error_of(resource.mount, { read = print }, { snapshot = true }), "a folder or a zip")
    save("data/a.json", {})
    resource.mount(box.path("data"), { snapshot = true })
    resource.register("json", { load = resource.refresh })
    mentions(error_of(resource.load, "a.json"), "refresh: cannot be called from a loader")
  end)
end)
