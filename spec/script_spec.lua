local command = require "command"
local sandbox = require "sandbox"

local error_of, mentions = sandbox.error_of, sandbox.mentions

describe("a script", function()
  local box, resource

  local function run(text)
    resource.unload(box.write("data/a.lua", text))
    return resource.copy(resource.proxy "data/a.lua")
  end

  before_each(function()
    box = command.sandbox()
    resource = box.resource
    resource.register("data/**", { syntax = "script" })
  end)

  after_each(function()
    box.close()
  end)

  it("gives what it returns, or else its globals", function()
    local loop = "local t = {} for n = 1, 3 do t[n] = math.floor(n * n) end return t"
    assert.same({ 1, 4, 9 }, run(loop))
    assert.same({ 1, 4, 9 }, run("\239\187\191#!/usr/bin/lua\n" .. loop))
    assert.same({ Name = "AXE" }, run 'Name = ("axe"):upper()')
    assert.is_nil(rawget(_G, "Name"))
  end)

  it("has __index tables folded in, at any depth and through any chain", function()
    local rows = run [[
      local base = { hp = 5, fly = false, tags = { "mob" } }
      base.__index = base
      local bird = setmetatable({ fly = true }, base)
      local locked = { __index = bird, __newindex = error, __metatable = false }
      return { setmetatable({ hp = 9 }, base), { setmetatable({ fly = false }, locked) } }
    ]]
    assert.same({ hp = 9, fly = false, tags = { "mob" } }, rows[1])
    assert.same({ hp = 5, fly = false, tags = { "mob" } }, rows[2][1])
  end)

  it("has references, blobs and null, as Lua data has", function()
    box.write_all({ ["data/mesh.bin"] = "xyz", ["b.json"] = "[4]" })
    local tree = run [[return { { ["$ref"] = "b.json" }, { ["$blob"] = "./mesh.bin" }, null,
      { ["$$ref"] = "text" } }]]
    assert.equal(resource.proxy "b.json", tree[1])
    assert.same({ "xyz", true }, { tree[2]:string(), tree[3] == resource.null })
    assert.same({ ["$ref"] = "text" }, tree[4])
  end)

  it("sees only the pure library, or else env", function()
    local seen = run "string.extra = 1 return { a = os, b = io, c = load, d = math.random, e = 1 }"
    assert.same({ e = 1 }, seen)
    assert.is_nil(rawget(string, "extra"))
    resource.register("data/**", { syntax = "script", env = { twice = string.rep } })
    assert.same({ "aa" }, run "return { twice('a', 2), pairs }")
    mentions(error_of(resource.register, "json", { env = {} }), "only for")
  end)

  it("fails its file with the place and the cause", function()
    for text, cause in pairs({
      ["\nreturn { nothing.x }"] = "data/a.lua:2:",
      ["return {"] = "data/a.lua:1:",
      ["return { a = { pairs } }"] = "a.1",
      ["local t = {} t.me = { t } return t"] = "at me.1: this table holds itself",
      ["return { x = setmetatable({}, { __index = next }) }"] = "at x: its __index is a function",
      ["return 3"] = "must return a table, not 3",
      ["local t = {}"] = "returns nothing",
      ["\27Lua"] = "bytecode",
      ["return require 'data.a'"] = "data/a.lua is required while it runs",
      ["return require 'data.aa'"] = "did you mean 'data/a.lua'",
    }) do
      mentions(error_of(run, text), "data/a.lua", cause)
    end
  end)

  it("requires files of the mounts, and is reloaded when one changes", function()
    box.write("lib/curve/init.lua", "return function(n) return n * SCALE end")
    box.write("data/a.lua", "SCALE = 2 return { require 'lib.curve'(3) }")
    local levels = resource.get "data/a.lua"
    assert.equal(6, levels[1])
    resource.watch()
    box.write("lib/curve/init.lua", "return function(n) return n + 1000 end")
    box.pass(2)
    assert.equal(1003, levels[1])
    box.write(".mod/lib/curve.lua", "return function() return 0 end")
    resource.mount(box.path ".mod")
    assert.equal(0, levels[1])
  end)

  it("is run by pack and check, before build, and again when what it requires changes", function()
    box.write_all({
      ["types.lua"] = [[require("resource").register("data/**", {
        syntax = "script", build = function(tree) return { sum = tree[1] + tree[2] } end })]],
      ["game/lib.lua"] = "return { n = tonumber '1' }",
      ["game/data/a.lua"] = "return { require('lib').n, 2 }",
    })
    local pack = "pack game out --require types.lua --exclude lib.lua"
    box.run "check game --require types.lua --exclude lib.lua"
    mentions(box.run(pack), "1 packed")
    mentions(box.run(pack), "0 packed")
    box.write("game/lib.lua", "return { n = tonumber '5' }")
    mentions(box.run(pack), "1 packed")
    resource.register("data/**", { syntax = "script", build = error, env = {} })
    resource.mount(box.path "out")
    assert.same({ sum = 7 }, resource.get "data/a.lua")
  end)

  it("is packed again when its env changes", function()
    box.write(".game/data/a.lua", "return { Kind.fire }")
    for _, fire in ipairs({ 1, 2 }) do
      resource.register("data/**", { syntax = "script", env = { Kind = { fire = fire } } })
      assert.equal(1, assert(resource.pack(box.path ".game", box.path ".out")).packed)
      assert.same({ fire }, resource.decode(box.read ".out/data/a.lua"))
    end
  end)

  it("is what the error for other Lua than data points to", function()
    local code = "local t = {} for n = 1, 2 do t[n] = n end return t"
    box.write("game/b.lua", code)
    for _, message in ipairs({
      error_of(resource.get, "game/b.lua"),
      error_of(resource.decode, code, "lua"),
      box.run("check game", 1),
      box.run("pack game out", 1),
    }) do
      mentions(message, "line 1", 'syntax = "script"')
    end
  end)
end)
