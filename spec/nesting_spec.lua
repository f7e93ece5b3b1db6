-- Calls that arrive in the middle of others.

local child = require "child"
local sandbox = require "sandbox"

-- For a child's code. `after_each_cycle(work)` runs it as a finalizer until it returns true, and
-- makes each step of the collector a whole cycle.
local FINALIZERS = [[
  local function on_collection(finalize)
    if newproxy then getmetatable(newproxy(true)).__gc = finalize
    else setmetatable({}, { __gc = finalize }) end
  end
  local function after_each_cycle(work)
    local function arm()
      on_collection(function() return work() or arm() end)
    end
    arm()
    if _VERSION >= "Lua 5.4" then collectgarbage("incremental", 1, 1000, 30) end
    collectgarbage("setstepmul", 2 ^ 20)
  end
]]

describe("a call in the middle of another", function()
  local box, resource

  before_each(function()
    box = sandbox.new()
    resource = box.resource
  end)

  after_each(function()
    box.close()
  end)

  local function register(load, unload)
    resource.register("made", { syntax = "json", load = load, unload = unload })
  end

  it("works at once from a component's hook", function()
    local seen
    resource.load(box.write("a.json", "[1]"))
    resource.component("c", {
      init = function()
        assert(resource.reload(box.write("a.json", "[2]")))
        seen = { resource.proxy("a.json")[1], (resource.reload(box.write("a.json", "["))) }
      end,
    })
    resource.spawn({ c = {} })
    assert.same({ 2 }, seen)
  end)

  it("lets a loader mount, read and unmount", function()
    box.write("info.json", '["base"]')
    register(function(_, name)
      local folder = box.path(name:sub(1, 1))
      resource.mount(folder)
      local info = resource.copy(resource.proxy "info.json")
      resource.unmount(folder)
      return info
    end)
    local made = {}
    for _, name in ipairs({ "m", "n", "o" }) do
      box.write(name .. "/info.json", { name })
      made[name] = resource.get(box.write(name .. ".made", "{}"))
    end
    assert.same({ m = { "m" }, n = { "n" }, o = { "o" } }, made)

    local base = resource.get "info.json"
    box.write("m/info.json", { "m2" })
    box.write("n/info.json", { "n2" })
    assert(resource.reload({ "m.made", "n.made" }))
    assert.same({ m = { "m2" }, n = { "n2" }, o = { "o" } }, made)
    assert.same({ "base" }, base)

    box.write("m/info.json", { "m3" })
    box.write("n/info.json", "[")
    assert.is_nil(resource.reload({ "m.made", "n.made" }))
    assert.same({ "m2", "n2" }, { made.m[1], made.n[1] })
  end)

  it("reloads a file that its own loader has mounted over", function()
    box.write("mod/a.made", '["mod"]')
    register(function(tree)
      resource.mount(box.path "mod")
      return tree
    end)
    assert.equal("mod", box.write("a.made", '["base"]')[1])
  end)

  it("does not leave a loader with a value that it has reloaded", function()
    box.write("a.json", "[1]")
    register(function()
      local value = resource.proxy("a.json")[1]
      assert(resource.reload(box.write("a.json", "[2]")))
      return { value }
    end)
    assert.equal(2, box.write("x.made", "{}")[1])
  end)

  it("does not spoil the reload around it", function()
    register(function(tree, name)
      return name == "a.made" and resource.reload "b.made" and tree or tree
    end)
    local a = resource.get(box.write("a.made", "[1]"))
    resource.load(box.write("b.made", "[1]"))
    assert.is_nil(resource.reload({ box.write("a.made", "[2]"), box.write("b.made", "[") }))
    assert.same({ 1 }, a)
  end)

  it("goes down a long chain of unload hooks", function()
    register(nil, function(_, name)
      resource.unload(tonumber(name:match("%d+")) + 1 .. ".made")
    end)
    for number = 1, 20 do
      resource.load(box.write(number .. ".made", "{}"))
    end
    resource.unload "1.made"
    assert.equal(0, resource.stats().loaded)
  end)

  it("destroys an entity, and loads a file, from a finalizer", function()
    for number = 1, 20 do
      box.write(number .. ".t", ('{ "v": %d }'):format(number))
    end
    local code = [[
      resource.configure({ idle_time = 0.2, sample_period = 0.1, threads = 0 })
      resource.register("t", { syntax = "json", unload = function() end })
      local deleted = 0
      resource.component("c", {
        init = function(number) return resource.proxy(number .. ".t").v end,
        delete = function() deleted = deleted + 1 end,
      })
      local function own(entity, number)
        local function finalize()
          resource.destroy(entity)
          if select(2, pcall(resource.get, number .. ".t")).v ~= number then print "wrong" end
        end
        on_collection(finalize)
      end
      for turn = 1, 3000 do
        own(resource.spawn({ c = turn % 20 + 1 }), turn * 7 % 20 + 1)
        resource.update(0.05)
      end
      collectgarbage() collectgarbage()
      local pins = 0
      for _, file in pairs(resource.stats().files) do pins = pins + file.pins end
      print(deleted, pins)
    ]]
    assert.equal("3000\t0\n", child.run(box, child.CAPPED, FINALIZERS .. code))
  end)

  it("gives one proxy for a path that a finalizer asks for while its parent is filled", function()
    box.write("a.json", { a = { 1 }, b = { 2 }, c = { 3 }, t = { 4 }, u = { 5 }, v = { 6 } })
    local code = [[
      local countdown, held, is_over = 0, nil, false
      after_each_cycle(function()
        countdown = countdown - 1
        held = countdown == 0 and resource.proxy "a.json:t" or held
        return is_over
      end)
      local twins, asked = 0, 0
      for turn = 1, 100 do
        resource.unload "a.json"
        local parent = resource.load "a.json"
        held = nil
        local pause = collectgarbage("setpause", 0)
        collectgarbage() collectgarbage()
        countdown = turn
        local child = parent.t
        countdown = 0
        collectgarbage("setpause", pause)
        asked, twins = asked + (held and 1 or 0), twins + ((held or child) == child and 0 or 1)
      end
      is_over = true
      print(asked > 0, twins)
    ]]
    assert.equal("true\t0\n", child.run(box, child.CAPPED, FINALIZERS .. code))
  end)

  it("gives a finalizer the old value or the new failure while a mount breaks the file", function()
    box.write("a.json", "[1]")
    box.write("broken/a.json", "[")
    local code = [[
      local held, proxy, seen, is_over = resource.get "a.json", resource.proxy "a.json", {}, false
      local function first() return proxy[1] end
      after_each_cycle(function()
        local result = select(2, pcall(first))
        seen[result == 1 and "old" or result:match "a.json: line" or result] = true
        return is_over
      end)
      collectgarbage("setpause", 0)
      collectgarbage() collectgarbage()
      resource.mount "broken"
      collectgarbage() collectgarbage()
      is_over = true
      local outcomes = {}
      for outcome in pairs(seen) do outcomes[#outcomes + 1] = outcome end
      table.sort(outcomes)
      print(held[1], table.concat(outcomes, ", "))
    ]]
    assert.equal("1\ta.json: line, old\n", child.run(box, child.CAPPED, FINALIZERS .. code))
  end)

  it("lets a watchdog stop a loop that does nothing but call update", function()
    local code = [[
      if jit then jit.off() end
      debug.sethook(function() debug.sethook() error("too long", 0) end, "", 100000)
      print(pcall(function() while true do resource.update(0) end end))
      resource.update(0)
    ]]
    assert.equal("false\ttoo long\n", child.run(box, child.CAPPED, code))
  end)

  for _, way in ipairs({ "proxy", "rows" }) do
    it("finds an entry of " .. way .. " though a finalizer makes a long pass over them", function()
      local list = {}
      for id = 1, 20000 do
        list[id] = { id = id }
      end
      box.write("wide.res", list)
      local code = [[
        local passes = 0
        for trial = 1, 8 do
          local own = resource.new()
          local list, reading, is_done = own.%s "wide.res", 0, false
          after_each_cycle(function()
            if reading > 600 and not is_done then
              is_done, passes = true, passes + 1
              for id = 1, #list do assert(list[id].id == id) end
            end
            return is_done
          end)
          collectgarbage("setpause", 100 + trial)
          collectgarbage()
          for id = 1, #list do
            reading = id
            local row = list[id]
            reading = 0
            assert(row, id)
            if is_done then break end
          end
          is_done = true
          own.close()
        end
        print(passes > 0)
      ]]
      assert.equal("true\n", child.run(box, child.CAPPED, FINALIZERS .. code:format(way)))
    end)
  end
end)
