-- What Windows and macOS would do otherwise, were it left to them.

local command = require "command"
local sandbox = require "sandbox"

local mentions = sandbox.mentions

describe("on every system", function()
  local box, resource

  before_each(function()
    box = command.sandbox()
    resource = box.resource
  end)

  after_each(function()
    box.close()
  end)

  local function large(letter)
    return { letter = letter, bytes = resource.blob(letter:rep(3e6)) }
  end

  --- Holds the file as an engine does that has taken a blob's pointer.
  local function in_use(name)
    local bytes = resource.proxy(name).bytes
    assert.equal("userdata", type(bytes:pointer()))
    return bytes
  end

  it("a large file that is in use is saved over and reloaded, time after time", function()
    local file, held = box.write("big.res", large "a"), {}
    for _, letter in ipairs({ "b", "c", "d" }) do
      held[file.letter] = in_use "big.res"
      resource.save(box.path "big.res", large(letter))
      assert(resource.reload(file))
      assert.equal(letter, file.letter)
    end
    for letter, bytes in pairs(held) do
      assert.equal(letter:rep(3), bytes:string(2e6, 2e6 + 2))
    end
    assert.same({ "big.res" }, resource.list())
  end)

  it("another program can write over a large file that is being read", function()
    local file = box.write("big.res", large "a")
    assert.equal("a", file.letter)
    sandbox.write_file(box.path "big.res", resource.encode(large "b"))
    assert(resource.reload(file))
    assert.equal("b", file.bytes:string(-1))
  end)

  for _, target in ipairs({ "out", "out.zip" }) do
    it("pack replaces and removes large files of " .. target .. " that are in use", function()
      box.write("in/big.res", large "a")
      box.write("in/old/gone.res", large "g")
      box.write("in/z.json", { 1 })
      box.run("pack in " .. target)
      resource.mount(box.path(target))
      local old, gone = in_use "big.res", in_use "old/gone.res"
      box.write("in/big.res", large "b")
      box.write("in/z.json", { 2 })
      box.remove "in/old/gone.res"
      box.run("pack in " .. target)
      assert(resource.reload "big.res")
      assert.same({ "b", 2 }, { resource.proxy("big.res").letter, resource.proxy("z.json")[1] })
      assert.same({}, resource.list "old")
      assert.equal("ag", old:string(2e6, 2e6) .. gone:string(2e6, 2e6))
    end)
  end

  it("pack changes all files or none while another program holds one", function()
    box.write_all({ ["in/a.json"] = "[1]", ["in/b.json"] = "[1]" })
    box.run "pack in out"
    box.write_all({ ["in/a.json"] = "[2]", ["in/b.json"] = "[2]" })
    local held = assert(io.open(box.path "out/b.json", "rb"))
    local report, message = resource.pack(box.path "in", box.path "out")
    held:close()
    local expected = report and 2 or 1
    assert.same({ expected }, resource.get "out/a.json")
    assert.same({ expected }, resource.get "out/b.json")
    assert(report or message:find "b%.json: cannot be written", message)
  end)

  it("a second pack to one folder is refused", function()
    box.write_all({ ["in/a.json"] = "[1]" })
    local second
    assert(resource.pack(box.path "in", box.path "out", {
      progress = function()
        second = box.run("pack in out", 1)
      end,
    }))
    mentions(second, "another pack is writing to it")
  end)

  it("a name in another letter case is no such file", function()
    box.write("maps/x.json", { 1 })
    for _, name in ipairs({ "maps/X.JSON", "Maps/x.json" }) do
      mentions(sandbox.error_of(resource.get, name), "no such file", "did you mean 'maps/x.json'")
    end
    assert.same({}, resource.list "Maps")
  end)

  for _, folder in ipairs({ "données", "データ" }) do
    it("the library and the command take a name such as " .. folder, function()
      local function named(text)
        return (text:gsub("@", folder))
      end
      resource.save(box.path(named "@/in/@.prefab"), { [folder] = 1 })
      assert.same({ named "@/in/@.prefab" }, resource.list())
      box.expect(0, named [[echo 'require "beside"' > @/types.lua; : > @/in/new.prefab]])
      box.expect(0, named [[echo 'print "set up"' > @/beside.lua]])
      assert.equal(named '{\n  "@": 1\n}\n', box.run(named "dump @/in/@.prefab --as json"))
      box.run(named "prefab @/in/@.prefab @/in/new.prefab")
      mentions(box.run(named "pack @/in @/@.zip --require @/types.lua"), "set up")
      resource.mount(box.path(named "@/@.zip"))
      assert.equal(1, resource.instantiate("new.prefab")[folder])
    end)
  end
end)
