local command = require "command"
local sandbox = require "sandbox"

local error_of, mentions = sandbox.error_of, sandbox.mentions

local ITEMS = "id,name,code\n7,axe,10\n9,bow,20\n"
local BY_ID = 'project = 1\n[files."items.csv"]\nkey = "id"\n'
local BY_NAME = 'project = 1\n[files."items.csv"]\nkey = "name"\n# edited\n'

describe("a project file", function()
  local box, resource

  local function mount(contents, options)
    for name, content in pairs(contents) do
      box.write_all({ ["game/" .. name] = content })
    end
    resource.mount(box.path "game", options)
  end

  before_each(function()
    box = command.sandbox()
    resource = box.resource
    resource.unmount(box.folder)
    box.write_all({ ["game/items.csv"] = ITEMS })
  end)

  after_each(function()
    box.close()
  end)

  it("gives files their options, in the game and in the command", function()
    mount({
      ["resource.toml"] = BY_ID .. '[files."*.rul"]\nsyntax = "yaml"\nnull = "drop"',
      ["deep/a.rul"] = "hp: 3\nmp: null",
    })
    assert.equal("bow", resource.get("items.csv")[9].name)
    assert.same({ hp = 3 }, resource.get "deep/a.rul")
    assert.equal('return "bow"\n', box.run "dump game/items.csv:9.name")
    assert.equal("return 3\n", box.expect(0, "cd game/deep && resource dump a.rul:hp"))
  end)

  it("applies in the current folder while nothing is mounted", function()
    local script = [[cd game && lua -e 'print(require("resource").get("items.csv")[9].name)']]
    box.write_all({ ["game/resource.toml"] = BY_ID })
    assert.equal("bow\n", box.expect(0, script))
    box.write_all({ ["game/resource.toml"] = BY_ID .. "kye = 1" })
    mentions(box.expect(1, script), "resource.toml: line 4")
  end)

  it("is loaded only where there is one", function()
    local script = [[lua -e 'local r = require "resource" r.mount "game" r.get "items.csv"
      r.reload "items.csv" print(package.loaded["resource.project"] ~= nil)']]
    assert.equal("false\n", box.expect(0, script))
    box.write_all({ ["game/resource.toml"] = BY_ID })
    assert.equal("true\n", box.expect(0, script))
  end)

  it("is plain data without project = 1", function()
    for _, text in ipairs({ 'project = "mine"\nfiles = 3', "not toml [", "" }) do
      mount({ ["resource.toml"] = text })
      assert.equal("axe", resource.get("items.csv")[1].name)
    end
  end)

  it("lets the narrower glob win, whatever their order", function()
    mount({
      ["resource.toml"] = BY_NAME
        .. '[files."sheets/*.csv"]\nkey = "code"\n'
        .. '[files."*.csv"]\nkey = "id"\ntypes = { code = "string" }',
      ["sheets/items.csv"] = ITEMS,
      ["sheets/b.csv"] = ITEMS,
      ["c.csv"] = ITEMS,
    })
    assert.equal("20", resource.get("sheets/items.csv").bow.code)
    assert.equal("bow", resource.get("sheets/b.csv")["20"].name)
    assert.equal("bow", resource.get("c.csv")[9].name)
  end)

  it("applies to a mod's files, under the mod's own entries", function()
    mount({ ["resource.toml"] = BY_ID .. 'types = { code = "string", id = "string" }' })
    local items = resource.get "items.csv"
    box.write_all({
      ["mod/items.csv"] = (ITEMS:gsub("bow", "yew")),
      ["rules/resource.toml"] = 'project = 1\n[files."*.csv"]\ntypes = { id = "integer" }',
    })
    resource.mount(box.path "mod")
    assert.equal("yew", items["9"].name)
    resource.mount(box.path "rules")
    assert.same({ id = 9, name = "yew", code = "20" }, items[9])
    resource.unmount(box.path "rules")
    assert.same({ false, "yew" }, { items[9] ~= nil, items["9"].name })
  end)

  it("covers only the names of a mount with at, and may be in a table mount", function()
    mount({})
    local contents = { ["in/resource.toml"] = BY_ID, ["in/items.csv"] = ITEMS }
    local function read(name)
      return contents[name]
    end
    resource.mount({ read = read }, { root = "in", at = "dlc" })
    assert.equal("bow", resource.get("dlc/items.csv")[9].name)
    assert.equal("bow", resource.get("items.csv")[2].name)
  end)

  it("is outranked by register, option by option", function()
    mount({ ["resource.toml"] = BY_ID .. 'types = { code = "string" }' })
    resource.register("csv", {
      key = "name",
      load = function(tree)
        return { bow = tree.bow }
      end,
    })
    assert.same({ bow = { id = 9, name = "bow", code = "20" } }, resource.get "items.csv")
  end)

  it("has each mistake named with its line and the near match, and mounts nothing", function()
    local message = error_of(mount, {
      ["resource.toml"] = table.concat({
        "\239\187\191project = 1",
        'key = "id"',
        '[files."a.csv"]',
        'kye = "id"',
        'syntax = "yml"',
        'types = { a = "integr" }',
        "[files.b.csv]",
        'key = "id"',
        '[files."*.lua"]',
        'syntax = "script"',
        'mode = "async"',
        "[pack]",
        'exlude = ["x"]',
      }, "\r\n"),
    })
    mentions(
      message,
      'game/resource.toml: line 2: unknown key "key"; it belongs below',
      'line 4: unknown key "kye"; did you mean "key"?',
      "line 5: syntax must be",
      'did you mean "yaml"?',
      'line 6: the type of column "a"',
      'line 7: unknown key "csv"; a name with a dot needs quotes, as in [files."b.csv"]',
      "line 10: a project file runs no code",
      "line 11: only register can give mode",
      'line 13: unknown key "exlude"; did you mean "exclude"?'
    )
    mentions(error_of(resource.unmount, box.path "game"), "not mounted")
    mentions(error_of(mount, { ["resource.toml"] = "project = 1\n[files" }), "line 2")
    mentions(error_of(mount, { ["resource.toml"] = "project = 2" }), "line 1", "reads 1")
    mentions(box.run("dump game/items.csv", 1), "game/resource.toml: line 1")
    mentions(box.run("pack game out", 1), "game/resource.toml: line 1")
    mentions(box.run("check game", 1), "game/resource.toml: line 1")
  end)

  describe("that is edited", function()
    local items

    local function edit(text)
      box.write_all({ ["game/resource.toml"] = text })
    end

    local function start(options)
      mount({ ["resource.toml"] = BY_ID, ["other.json"] = "[1]" }, options)
      items = resource.get "items.csv"
      resource.load "other.json"
      return box.record_events()
    end

    it("reloads what it affects under watch, and keeps the last good rules", function()
      local log = start()
      resource.watch()
      edit(BY_NAME)
      box.pass(2)
      assert.same({ "reload items.csv" }, log)
      assert.equal(9, items.bow.id)
      for _, text in ipairs({ "", BY_ID .. "kye = 1" }) do
        edit(text)
        box.pass(3)
      end
      assert.same({ "reload items.csv", "error resource.toml" }, log)
      edit(BY_ID:gsub('"id"', '"nothing"'))
      box.pass(3)
      assert.same({ 9, "error items.csv", 3 }, { items.bow.id, log[3], #log })
      box.remove "game/resource.toml"
      box.pass(2)
      assert.equal("bow", items[2].name)
      edit(BY_ID)
      box.pass(2)
      assert.equal("bow", items[9].name)
    end)

    it("is taken up by reload, wholly or not at all", function()
      local log = start()
      edit(BY_ID:gsub('"id"', '"nothing"'))
      mentions(select(2, resource.reload "resource.toml"), "items.csv", "nothing")
      edit(BY_ID .. "kye = 1")
      mentions(select(2, resource.reload "items.csv"), "line 4")
      resource.unload "items.csv"
      items = resource.get "items.csv"
      assert.equal("bow", items[9].name)
      edit(BY_NAME)
      assert.is_true(resource.reload "resource.toml")
      assert.same({ 9, "reload items.csv" }, { items.bow.id, log[#log] })
    end)

    it("is taken up by refresh, unless it breaks a file, loaded or not", function()
      start({ snapshot = true })
      local function deploy(text)
        box.write_all({ new = text })
        sandbox.rename(box.path "new", box.path "game/resource.toml")
      end
      deploy(BY_NAME)
      assert.is_true(resource.reload "items.csv")
      assert.is_nil(items.bow)
      assert.same({ "resource.toml" }, resource.refresh())
      assert.equal(9, items.bow.id)
      resource.unload "items.csv"
      deploy(BY_ID:gsub('"id"', '"nothing"'))
      mentions(select(2, resource.refresh()), "items.csv", "nothing")
      deploy(BY_ID .. "kye = 1")
      mentions(select(2, resource.refresh()), "line 4")
      assert.equal(9, resource.get("items.csv").bow.id)
    end)
  end)

  describe("in pack", function()
    it("is stored in the binary format, and rules a mod of the packed game", function()
      box.write_all({
        ["game/resource.toml"] = BY_ID .. '[files."*.toml"]\nsyntax = "raw"',
        ["mod/items.csv"] = (ITEMS:gsub("bow", "yew")),
      })
      box.run "pack game out --exclude '*.toml'"
      assert.equal(1, resource.decode(box.read "out/resource.toml").project)
      resource.mount(box.path "out")
      assert.equal("bow", resource.get("items.csv")[9].name)
      resource.mount(box.path "mod")
      assert.equal("yew", resource.get("items.csv")[9].name)
      box.run "pack mod mod.zip --mount out"
      assert.equal('return "yew"\n', box.run "dump mod.zip/items.csv:9.name")
    end)

    it("has only what a changed rule affects made again", function()
      box.write_all({ ["game/resource.toml"] = BY_ID, ["game/b.csv"] = ITEMS })
      box.run "pack game out"
      box.write_all({ ["game/resource.toml"] = BY_NAME })
      mentions(box.run "pack game out", "2 packed, 1 unchanged")
      assert.equal("return 9\n", box.run "dump out/items.csv:bow.id")
    end)

    it("rules a folder or a file inside it", function()
      box.write_all({
        ["game/resource.toml"] = 'project = 1\n[files."data/*.csv"]\nkey = "id"',
        ["game/data/a.csv"] = ITEMS,
      })
      box.expect(0, "resource pack game/data out && resource pack game/data/a.csv a.res")
      assert.equal("bow", resource.decode(box.read "out/a.csv")[9].name)
      assert.equal("bow", resource.decode(box.read "a.res")[9].name)
    end)

    it("says what to convert and what to leave out, and --only outranks it", function()
      box.write_all({
        ["game/resource.toml"] = BY_ID .. '[pack]\nonly = ["data/**"]\nexclude = ["drafts"]',
        ["game/main.lua"] = "print(1)",
        ["game/data/a.json"] = "[1]",
        ["game/drafts/b.json"] = "[",
      })
      assert.equal("out: 4 packed, 0 unchanged, 0 removed\n", box.run "pack game out")
      assert.same({ "print(1)", ITEMS }, { box.read "out/main.lua", box.read "out/items.csv" })
      assert.same({ 1 }, resource.decode(box.read "out/data/a.json"))
      box.run "pack game out --only '*.csv'"
      assert.equal("[1]", box.read "out/data/a.json")
      assert.equal("bow", resource.decode(box.read "out/items.csv")[9].name)
    end)
  end)
end)

describe("register", function()
  it("takes a path, then a whole name, then the latest glob, then a suffix", function()
    local box = sandbox.new()
    finally(box.close)
    local patterns = { "data/a.json", "a.json", "*.json", "data/**", ".b.json", "json", "txt" }
    for _, pattern in ipairs(patterns) do
      box.resource.register(pattern, {
        build = function()
          return { pattern }
        end,
      })
    end
    for name, pattern in pairs({
      ["data/a.json"] = "data/a.json",
      ["data/x/A.json"] = "a.json",
      ["data/c.json"] = "data/**",
      ["b.json"] = "*.json",
      ["c.txt"] = "txt",
    }) do
      assert.equal(pattern, box.write(name, "[]")[1], name)
    end
  end)

  it("applies a name with a dot to that file and, as a suffix, to others", function()
    local box = sandbox.new()
    finally(box.close)
    box.resource.register("items.csv", { key = "id" })
    box.resource.register(".shop.csv", { key = "id" })
    assert.equal("bow", box.write("items.csv", ITEMS)[9].name)
    assert.equal("bow", box.write("x.items.csv", ITEMS)[9].name)
    assert.is_nil(box.write("myitems.csv", ITEMS)[9])
    assert.is_nil(box.write("shop.csv", ITEMS)[9])
  end)
end)
