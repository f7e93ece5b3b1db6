-- Traps that only LuaJIT has.

local sandbox = require "sandbox"

if not jit then
  return
end

describe("a hot loop that calls the API", function()
  it("is compiled", function()
    local box = sandbox.new()
    finally(box.close)
    local resource, list = box.resource, box.write("list.json", "[1, 2, 3]")
    local function count()
      local total = 0
      for _ = 1, 1000 do
        total = total + resource.len(list) + (resource.is_proxy(list) and 1 or 0)
      end
      return total
    end
    local compiled = {}
    local function note(event, _, code)
      compiled[code or false] = compiled[code or false] or event == "stop"
    end
    jit.on(count)
    jit.flush()
    jit.attach(note, "trace")
    local total = count()
    jit.attach(note)
    assert.equal(4000, total)
    assert.is_true(compiled[count])
  end)
end)

describe("the rows of one shape", function()
  it("have one order of slots, so that one compiled loop serves them all", function()
    local box = sandbox.new()
    finally(box.close)
    local function order_of(row)
      local keys = {}
      for key in pairs(row) do
        keys[#keys + 1] = key
      end
      return table.concat(keys, " ")
    end
    -- LuaJIT numbers its strings in turn, so every fourth one wants the same slots.
    local names = {}
    for number = 1, 80 do
      names[number] = "key" .. number .. "_"
    end
    for width = 3, 20 do
      local list = {}
      for position = 1, 200 do
        list[position] = {}
        for column = 1, width do
          list[position][names[4 * column]] = position
        end
      end
      local rows = box.resource.rows(box.write(width .. ".res", list))
      assert.equal(order_of(rows[1]), order_of(box.resource.get(rows)[200]))
    end
  end)
end)

describe("a cdata handle whose __eq expects its own kind", function()
  local vector = require("ffi").metatype("struct { double x; }", {
    __eq = function(a, b)
      return a.x == b.x
    end,
  })
  local box, resource

  before_each(function()
    box = sandbox.new()
    resource = box.resource
    resource.register("mesh", {
      load = function()
        local wide = {}
        for position = 1, 100 do
          wide[position] = vector(position)
        end
        return { at = vector(1), corners = { vector(1), vector(2) }, wide = wide }
      end,
    })
    box.write("a.mesh", "")
  end)

  after_each(function()
    box.close()
  end)

  it("is read, walked and copied", function()
    local mesh = resource.proxy "a.mesh"
    for _, root in ipairs({ mesh, resource.copy(mesh) }) do
      local sum = 0
      for _, iterate in ipairs({ resource.pairs, resource.ipairs }) do
        for _, own in iterate(root.wide) do
          sum = sum + own.x
        end
      end
      assert.equal(2 * 5050, sum)
      assert.equal(1, sandbox.walk(root).at.x)
      assert.equal(2, resource.len(root.corners))
      assert.equal(2, select(2, resource.next(root.corners, 1)).x)
      assert.equal(2, select(2, resource.unpack(root.corners)).x)
    end
    assert.equal("missing", (resource.status "a.mesh:at"))
  end)

  it("is patched", function()
    local mesh = resource.proxy "a.mesh"
    for _, root in ipairs({ mesh, resource.copy(mesh) }) do
      local patched = resource.patch(root, {
        at = vector(5),
        corners = { ["$set"] = { [3] = vector(3) }, ["$remove"] = { 1 } },
      })
      assert.same({ 5, 2, 3 }, { patched.at.x, patched.corners[1].x, patched.corners[2].x })
    end
  end)

  it("is a component, and what its hooks make", function()
    local deleted
    resource.component("at", {
      init = function(at)
        return vector(at.x + 1)
      end,
      delete = function(at)
        deleted = at.x
      end,
    })
    local entity = resource.instantiate("a.mesh", { corners = { vector(7) } })
    assert.equal(7, resource.instantiate(resource.to_prefab(entity)).corners[1].x)
    resource.destroy(entity)
    assert.equal(2, deleted)
  end)
end)
