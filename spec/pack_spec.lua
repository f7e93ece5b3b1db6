local command = require "command"
local sandbox = require "sandbox"

local mentions = sandbox.mentions

local TYPES = [[
  local resource = require "resource"
  resource.register("index", {
    build = function(tree)
      io.stderr:write("built\n")
      return { price = resource.proxy(tree.of)[1].price, items = resource.proxy(tree.of) }
    end,
  })
]]

describe("pack", function()
  local box

  local function mounted(name)
    local manager = require("resource").new()
    manager.mount(box.path(name))
    return manager
  end

  before_each(function()
    box = command.sandbox()
    box.write_all({
      ["in/items.csv"] = "name,price\naxe,40\n",
      ["in/mesh.json"] = '{"data": {"$blob": "./raw/mesh.bin"}}',
      ["in/raw/mesh.bin"] = "\0\1\2",
      ["in/orc.prefab"] = '{"stats": {"hp": 1}, "weapon": {"$ref": "items.csv:1"}}',
      ["in/shop.index.json"] = '{"of": "items.csv"}',
      ["in/.git/config"] = "",
      ["in/raw/~$open.xlsx"] = "Excel has it open",
      ["types.lua"] = TYPES,
    })
  end)

  after_each(function()
    box.close()
  end)

  describe("of a LÖVE game", function()
    local GAME = {
      ["main.lua"] = "function love.draw() end",
      ["levels.lua"] = "return { 1, 2 }",
      ["broken.json"] = "{",
      ["data/items.json"] = '{"axe": 40}',
    }

    ---A binary file is read as data even so.
    local function read_raw(name)
      local manager = mounted "game.love"
      manager.register(name, { syntax = "raw" })
      return manager.get(name)
    end

    before_each(function()
      for name, content in pairs(GAME) do
        box.write_all({ ["game/" .. name] = content })
      end
    end)

    it("stores every file as it is, but for the library", function()
      box.write_all({ ["game/resource.so"] = "", ["game/.git/config"] = "" })
      mentions(box.run "pack game game.love", "resource.so: is left out")
      assert.is_nil(table.concat(mounted("game.love").list(), " "):find("resource.so", 1, true))
      for name, content in pairs(GAME) do
        assert.equal(content, read_raw(name).bytes:string())
      end
    end)

    for _, options in ipairs({ "--only data", "--copy '*.lua' --exclude broken.json" }) do
      it("converts data with " .. options, function()
        box.run("pack game game.love " .. options)
        assert.equal(GAME["main.lua"], read_raw("main.lua").bytes:string())
        assert.same({ axe = 40 }, read_raw "data/items.json")
      end)
    end
  end)

  for _, target in ipairs({ "out", "out.zip" }) do
    describe("to " .. target, function()
      local function pack(status)
        return box.run("pack --require types.lua in " .. target, status)
      end

      it("warns of a glob that matches no file", function()
        box.write_all({ ["few/maps/a.json"] = "[1]" })
        mentions(
          box.run "pack few few.zip --copy '!maps/**' --exclude 'Maps' --only maps",
          'warning: copy "!maps/**" matches no file; a glob cannot be negated',
          'warning: exclude "Maps" matches no file; '
            .. "it would match maps/a.json in another letter case"
        )
        assert.is_nil(box.run("pack few few.zip --only maps"):find "warning")
      end)

      it("gives the game what the source gives, under the same names", function()
        box.run("pack in " .. target)
        local game = mounted(target)
        local names = { "items.csv", "mesh.json", "orc.prefab", "raw/mesh.bin", "shop.index.json" }
        assert.same(names, game.list())
        assert.equal(40, game.instantiate("orc.prefab").weapon.price)
        assert.equal("\0\1\2", game.proxy("mesh.json").data:string())
        assert.equal("\0\1\2", game.proxy("raw/mesh.bin").bytes:string())
        assert.equal("", box.run("diff in " .. target))
      end)

      it("makes again only what has changed in content", function()
        mentions(pack(), "5 packed, 0 unchanged")
        box.expect(0, "touch -t 200101010000 in/* types.lua")
        assert.equal(target .. ": 0 packed, 5 unchanged, 0 removed\n", pack())
        box.expect(0, "printf abc > new; touch -r in/raw/mesh.bin new; cp -p new in/raw/mesh.bin")
        mentions(pack(), "2 packed, 3 unchanged")
        assert.equal("abc", mounted(target).proxy("mesh.json").data:string())
        box.write("in/items.csv", "name,price\naxe,41\n")
        mentions(pack(), "built", "2 packed, 3 unchanged")
        assert.equal(41, mounted(target).proxy("shop.index.json").price)
        box.write("types.lua", TYPES .. "-- changed")
        mentions(pack(), "5 packed, 0 unchanged")
      end)

      it("gives the same bytes anywhere, at any time, and step by step", function()
        box.expect(0, "mkdir other; cp -R in types.lua other; echo [] > in/gone.json")
        pack()
        box.remove "in/gone.json"
        mentions(pack(), "1 removed")
        box.expect(0, "cd other; TZ=Asia/Tokyo resource pack --require types.lua in " .. target)
        box.expect(0, ("diff -r %s other/%s"):format(target, target))
      end)

      it("runs build once, and keeps its references", function()
        assert.equal(1, select(2, pack():gsub("built", "")))
        local game = mounted(target)
        game.register("index", { build = error })
        assert.equal("items.csv", tostring(game.proxy("shop.index.json").items))
        assert.is_nil(box.run("pack --require types.lua " .. target .. " again"):find("built"))
      end)

      it("reports every bad file in one run, and leaves the previous output", function()
        pack()
        local before = box.fingerprint(target)
        box.write_all({
          ["in/a.json"] = "{",
          ["in/good.json"] = "{}",
          ["in/main.lua"] = "print(1)",
          ["in/shop.index.json"] = '{"of": "absent.csv"}',
        })
        box.remove "in/raw/mesh.bin"
        mentions(pack(1), "a.json", "main.lua", "copy", "mesh.json", "absent.csv", "4 problems")
        assert.equal(before, box.fingerprint(target))
      end)

      it("leaves nothing after a first run that failed", function()
        box.write("in/a.json", "{")
        pack(1)
        assert.equal("in\ntypes.lua\n", box.expect(0, "ls -A"))
      end)

      it("does not pack its own output from inside the source", function()
        box.run("pack in in/" .. target)
        mentions(box.run("pack in in/" .. target), "0 packed, 5 unchanged")
      end)
    end)
  end

  it("counts a module that build requires only when it runs", function()
    box.write_all({
      ["types.lua"] = [[require("resource").register("index", {
        build = function() return require "rules" end })]],
      ["rules.lua"] = "return { tax = require('tax') }",
    })
    for tax = 1, 2 do
      box.write("tax.lua", "return " .. tax)
      box.run "pack --require types.lua in out"
      assert.equal(tax, mounted("out").proxy("shop.index.json").tax)
    end
  end)

  it("removes and overwrites only what it made", function()
    box.run "pack in out"
    box.write_all({ ["out/notes.txt"] = "mine", ["out/items.csv"] = "edited" })
    box.expect(0, "rm -r in/items.csv in/raw in/mesh.json")
    mentions(box.run "pack in out", "2 removed")
    assert.equal("items.csv\nnotes.txt\norc.prefab\nshop.index.json\n", box.expect(0, "ls out"))
    box.write("in/notes.txt", "theirs")
    mentions(box.run("pack in out", 1), "notes.txt", "in the way")
    assert.equal("mine", box.read "out/notes.txt")
    box.run "pack in out --force"
    assert.equal("theirs", box.read "out/notes.txt")
  end)

  it("does not overwrite a zip that it did not make", function()
    box.run "pack in backup.zip"
    local foreign = box.read("backup.zip"):gsub("%.resource%-pack", "somebody-elses")
    box.write("backup.zip", foreign)
    mentions(box.run("pack in backup.zip", 1), "backup.zip", "force")
    assert.equal(foreign, box.read "backup.zip")
    box.run "pack in backup.zip --force"
  end)

  local it_with_python = select(2, sandbox.shell "python3 -V") == 0 and it or pending

  it_with_python("keeps what another program has added to its zip, unless forced", function()
    box.run "pack in out.zip"
    box.write("main.lua", "print(1)")
    box.expect(
      0,
      [[python3 -c 'import zipfile
with zipfile.ZipFile("out.zip", "a") as zip: zip.write("main.lua")']]
    )
    box.remove "in/orc.prefab"
    mentions(box.run "pack in out.zip", "1 removed")
    assert.equal("+ main.lua\n", box.run("diff in out.zip", 1))
    box.run "pack in out.zip --force"
    box.run "diff in out.zip"
  end)

  it("repairs a damaged output, and takes the place of an empty folder", function()
    box.run "pack in out"
    local before = box.fingerprint "out"
    box.expect(0, "echo > out/items.csv; rm out/mesh.json; mkdir -p out/mesh.json/empty")
    mentions(box.run "pack in out", "2 packed")
    assert.equal(before, box.fingerprint "out")
  end)

  it("refuses a target that would overwrite its source", function()
    local before = box.fingerprint "in"
    box.expect(0, "ln -s in link")
    for _, words in ipairs({
      "in in",
      "in link/",
      "in .",
      "in in/raw",
      "in/items.csv in/items.csv",
      "in/items.csv in",
      "in/mesh.json in/raw/mesh.bin",
    }) do
      mentions(box.run("pack --force " .. words, 1), "overwrite")
    end
    box.expect(0, "mkdir out; ln -s ../in/raw out/raw")
    mentions(box.run("pack --force in out", 1), "out/raw")
    assert.equal(before, box.fingerprint "in")
  end)

  it("converts one file", function()
    box.run "pack in/items.csv items.res"
    assert.equal(box.resource.encode({ { name = "axe", price = 40 } }), box.read "items.res")
  end)

  it("does not overwrite another source file with one file", function()
    mentions(box.run("pack in/items.csv in/mesh.json", 1), "mesh.json", "force")
    box.run "pack in/items.csv in/mesh.json --force"
    box.run "pack in/orc.prefab in/mesh.json"
  end)

  it("does not overwrite a raw file with one file, except its own copy", function()
    box.write("notes.txt", "mine")
    mentions(box.run("pack in/items.csv notes.txt", 1), "notes.txt", "force")
    mentions(box.run("pack in/raw/mesh.bin notes.txt", 1), "notes.txt", "force")
    assert.equal("mine", box.read "notes.txt")
    box.run "pack in/raw/mesh.bin out/"
    box.write("in/raw/mesh.bin", "newer")
    box.run "pack in/raw/mesh.bin out/"
    assert.equal("newer", box.read "out/mesh.bin")
  end)

  it("leaves out and copies files by glob", function()
    box.write_all({ ["in/code/main.lua"] = "print(1)", ["in/raw/deep/a.psd"] = "" })
    box.run "pack in out --copy 'code/**' --exclude '*.psd'"
    assert.equal("print(1)", box.read "out/code/main.lua")
    assert.equal("mesh.bin\n", box.expect(0, "ls out/raw"))
  end)

  it("stores a large zip entry aligned, so that it is mapped in place", function()
    local bytes = ("0123456789abcdef"):rep(2 ^ 17)
    box.write("in/large.res", { data = box.resource.blob(bytes) })
    box.run "pack in out.zip"
    assert.equal(0, (box.read("out.zip"):find(box.read "in/large.res", 1, true) - 1) % 16)
    local blob = mounted("out.zip").proxy("large.res").data
    assert.equal(bytes, blob:string())
    local maps = io.open("/proc/self/maps")
    if maps then
      local first, last = maps:read("*a"):match("(%x+)%-(%x+)[^\n]*/out%.zip\n")
      maps:close()
      local address = tonumber(tostring(blob:pointer()):match("0x%x+"))
      assert.is_true(tonumber("0x" .. first) <= address and address < tonumber("0x" .. last))
    end
  end)

  it("is a function too, with a report and progress", function()
    local seen = {}
    local report = box.resource.pack(box.path "in", box.path "out", {
      progress = function(done, total)
        seen[done] = total
      end,
    })
    assert.same({ packed = 5, unchanged = 0, removed = 0 }, report)
    assert.same({ 5, 5, 5, 5, 5 }, seen)
    box.write_all({ ["in/a.json"] = "{", ["in/b.json"] = "{" })
    local result, message, problems = box.resource.pack(box.path "in", box.path "out")
    assert.is_nil(result)
    assert.equal(2, #problems)
    mentions(message, "a.json", "b.json")
  end)

  if sandbox.shell("script --version 2>&1"):find("util-linux", 1, true) then
    it("draws a progress bar on a terminal, and only there", function()
      local on_terminal = [[script -qec "'$interpreter' '$program' pack in out" log </dev/null]]
      mentions(box.expect(0, on_terminal), "] 1/5")
      assert.is_nil(box.run("pack in other"):find("/5", 1, true))
    end)
  else
    pending("draws a progress bar on a terminal: needs util-linux's script")
  end

  local corpus = os.getenv "RESOURCE_CORPUS"
  if not corpus then
    pending "keeps every value of the corpus: needs RESOURCE_CORPUS"
    return
  end

  it("keeps every value of the corpus", function()
    local source, excluded, expected = require("resource").new(), {}, {}
    source.mount(corpus)
    for _, name in ipairs(source.list()) do
      local is_read, bytes = pcall(source.encode, source.proxy(name))
      expected[name] = is_read and bytes or nil
      excluded[#excluded + 1] = not is_read and "/" .. name or nil
    end
    assert.is_true(#excluded < #source.list() / 4)
    for _, target in ipairs({ "out", "out.zip" }) do
      assert(source.pack(corpus, box.path(target), { exclude = excluded }))
      local game = mounted(target)
      for name, bytes in pairs(expected) do
        assert.is_true(bytes == game.encode(game.copy(game.proxy(name))), name)
      end
      game.close()
    end
    source.close()
  end)
end)
