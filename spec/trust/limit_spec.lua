-- Small files that ask for gigabytes or hours. Each is read in a process that may take neither.

local child = require "child"
local forge = require "forge"
local sandbox = require "sandbox"

local DEEP, EXPANDS = "deeper than the limit of 200", "expand beyond"
local MEGABYTE = ("x"):rep(2 ^ 20)
local SPANS = [[
<office:spreadsheet><table:table table:name="s">
<table:table-row table:number-rows-repeated="1000000">
<table:table-cell table:number-columns-repeated="16000" office:value-type="float" office:value="1"/>
</table:table-row></table:table></office:spreadsheet>]]

local function copies(value, count)
  local list = {}
  for position = 1, count do
    list[position] = value
  end
  return list
end

--- `part` `count` times, with `N` counting up.
local function numbered(part, count)
  local number = 0
  return (part:rep(count):gsub("N", function()
    number = number + 1
    return number
  end))
end

--- `first`, then `line` 60 times, with each `N` counting up and each `M` one behind.
local function doubling(first, line)
  for level = 1, 60 do
    first = first .. line:gsub("[NM]", { N = level, M = level - 1 })
  end
  return first
end

describe("under a cap on memory and time", function()
  local box

  before_each(function()
    box = sandbox.new()
  end)

  after_each(function()
    box.close()
  end)

  --- What `code` prints. The manager must still work after it.
  local function capped(code)
    box.write("sound.json", "[true]")
    return child.run(box, child.CAPPED, code .. '; assert(resource.proxy("sound.json")[1])')
  end

  --- Expects `cause` from a blocking load, and from one on the pool with its smaller stack.
  local function refuses_to_load(name, cause, setup)
    local output = capped((setup or "") .. ([[
      local name = %q
      resource.request(name):wait()
      print(resource.status(name))
      print(pcall(resource.load, name))
    ]]):format(name))
    local background, blocking = output:match("^failed\t(.-)\nfalse\t(.*)$")
    sandbox.mentions(background or output, name, cause)
    sandbox.mentions(blocking, name, cause)
  end

  for _, case in ipairs({
    { "lists.json", ("["):rep(1e6), DEEP },
    { "records.json", ('{"a":'):rep(1e6), DEEP },
    { "tables.lua", "return " .. ("{"):rep(1e6), DEEP },
    { "keys.lua", "return " .. ("{["):rep(1e6), DEEP },
    { "brackets.lua", "return " .. ("(- "):rep(1e6), "200" },
    { "flow.yaml", ("["):rep(1e6), "limit" },
    { "block.yaml", ("- "):rep(1e6), DEEP },
    { "lists.toml", "a = " .. ("["):rep(1e6), "limit" },
    { "keys.toml", ("a."):rep(1e5) .. "a = 1", "limit" },
    { "locals.lua", doubling("local t0 = {}", " local tN = {tM, tM}") .. " return t60", EXPANDS },
    { "joined.lua", doubling("s0 = 'x'", " sN = sM .. sM"), EXPANDS },
    { "fields.lua", doubling("t0 = {}", " tN = {} tN.a = tM tN.b = tM"), EXPANDS },
    { "path.lua", ("a."):rep(1e6) .. "a = 1", DEEP },
    { "powers.lua", "return " .. ("2^"):rep(1e6), DEEP },
    { "aliases.yaml", doubling("t0: &t0 [1]", "\ntN: &tN [*tM, *tM]"), EXPANDS },
    { "strings.yaml", "- &a " .. MEGABYTE .. ("\n- {*a : 1}"):rep(1e5), EXPANDS },
    {
      "merges.yaml",
      "- &a {" .. numbered("kN: 1,", 3000) .. "}" .. ("\n- <<: *a"):rep(3000),
      "merge limit",
    },
    { "levels.csv", ("##var,a\n"):rep(1e5), "limit of 16" },
    { "parts.xlsx", forge.workbook("", { "xl/x.xml", "<x/>", claims = 4e9 }), "unpacks to" },
    {
      "styles.xlsx",
      forge.workbook("", { "xl/styles.xml", "<name v='" .. ("x"):rep(2000) .. "'/>" }),
      "limit of 1024",
    },
    {
      "sheets.xlsx",
      forge.workbook("", nil, numbered('<sheet name="N" r:id="1"/>', 4096)),
      "limit of 4096",
    },
    {
      "spans.ods",
      forge.zip({
        { "mimetype", "application/vnd.oasis.opendocument.spreadsheet" },
        { "content.xml", SPANS },
      }),
      "limit of 8388608",
      'resource.register("ods", { syntax = "xlsx" })',
    },
    { "columns.csv", "a,b\n1" .. (","):rep(2e6) .. "2", "limit" },
  }) do
    it(case[1] .. " is refused by name", function()
      box.write(case[1], case[2])
      refuses_to_load(case[1], case[3], case[4])
    end)
  end

  it("a zip bomb is refused by name", function()
    box.write("mod.zip", forge.zip({ { "bomb.json", "[]", claims = 4e9 } }))
    refuses_to_load("bomb.json", "zip bomb", 'resource.mount "." resource.mount "mod.zip"')
  end)

  it("a zip bomb in many small parts is refused by name", function()
    local entries = {}
    for part = 1, 17 do
      entries[part] = { part .. ".bin", "0", claims = 2 ^ 26 }
    end
    box.write("mod.zip", forge.zip(entries))
    refuses_to_load("1.bin", "limit is 1024 MiB", 'resource.mount "." resource.mount "mod.zip"')
  end)

  it("an image bomb is refused by name", function()
    local setup = 'resource.register("png", { syntax = "image" })'
    box.write("over.png", forge.png(100000))
    refuses_to_load("over.png", "limit of 268435456 pixels", setup)
    box.write("under.png", forge.png(16384))
    refuses_to_load("under.png", "too short to hold", setup)
  end)

  it("a map with too many tiles, files or copies of a template is refused by name", function()
    local setup = 'resource.register("tmx", { syntax = "tiled" })'
    local layer = '<layer width="9000" height="9000"><data encoding="csv">1</data></layer>'
    box.write("wide.tmx", "<map>" .. layer .. "</map>")
    refuses_to_load("wide.tmx", "limit of 67108864 tiles", setup)
    box.write("sets.tmx", "<map>" .. numbered('<tileset source="N.tsx"/>', 4097) .. "</map>")
    refuses_to_load("sets.tmx", "limit of 4096", setup)
    box.write("long.tx", '<template><object name="' .. MEGABYTE .. '"/></template>')
    local objects = ('<object template="long.tx"/>'):rep(1e4)
    box.write("crowd.tmx", "<map><objectgroup>" .. objects .. "</objectgroup></map>")
    refuses_to_load("crowd.tmx", EXPANDS, setup)
  end)

  it("a sprite with too many pixels is refused by name", function()
    local header = "\144\0\0\0\224\165\1\0\255\255\255\255\32\0" .. ("\0"):rep(114)
    box.write("wide.ase", header .. "\16\0\0\0\250\241" .. ("\0"):rep(10))
    local setup = 'resource.register("ase", { syntax = "aseprite" })'
    refuses_to_load("wide.ase", "limit of 268435456 pixels", setup)
  end)

  it("runtime tables that are shared 2^60 times are refused by copy", function()
    local output = capped([[
      local value = {}
      for position = 1, 1000 do value[position] = position end
      for _ = 1, 60 do value = { value, value } end
      print(pcall(resource.copy, value))
    ]])
    sandbox.mentions(output, "false", "8388608")
  end)

  it("a sheet with one far-away cell reads", function()
    local cell = '<row r="%d"><c r="%s%d" t="inlineStr"><is><t>%s</t></is></c></row>'
    local rows = cell:format(1, "A", 1, "id") .. cell:format(1048576, "XFD", 1048576, "far")
    box.write("far.xlsx", forge.workbook(rows))
    assert.equal("far\n", capped('print(resource.proxy("far.xlsx").s[1].XFD)'))
  end)

  local BINARY_BOMBS = {
    tables = function()
      local value = {}
      for _ = 1, 60 do
        value = { value, value }
      end
      return value
    end,
    blobs = function(resource)
      return copies(copies(copies(resource.blob("a"), 300), 300), 300)
    end,
    references = function(resource)
      return copies(copies(resource.ref("a.json:" .. ("x"):rep(2 ^ 16)), 300), 300)
    end,
    keys = function()
      local value = {}
      for position = 1, 3000 do
        value[position] = { [MEGABYTE] = 1, [-position] = 1 }
      end
      return value
    end,
  }

  for kind, make in pairs(BINARY_BOMBS) do
    it("shared " .. kind .. " in a binary file are refused by whatever copies them", function()
      box.write("bomb.res", make(box.resource))
      local output = capped([[
        local bomb = resource.load "bomb.res"
        for _, copy in ipairs({ resource.copy, resource.plain, resource.encode }) do
          print(pcall(copy, bomb))
        end
        resource.unload(bomb)
        resource.register("res", { load = function(tree) return tree end })
        print(pcall(resource.load, bomb))
      ]])
      assert.equal(4, select(2, output:gsub("false[^\n]*bomb.res[^\n]*" .. EXPANDS, "")), output)
    end)
  end

  it("text that there is no memory for is an error", function()
    box.write("long.res", copies(copies(("x"):rep(2 ^ 14), 128), 128))
    local code = 'print(pcall(resource.encode, resource.proxy "long.res", "json"))'
    sandbox.mentions(child.run(box, "ulimit -v 150000;", code), "not enough memory for the text")
  end)

  it("a long string or blob that is held many times is encoded quickly", function()
    local output = capped([[
      local text, list = ("x"):rep(2 ^ 22), {}
      local blob = resource.blob(text)
      for position = 1, 2e5, 2 do
        list[position], list[position + 1] = text, blob
      end
      print(#resource.encode(list) < 3 * #text)
    ]])
    assert.equal("true\n", output)
  end)

  it("references that lead through each other 2^60 times are refused, and end a request", function()
    local targets = doubling("", ', "rN": { "$ref": ":tN" }')
    local routes = doubling("", ', "tN": { "$ref": ":tM.rM" }')
    box.write("maze.json", '{ "t0": { "r0": { "$ref": ":t0" }' .. targets .. " }" .. routes .. " }")
    local output = capped([[
      resource.request("maze.json"):wait()
      print(pcall(resource.load, "maze.json:t60"))
    ]])
    sandbox.mentions(output, "maze.json:t60", "a chain beyond the limit")
  end)

  it("a chain of files whose loaders each read the next is refused by name", function()
    for link = 1, 100 do
      box.write(link .. ".link", ('[{ "$ref": "%d.link" }]'):format(link + 1))
    end
    local output = capped([[
      local function load(tree) return { tree[1][1] } end
      resource.register("link", { syntax = "json", load = load })
      print(pcall(resource.load, "1.link"))
    ]])
    sandbox.mentions(output, "65.link: loaders nest deeper than the limit of 64")
  end)

  it("a path of 100,000 keys is only missing", function()
    box.write("far.json", '{ "far": { "$ref": ":' .. ("x."):rep(1e5) .. 'x" } }')
    sandbox.mentions(
      capped('print(pcall(resource.copy, resource.proxy("far.json").far))'),
      "no key"
    )
  end)
end)
