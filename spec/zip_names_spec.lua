local command = require "command"
local forge = require "forge"
local sandbox = require "sandbox"

local error_of, mentions = sandbox.error_of, sandbox.mentions

local DECOMPOSED = "e\204\129pe\204\129e"

describe("the names in a zip", function()
  local box, resource

  local function zip(entries)
    box.write_all({ ["mod.zip"] = forge.zip(entries) })
    return box.path "mod.zip"
  end

  before_each(function()
    box = command.sandbox()
    resource = box.resource
    resource.unmount(box.folder)
  end)

  after_each(function()
    box.close()
  end)

  it("are read in the encoding given, though they pass for UTF-8 or end in a backslash", function()
    local gbk = zip({ { "\181\192\190\223.json", "[1]" }, { "\205\188\198\172/a.json", "[2]" } })
    resource.mount(gbk, { encoding = "gbk", snapshot = true })
    assert.same({ "图片/a.json", "道具.json" }, resource.list())
    assert.same({ {}, { 1 } }, { resource.refresh(), resource.get "道具.json" })
    resource.unmount(gbk)
    resource.mount(zip({ { "\149\92.json", "[3]" }, { "\149\92", "" } }), { encoding = "sjis" })
    assert.same({ "表", "表.json" }, resource.list())
    mentions(error_of(resource.mount, gbk, { encoding = "utf-16le" }), '"utf-16le"', '"gbk"')
  end)

  it("are read by each mount in its own encoding", function()
    local path = zip({ { "\181\192\190\223.json", "[1]" } })
    box.expect(0, "touch -t 202001010000 mod.zip")
    resource.mount(path, { encoding = "gbk" })
    resource.mount(path, { encoding = "ibm866", at = "ru" })
    assert.same({ "ru/╡└╛▀.json", "道具.json" }, resource.list())
  end)

  it("get a warning from check if their encoding is a guess", function()
    local path = zip({ { "\181\192\190\223.json", "[1]" } })
    mentions(box.run "check mod.zip", "warning: mod.zip: its names are not UTF-8", "encoding")
    resource.mount(path)
    mentions(select(2, resource.check({ strict = true })), "not UTF-8")
    resource.mount(path, { encoding = "gbk" })
    assert.is_true(resource.check({ strict = true }))
  end)

  it("are listed composed, and found in either form", function()
    resource.mount(zip({ { DECOMPOSED .. ".json", "[1]" }, { DECOMPOSED .. "/a.json", "[2]" } }))
    assert.same({ "épée.json", "épée/a.json" }, resource.list())
    assert.same({ DECOMPOSED .. "/a.json" }, resource.list(DECOMPOSED))
    assert.same(
      { { 1 }, { 1 } },
      { resource.get "épée.json", resource.get(DECOMPOSED .. ".json") }
    )
  end)

  it("stay apart where a zip has both forms", function()
    resource.mount(zip({ { DECOMPOSED .. ".json", "[1]" }, { "épée.json", "[2]" } }))
    assert.same(
      { { 2 }, { 1 } },
      { resource.get "épée.json", resource.get(DECOMPOSED .. ".json") }
    )
  end)
end)
