local child = require "child"
local sandbox = require "sandbox"

describe("require of Lua data", function()
  it("leaves to Lua a module that sets or asks for a global, loaded or not", function()
    local box = sandbox.new()
    finally(box.close)
    box.write("data/sets.lua", "Speed = 3 return {}")
    box.write("data/asks.lua", "return { speed = Speed or 0 }")
    box.write("data/plain.lua", "local t = {} t.speed = 2 * 2 return t")
    local output = child.run(
      box,
      "",
      [[
        package.path = "./?.lua;" .. package.path
        resource.install({ require = "data/**" })
        print(resource.get("data/asks.lua").speed)
        require "data.sets"
        print(require("data.asks").speed)
        print(require("data.plain") == resource.get("data/plain.lua"))
      ]]
    )
    assert.equal("0\n3\ntrue\n", output)
  end)
end)
