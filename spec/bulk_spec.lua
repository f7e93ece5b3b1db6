-- Tables that are numerous enough for the paths that only pay in bulk.

local exact = require "exact"
local sandbox = require "sandbox"

local ROWS = 2000

local function rows_of(version)
  local rows = {}
  for id = 1, ROWS do
    rows[id] = { id = id, on = id % 2 == 0, stats = { atk = id + version }, tags = { version } }
  end
  return rows
end

describe("thousands of rows", function()
  local box, resource

  before_each(function()
    box = sandbox.new({ idle_time = 10, sample_period = 1 })
    resource = box.resource
  end)

  after_each(function()
    box.close()
    collectgarbage("restart")
  end)

  local function write(value)
    return box.write("rows.res", resource.encode(value))
  end

  it("keep keys that look like code", function()
    local rows = {}
    for id = 1, ROWS do
      rows[id] = { ['"]=error()--'] = id, ["\0\n\\1"] = false, ["%d"] = { id }, ["\2551"] = "a" }
    end
    local proxy = write(rows)
    exact.same(rows, resource.copy(proxy))
    exact.same(rows, sandbox.walk(proxy))
  end)

  it("have a proxy for each path, though their subtrees are equal", function()
    local rows = write(rows_of(1))
    local held = resource.proxy("rows.res:1500.tags")
    for id = 1, ROWS do
      assert.equal(1, rows[id].tags[1])
      assert.equal("rows.res:" .. id .. ".tags", tostring(rows[id].tags))
    end
    assert.is_true(rawequal(held, rows[1500].tags))
  end)

  it("all follow a reload, whether or not they were read", function()
    local rows, held = write(rows_of(1)), {}
    for id = 1, ROWS do
      held[id] = { rows[id].stats, rows[id].tags }
      assert.is_true(id % 3 == 0 or rows[id].stats.atk == id + rows[id].tags[1])
    end
    assert(resource.reload(write(rows_of(2))))
    for id, pair in ipairs(held) do
      assert.same({ id + 2, 2 }, { pair[1].atk, pair[2][1] })
    end
  end)

  it("stay loaded for the reads of any one of them", function()
    local rows = write(rows_of(1))
    for id = 1, ROWS / 2 do
      assert.equal(id + 1, rows[id].stats.atk)
    end
    local stats, log = rows[ROWS / 2 + 1].stats, box.record_events()
    for _ = 1, 5 do
      box.pass(9)
      assert.equal(ROWS / 2 + 2, stats.atk)
    end
    assert.same({}, log)
  end)

  it("leave no growing heap when they are copied over and over", function()
    local rows = resource.load(write(rows_of(1)))
    local before = sandbox.heap()
    local kept = resource.copy(rows)
    local one, peak = sandbox.heap() - before, 0
    for _ = 1, 100 do
      kept = resource.copy(rows)
      peak = math.max(peak, collectgarbage("count"))
    end
    assert.equal(ROWS, #kept)
    assert.is_true(peak < 5 * (before + 2 * one))
  end)

  it("let the collector run in the middle of a copy and of a decode", function()
    local many = {}
    for position = 1, 50 do
      many[position] = rows_of(position)
    end
    local bytes, proxy = resource.encode(many), resource.load(box.write("many.res", many))
    many = nil -- luacheck: ignore
    for make, from in pairs({ [resource.decode] = bytes, [resource.copy] = proxy }) do
      collectgarbage()
      collectgarbage()
      local garbage = setmetatable({ {} }, { __mode = "v" })
      local made, left = make(from), garbage[1]
      assert.same({ 50 }, { #made, left })
    end
  end)

  -- 5.1 cannot tell whether its collector runs, so there a copy never touches it.
  if pcall(collectgarbage, "isrunning") then
    it("leave the collector as it was, after a copy that fails too", function()
      local many = {}
      for position = 1, 50 do
        many[position] = rows_of(1)
      end
      local good = resource.encode(many)
      many[51] = resource.ref("inside.res")
      local bad = box.write("bad.json", (resource.encode(many, "json"):gsub("inside", "../out")))
      collectgarbage()
      assert.equal(50, #resource.decode(good))
      assert.is_true(collectgarbage("isrunning"))
      collectgarbage()
      sandbox.mentions(sandbox.error_of(resource.copy, bad), "bad.json:51")
      assert.is_true(collectgarbage("isrunning"))
      collectgarbage("stop")
      resource.decode(good)
      assert.is_false(collectgarbage("isrunning"))
    end)
  end
end)
