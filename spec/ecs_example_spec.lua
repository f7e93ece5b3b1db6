local sandbox = require "sandbox"

local quote = sandbox.quote

describe("the ECS example", function()
  local LUA = os.getenv("RESOURCE_LUA") or "lua"
  local box

  local function run(format, ...)
    local output, status = sandbox.shell(format:format(...))
    assert(status == 0, output)
    return output
  end

  local function play(sources)
    return run("%s examples/ecs/main.lua %s", LUA, sources)
  end

  local function pack(name)
    local target = quote(box.path(name))
    run("%s bin/resource pack --require examples/ecs/types.lua examples/ecs/assets %s", LUA, target)
    return target
  end

  before_each(function()
    box = sandbox.new()
  end)

  after_each(function()
    box.close()
  end)

  it("plays the same from a source folder, a packed folder and a zip", function()
    local output = play ""
    sandbox.mentions(output, "chief hits knight for 7", "Og hits knight for 4", "the humans win")
    sandbox.mentions(output, "coin (prefabs/coin.prefab) is at", "released <o>")
    assert.equal(output, play(pack "packed"))
    assert.equal(output, play(pack "game.zip"))
  end)

  it("plays otherwise with a mod that overrides one file", function()
    sandbox.mentions(play(pack "game.zip" .. " examples/ecs/mod"), "the orcs win")
  end)

  it("has the variants that the command writes", function()
    local copy = quote(box.path "assets")
    run("cp -R examples/ecs/assets %s && cd %s/prefabs && rm bow.* archer.* chief.*", copy, copy)
    run('RESOURCE="%s $PWD/bin/resource" examples/ecs/make-variants %s', LUA, copy)
    run("diff -r examples/ecs/assets %s", copy)
  end)
end)
