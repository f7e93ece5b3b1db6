local sandbox = require "sandbox"

local HINT = "markers = false"

describe("markers = false", function()
  local box, resource

  before_each(function()
    box = sandbox.new()
    resource = box.resource
  end)

  after_each(function()
    box.close()
  end)

  for key, target in pairs({ ["$ref"] = "../outside.json", ["$blob"] = "absent.bin" }) do
    local text = ('[{ "%s": "%s" }]'):format(key, target)

    it("is named by the error for a foreign " .. key .. ", and has it read as data", function()
      local function copy()
        return resource.copy(resource.load("a.json"))
      end
      box.write("a.json", text)
      sandbox.mentions(sandbox.error_of(copy), "a.json", target, HINT)
      sandbox.mentions(select(2, resource.check()) or "no finding", HINT)
      resource.register("json", { markers = false })
      assert(resource.reload("a.json"))
      assert.same({ { [key] = target } }, copy())
      assert.same({ { [key] = target } }, resource.decode(text, "json", { markers = false }))
    end)
  end

  it("is named by a read through a $ref that looks like an id", function()
    local root = box.write("a.json", '[{ "$ref": "2" }]')
    sandbox.mentions(sandbox.error_reading(root[1], "name"), "2: no such file", "a.json", HINT)
  end)

  it("is named by decode", function()
    for _, target in ipairs({ "../outside.json", ":absent" }) do
      local text = ('[{ "$ref": "%s" }]'):format(target)
      sandbox.mentions(sandbox.error_of(resource.decode, text, "json"), target, HINT)
    end
  end)

  it("holds for what pack writes", function()
    box.write("data/a.json", '[{ "$ref": "2" }]')
    assert(resource.pack(box.path("data"), box.path("out")))
    resource.register("json", { markers = false })
    assert(resource.pack(box.path("data"), box.path("out")))
    assert.same({ { ["$ref"] = "2" } }, resource.copy(resource.load("out/a.json")))
  end)
end)
