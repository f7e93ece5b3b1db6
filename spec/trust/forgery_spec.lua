-- Binary files that are wrong under valid checksums, as only someone with a purpose makes them.

local forge = require "forge"
local generate = require "generate"
local sandbox = require "sandbox"

if not forge.CAN_SEAL then
  return
end

describe("a forged binary file", function()
  local resource, bytes

  before_each(function()
    resource = require("resource").new()
    resource.mount({
      read = function()
        return bytes
      end,
    })
  end)

  after_each(function()
    resource.close()
  end)

  local function open(edited)
    bytes = forge.seal(edited)
    resource.unload("mod.res")
    return resource.proxy("mod.res")
  end

  local function walk(proxy, depth)
    local seen = {}
    for key, value in resource.pairs(proxy) do
      assert(not seen[key], "a key came twice")
      seen[key] = true
      if resource.is_proxy(value) and depth > 1 then
        walk(value, depth - 1)
      end
    end
  end

  for _, count in ipairs({ 3, 100 }) do
    it("may not repeat one of " .. count .. " keys, which would loop for ever", function()
      local value = {}
      for number = 1, count do
        value["key " .. number] = number
      end
      local proxy = open((resource.encode(value):gsub("key 3", "key 1", 1)))
      sandbox.mentions(sandbox.error_of(walk, proxy, 1), "mod.res", "damaged")
    end)
  end

  it("may not have a key in its list part too", function()
    local proxy = open((resource.encode({ "a", "b", [7] = "c" }):gsub("\2\4\7", "\2\4\1", 1)))
    sandbox.mentions(sandbox.error_of(walk, proxy, 1), "mod.res", "damaged")
  end)

  it("gives values or errors that name it, whatever bytes are changed", function()
    local refusals = 0
    generate.for_seeds(40, "binary", function(random)
      local original = resource.encode({ random:table({ left = 60 }), resource.proxy("mod.res") })
      for _ = 1, 20 do
        local position = random:int(81, 80 + string.unpack("<I8", original, 25))
        local proxy = open(forge.splice(original, position, string.char(random:int(0, 255))))
        for _, read in ipairs({ walk, resource.copy }) do
          local is_ok, message = pcall(read, proxy, 4)
          assert(is_ok or message:find("mod.res", 1, true) and not message:find("%c"), message)
          refusals = refusals + (is_ok and 0 or 1)
        end
      end
    end)
    assert.is_true(refusals > 100)
  end)
end)
