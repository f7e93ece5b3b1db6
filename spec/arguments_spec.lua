local sandbox = require "sandbox"

local error_of, mentions = sandbox.error_of, sandbox.mentions

describe("a function", function()
  local box, resource

  before_each(function()
    box = sandbox.new()
    resource = box.resource
  end)

  after_each(function()
    box.close()
  end)

  it("refuses a call with a colon, and blames the caller", function()
    for name, work in pairs(resource) do
      if type(work) == "function" then
        local message = error_of(work, resource, resource.proxy "a.json")
        mentions(message, "sandbox.lua:", name .. ": call it with a dot")
      end
    end
    assert.is_false(resource.is_proxy(resource))
  end)

  it("takes its options from a proxy", function()
    local settings = box.write(
      "settings.json",
      '{ "life": { "idle_time": 1 }, "csv": { "key": ["id"], "types": { "id": "string" } } }'
    )
    resource.configure(settings.life)
    resource.register("csv", settings.csv)
    assert.equal(2, box.write("a.csv", "id,hp\n1,2\n")["1"].hp)
    box.pass(10)
    assert.equal("unloaded", resource.status "a.csv")
  end)

  it("takes options that are inherited", function()
    resource.register("txt", setmetatable({}, { __index = { syntax = "json" } }))
    assert.equal(7, box.write("a.txt", "[7]")[1])
  end)

  it("names a proxy that it cannot take, and does not load it", function()
    mentions(error_of(resource.mount, box.write("a.json", "{}")), "not the proxy a.json")
    assert.equal("unloaded", resource.status "a.json")
  end)

  it("names the key of a table that should be a list", function()
    mentions(error_of(resource.request, { "a.json", priority = 1 }), 'the key "priority"')
  end)

  it("refuses a type that no file could have", function()
    for _, suffix in ipairs({ "c:png", "png." }) do
      mentions(error_of(resource.register, suffix, {}), 'such as "png"')
    end
  end)

  it("does not compare a handle that it refuses", function()
    local handle = setmetatable({}, { __eq = error })
    if package.loaded.jit then
      local ffi = require "ffi"
      handle = ffi.metatype("struct { int x; }", getmetatable(handle))()
    end
    mentions(error_of(resource.encode, { at = handle }), "cannot be stored")
    mentions(error_of(resource.load, handle), "expected a proxy or a path")
  end)
end)
