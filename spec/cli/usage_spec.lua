local command = require "command"
local resource = require "resource"
local sandbox = require "sandbox"

local mentions = sandbox.mentions

describe("the command", function()
  local box

  before_each(function()
    box = command.sandbox()
  end)

  after_each(function()
    box.close()
  end)

  it("tells its version, and explains every command", function()
    assert.equal("resource " .. resource._VERSION .. "\n", box.run "--version")
    local overview = box.run "--help"
    for name in ("init pack dump inspect check diff uses types prefab"):gmatch("%S+") do
      mentions(overview, "  " .. name .. " ")
      mentions(box.run(name .. " --help"), "Usage: resource " .. name, "--require FILE")
    end
  end)

  it("exits with 2 for a wrong call, and names the near match", function()
    mentions(box.run("", 2), "Usage:")
    mentions(box.run("pakc a b", 2), 'did you mean "pack"')
    mentions(box.run("pack a", 2), "needs TARGET")
    mentions(box.run("dump a b", 2), "one too many")
    mentions(box.run("dump a --resolv", 2), '"--resolve"')
    mentions(box.run("dump a --as xml", 2), "lua|json")
    mentions(box.run("dump a --require", 2), "needs a value")
  end)

  it("exits with 1 for a failure, with no traceback", function()
    box.write_all({ ["items.json"] = "[1,\n,]" })
    assert.matches("^resource: items.json: line 2[^\n]*\n$", box.run("dump items.json", 1))
    mentions(box.run("dump itmes.json", 1), "no such file", "did you mean 'items.json'")
    mentions(box.run("check --require absent.lua", 1), "--require absent.lua")
  end)

  it("runs --require first, and no load hook", function()
    box.write_all({
      ["a.csv"] = "id,hp\norc,5\n",
      ["game/keys.lua"] = 'return "id"',
      ["game/types.lua"] = [[
        require("resource").register("csv", { key = require "keys", load = error })
      ]],
    })
    assert.equal("5\n", box.run "dump a.csv:orc.hp --as json --require game/types.lua")
  end)

  it("takes no module from the current folder", function()
    box.write_all({ ["resource.lua"] = "os.exit(7)" })
    box.expect(0, "LUA_PATH='./?.lua' resource --version")
  end)

  it("fails when its output cannot be written, but not when the reader leaves", function()
    box.write_all({ ["a.json"] = "[" .. ('"some text",'):rep(50000) .. "1]" })
    assert.equal("0\n", box.expect(0, "(resource dump a.json; echo $? >&2) | true"))
    mentions(box.run("dump a.json >&-", 1), "cannot write the output")
  end)

  it("lets no control character of a file or its name reach the terminal", function()
    local evil = [[\u001b]0;x\u0007\u009b2J\r\u007f\u202e]]
    local function quoted(text)
      return (text:gsub("EVIL", evil))
    end
    box.write_all({
      ["in/a.json"] = quoted '{"EVIL": {"EVIL": "EVIL"}, "r": {"$ref": "EVIL.json"}}',
      ["in/b.prefab"] = quoted '{"$prefab": "a.json", "xEVIL": 1}',
      ["in/\27[2J.json"] = "\27[2J",
      ["in/\27[2J.csv"] = "\27a,\27a\n1,2\n",
      ["in/raw.lua"] = 'return { "\\155\\27" }',
    })
    local output = box.shell [[
      for file in in/*; do
        resource dump "$file"; resource dump "$file" --as json; resource inspect "$file"
      done
      resource dump in/a.json:x; resource dump in/b.prefab --resolve; resource check in
      resource diff in/a.json in/b.prefab; resource pack in out
      resource prefab in/b.prefab c.prefab
    ]]
    mentions(output, "]0;x", "[2J")
    assert.is_nil(output:find("[%z\1-\9\11-\31\127\155]"), output)
    assert.is_nil(output:find("\226\128\174"), output)
  end)
end)
