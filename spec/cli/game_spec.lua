local command = require "command"
local sandbox = require "sandbox"

describe("resource pack", function()
  local box

  local function packed(words)
    box.run("pack game game.love " .. words)
    local resource = require("resource").new()
    finally(resource.close)
    resource.mount(box.path "game.love")
    return resource
  end

  --- A file's bytes in the zip, or its data if it has been converted.
  local function stored(name)
    local resource = require("resource").new()
    resource.register("*", { syntax = "raw" })
    resource.mount(box.path "game.love")
    local tree = resource.copy(resource.proxy(name))
    local result = tree.bytes and tree.bytes:string() or tree
    resource.close()
    return result
  end

  before_each(function()
    box = command.sandbox()
    box.write_all({
      ["game/main.lua"] = "function love.draw() end",
      ["game/settings.lua"] = "WIDTH = 800",
      ["game/save.json"] = "[1]",
      ["game/data/a.csv"] = "id,secret\n1,2\n",
    })
  end)

  after_each(function()
    box.close()
  end)

  it("stores a whole LÖVE game as it is, so that its own code still reads every file", function()
    assert.equal(2, packed("").get("data/a.csv")[1].secret)
    for _, name in ipairs({ "main.lua", "settings.lua", "save.json", "data/a.csv" }) do
      assert.equal(box.read("game/" .. name), stored(name))
    end
  end)

  it("converts the part of a game that only names", function()
    box.run "pack game game.love --only data"
    assert.equal("[1]", stored "save.json")
    assert.same({ { id = 1, secret = 2 } }, stored "data/a.csv")
  end)

  it("converts a game's sheets to leave out the columns of other groups", function()
    box.write(
      "game/resource.toml",
      'project = 1\n[files."a.csv".columns]\nsecret = { groups = ["server"] }'
    )
    assert.same({ { id = 1 } }, packed("--group client").get "data/a.csv")
    assert.equal("[1]", stored "save.json")
    box.run "pack game game.love --group server"
    assert.same({ { id = 1, secret = 2 } }, stored "data/a.csv")
  end)

  it("warns of a group that is nearly that of a column", function()
    box.write(
      "game/resource.toml",
      'project = 1\n[files."a.csv".columns]\nsecret = { groups = ["server"] }'
    )
    sandbox.mentions(box.run "pack game game.love --group sever", 'did you mean "server"')
  end)
end)
