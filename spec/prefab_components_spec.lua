local engine = require "engine"
local sandbox = require "sandbox"

local error_of, mentions = sandbox.error_of, sandbox.mentions

describe("component hooks", function()
  local box, resource, log

  --- Registers hooks that log their calls, and raise for the ids in `raising`.
  local function logged(key, raising)
    local function note(hook, id)
      log[#log + 1] = hook .. " " .. id
      assert(not (raising and raising[hook .. " " .. id]), "boom")
    end
    resource.component(key, {
      init = function(data)
        note("init", data.id)
        return resource.opaque({ id = data.id })
      end,
      delete = function(value)
        note("delete", value.id)
      end,
    })
  end

  local function take_log()
    local text = table.concat(log, ", ")
    log = {}
    return text
  end

  before_each(function()
    box, log = sandbox.new(), {}
    resource = box.resource
    box.write("pet.prefab", '{ "body": { "id": "pet" } }')
    box.write(
      "orc.prefab",
      [[{ "sprite": { "id": "sprite" }, "body": { "id": "body" }, "pets": [
          { "$prefab": "pet.prefab", "body": { "id": "cat" } },
          { "$prefab": "pet.prefab", "body": { "id": "dog" } } ] }]]
    )
  end)

  after_each(function()
    box.close()
  end)

  it("build children first, then components as registered, and delete in reverse, once", function()
    logged "sprite"
    logged "absent"
    logged "body"
    local orc = resource.instantiate "orc.prefab"
    assert.equal("init cat, init dog, init sprite, init body", take_log())
    resource.destroy(orc)
    resource.destroy(orc)
    resource.destroy(orc.pets[1])
    assert.equal("delete body, delete sprite, delete dog, delete cat", take_log())
  end)

  it("keep their turn when they are registered again", function()
    resource.component("sprite", { init = error })
    logged "body"
    logged "sprite"
    resource.instantiate("orc.prefab", { ["$remove"] = { "pets" } })
    assert.equal("init sprite, init body", take_log())
  end)

  it("see the overrides, and never a child that was replaced", function()
    logged "body"
    local fox = { ["$prefab"] = "pet.prefab", body = { id = "fox" } }
    resource.instantiate("orc.prefab", { pets = { fox, { body = { id = "pup" } } } })
    assert.equal("init fox, init pup, init body", take_log())
  end)

  it("replace a component with any result but nil, and are given the entity", function()
    local given = {}
    resource.component("sprite", {
      init = function(data, entity)
        given = { data, entity }
      end,
    })
    resource.component("body", {
      init = function()
        return false
      end,
      delete = function(value, entity)
        given = { value, entity }
      end,
    })
    local orc = resource.instantiate "orc.prefab"
    assert.equal(resource.proxy "orc.prefab:sprite", orc.sprite)
    assert.is_true(given[1] == orc.sprite and given[2] == orc and orc.body == false)
    orc.pets[1].body = "changed since"
    resource.destroy(orc)
    assert.is_true(given[1] == false and given[2] == orc.pets[1])
  end)

  it("delete the component as it is now, where init replaced nothing", function()
    resource.component("sprite", {
      delete = function(value)
        log[#log + 1] = value.id
      end,
    })
    local patched, stripped = resource.instantiate "orc.prefab", resource.instantiate "orc.prefab"
    patched.sprite, stripped.sprite = resource.patch(patched.sprite, { id = "new" }), nil
    resource.destroy(patched)
    resource.destroy(stripped)
    assert.equal("new, sprite", take_log())
  end)

  it("leave alone an entity that was given as a value, and a child that is gone", function()
    logged "body"
    local friend = resource.instantiate "pet.prefab"
    local orc = resource.instantiate("orc.prefab", { pets = { friend } })
    assert.equal("init pet, init dog, init body", take_log())
    resource.destroy(orc.pets[2])
    resource.destroy(orc)
    assert.equal("delete dog, delete body", take_log())
  end)

  it("run for the children of a table, and for those that an init gave a metatable", function()
    resource.component("body", {
      init = function(data, entity)
        log[#log + 1] = data.id
        setmetatable(entity, { __index = {} })
      end,
    })
    local entity = resource.instantiate({ pet = { ["$prefab"] = "pet.prefab" } })
    assert.equal("pet", take_log())
    resource.patch(entity, { pet = { body = { id = "cat" } } })
    local variant = { pet = { ["$prefab"] = "pet.prefab", body = { id = "cat" } } }
    assert.same(variant, resource.to_prefab(entity))
  end)

  it("delete those already run when an init raises", function()
    logged("sprite")
    logged("body", { ["init body"] = true })
    mentions(error_of(resource.instantiate, "orc.prefab"), "orc.prefab", '"body"', "init", "boom")
    local expected = "init cat, init dog, init sprite, init body, "
    assert.equal(expected .. "delete sprite, delete dog, delete cat", take_log())
    logged("body", { ["init dog"] = true })
    mentions(error_of(resource.instantiate, "orc.prefab"), "pet.prefab", "boom")
    assert.equal("init cat, init dog, delete cat", take_log())
  end)

  it("all delete though one raises, which destroy then raises", function()
    logged("body", { ["delete body"] = true })
    local orc = resource.instantiate "orc.prefab"
    take_log()
    mentions(error_of(resource.destroy, orc), "orc.prefab", "delete", "boom")
    resource.destroy(orc)
    assert.equal("delete body, delete dog, delete cat", take_log())
  end)

  it("may instantiate, but not without end, and not destroy what is being built", function()
    resource.component("sprite", {
      init = function()
        return resource.instantiate "pet.prefab"
      end,
      delete = resource.destroy,
    })
    logged "body"
    resource.destroy(resource.instantiate({ sprite = true }))
    assert.equal("init pet, delete pet", take_log())
    resource.component("body", {
      init = function()
        return resource.instantiate "pet.prefab"
      end,
    })
    mentions(error_of(resource.instantiate, "pet.prefab"), "limit of 40")
    resource.component("body", {
      init = function(_, entity)
        resource.destroy(entity)
      end,
    })
    mentions(error_of(resource.instantiate, "pet.prefab"), "still being built")
  end)

  it("refuse bad arguments", function()
    mentions(error_of(resource.component, "a", { inti = print }), 'did you mean "init"')
    mentions(error_of(resource.component, "a", { init = 1 }), "must be a function")
    mentions(error_of(resource.component, 1, {}), "the key must be a string")
    mentions(error_of(resource.destroy, {}), "expected an entity")
    mentions(error_of(resource.destroy, resource.proxy "orc.prefab"), "orc.prefab")
  end)

  it("do not keep an entity that is dropped from being collected", function()
    logged "body"
    local held = setmetatable({ resource.instantiate "orc.prefab" }, { __mode = "v" })
    sandbox.heap()
    assert.is_nil(held[1])
  end)

  describe("that read files", function()
    local gpu

    local function idle()
      for _ = 1, 12 do
        resource.update(200)
      end
    end

    before_each(function()
      gpu = engine.new(resource, { mode = "async", placeholder = { handle = "checker" } })
      box.write("a.tex", engine.texture "red")
      box.write("a.mat", engine.material "a.tex")
      box.write("a.prefab", '{ "sprite": { "image": { "$ref": "a.tex" } } }')
      resource.component("sprite", {
        init = function(data)
          return data.image.handle
        end,
      })
    end)

    it("block, and pin those with an unload until destroy, warm or not", function()
      local first, second = resource.instantiate "a.prefab", resource.instantiate "a.prefab"
      assert.equal("red", first.sprite.color)
      assert.same({ 2, 0 }, {
        resource.stats().files["a.tex"].pins,
        resource.stats().files["a.prefab"].pins,
      })
      resource.destroy(first)
      idle()
      assert.same({ 1, "unloaded" }, { gpu.alive, resource.status "a.prefab" })
      resource.destroy(second)
      idle()
      assert.equal(0, gpu.alive)
    end)

    it("keep a handle that they took through another file's loader", function()
      resource.register("skin", {
        syntax = "json",
        load = function(tree)
          return { handle = tree.image.handle }
        end,
      })
      local skin = box.write("a.skin", '{ "image": { "$ref": "a.tex" } }')
      assert.equal("red", skin.handle.color)
      local entity = resource.instantiate({ sprite = { image = skin } })
      idle()
      assert.is_nil(entity.sprite.is_freed)
      resource.destroy(entity)
      idle()
      assert.is_true(entity.sprite.is_freed)
    end)

    it("leave no pin when the entity is not returned", function()
      local off = resource.on("load", function(name)
        return name == "a.tex" and error "listener"
      end)
      mentions(error_of(resource.instantiate, "a.prefab"), "listener")
      off()
      resource.component("body", { init = error })
      error_of(resource.instantiate, "a.prefab", { ["$set"] = { body = "boom" } })
      assert.equal(0, resource.stats().files["a.tex"].pins)
    end)
  end)
end)
