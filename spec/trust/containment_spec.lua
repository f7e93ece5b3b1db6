-- Nothing in a mod reaches outside its mount, and nothing in it steers a terminal.

local forge = require "forge"
local sandbox = require "sandbox"

local error_of, mentions, quote = sandbox.error_of, sandbox.mentions, sandbox.quote

describe("a mod", function()
  local box, resource

  before_each(function()
    box = sandbox.new()
    box.write("secret.json", '{ "word": "hunter" }')
    box.write("mod/inner/own.json", '{ "word": "mine" }')
    resource = box.resource.new()
  end)

  after_each(function()
    resource.close()
    box.close()
  end)

  local function link(target, name)
    sandbox.shell(("ln -s %s %s"):format(quote(target), quote(box.path(name))))
  end

  --- Fails if `name` can be read as a path, a reference or a blob.
  local function assert_unreachable(name, cause)
    local text = resource.encode(name, "json")
    box.write("mod/inner/ref.json", '[{ "$ref": ' .. text .. " }]")
    box.write("mod/inner/blob.json", '[{ "$blob": ' .. text .. " }]")
    resource.unload "inner/ref.json"
    mentions(error_of(resource.load, name), cause)
    mentions(error_of(resource.load, "inner/ref.json:1"), cause)
    mentions(error_of(resource.load, "inner/blob.json"), cause)
  end

  it("names no file outside its mount", function()
    resource.mount(box.path("mod"))
    for _, name in ipairs({
      "../../secret.json",
      "..\\..\\secret.json",
      "inner/../../secret.json",
      "./inner//./../../../secret.json",
    }) do
      assert_unreachable(name, "leaves the mount")
    end
    for _, name in ipairs({ box.path("secret.json"), "C:\\secret.json", "\\\\?\\secret.json" }) do
      assert_unreachable(name, "absolute names are refused")
    end
    assert_unreachable("inner/own.json\0.png", "control character")
    mentions(error_of(resource.list, ".."), "leaves the mount")
    mentions(error_of(resource.mount, box.path("mod"), { root = ".." }), "leaves the mount")
  end)

  it("may use symbolic links only within its mount", function()
    link("inner/own.json", "mod/alias.json")
    link("../secret.json", "mod/file.json")
    link("..", "mod/folder")
    link("loop.json", "mod/loop.json")
    resource.mount(box.path("mod"))
    assert.equal("mine", resource.proxy("alias.json").word)
    assert_unreachable("file.json", "out of the mount")
    assert_unreachable("folder/secret.json", "out of the mount")
    assert_unreachable("loop.json", "loop.json")
    assert.is_nil(table.concat(resource.list(), " "):find("secret"))
    assert.is_nil(error_of(resource.load, "folder/secrett.json"):find("secret.json", 1, true))
  end)

  it("may not link out of the root that is mounted", function()
    link("../secret.json", "mod/file.json")
    resource.mount(box.folder, { root = "mod" })
    assert_unreachable("file.json", "out of the mount")
  end)

  it("has no zip entry outside its zip, or outside the root that is mounted", function()
    box.write(
      "mod/mod.zip",
      forge.zip({
        { "data/own.json", "[1]" },
        { "data/link.json", "../../secret.json", is_link = true },
        { "beside.json", "[1]" },
        { "data/../above.json", "[1]" },
        { "data/../../out.json", "[1]" },
        { "data\\..\\..\\back.json", "[1]" },
        { "/data/absolute.json", "[1]" },
      })
    )
    resource.mount(box.path("mod/mod.zip"), { root = "data", at = "mod" })
    assert.same({ "mod/link.json", "mod/own.json" }, resource.list())
    mentions(error_of(resource.load, "mod/link.json"), "symbolic link")
    mentions(error_of(resource.load, "mod/../beside.json"), "no such file")
  end)

  it("runs no code", function()
    resource.mount(box.path("mod"))
    local code = ("io.open(%q, 'w'):close() return {}"):format(box.path("ran"))
    box.write("mod/source.lua", code)
    box.write("mod/bytecode.lua", string.dump(assert((loadstring or load)(code))))
    mentions(error_of(resource.load, "source.lua"), "line 1")
    mentions(error_of(resource.load, "bytecode.lua"), "bytecode")
    assert.is_nil((io.open(box.path("ran"))))
  end)

  describe("gets no control character into a message", function()
    local STEER = "\27[2J\194\155\r"
    local IN_JSON = '"\\u001b[2J\\u009b\\r.json"'

    local function assert_plain_error(...)
      local message = error_of(...)
      assert(not message:find("%c") and not message:find("\194\155"), ("%q"):format(message))
    end

    it("through a file's content", function()
      resource.mount(box.path("mod"))
      for name, content in pairs({
        ["a.json"] = "[" .. STEER,
        ["a.lua"] = "return " .. STEER,
        ["a.toml"] = IN_JSON .. " = 1\n" .. IN_JSON .. " = 2",
        ["a.yaml"] = IN_JSON .. ": 1\n" .. IN_JSON .. ": 2",
        ["a.csv"] = '"' .. STEER .. '","' .. STEER .. '"\n1,2',
        ["ref.json"] = '[{ "$ref": ' .. IN_JSON .. " }]",
        ["blob.json"] = '[{ "$blob": ' .. IN_JSON .. " }]",
      }) do
        box.write("mod/" .. name, content)
        assert_plain_error(resource.load, name .. ":1")
      end
    end)

    it("through a file's name", function()
      sandbox.write_file(box.path("mod/level" .. STEER .. "of the cave.json"), "[")
      box.write("mod.zip", forge.zip({ { "zipped" .. STEER .. ".json", "[" } }))
      resource.mount(box.path("mod"))
      resource.mount(box.path("mod.zip"))
      assert_plain_error(resource.load, "level" .. STEER .. "of the cave.json")
      assert_plain_error(resource.load, "level" .. "[2Jof the cave.json")
      assert_plain_error(resource.load, "zipped" .. STEER .. ".json")
    end)
  end)
end)
