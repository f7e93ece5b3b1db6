-- The README's examples and the example programs, each run as a user would run it.

local sandbox = require "sandbox"

local LUA = os.getenv "RESOURCE_LUA"

describe("the examples", function()
  local box

  before_each(function()
    box = sandbox.new()
    sandbox.shell("cp -R examples " .. box.folder)
  end)

  after_each(function()
    box.close()
  end)

  local function run(arguments)
    local output, status = sandbox.shell(("cd %s && %s %s"):format(box.folder, LUA, arguments))
    assert.equal(0, status, output)
    return output
  end

  local function check_page(page)
    local blocks, expected = {}, {}
    for block in sandbox.read_file(page):gmatch("```lua\n(.-)```") do
      blocks[#blocks + 1] = block
      for line in block:gmatch("%-%-> ([^\n]*)") do
        expected[#expected + 1] = line .. "\n"
      end
    end
    assert.is_true(#expected > 0)
    box.write("page.lua", table.concat(blocks))
    assert.equal(table.concat(expected), (run("page.lua"):gsub("\t", " ")))
  end

  for _, page in ipairs({ "README.md", "docs/patch.md", "docs/prefabs.md" }) do
    it("in " .. page .. " print what their comments say, one after another", function()
      check_page(page)
    end)
  end

  it("give a tour of lazy reads, a patch, a placeholder, an eviction and a reload", function()
    for _ = 1, 2 do
      sandbox.mentions(
        run "examples/demo.lua",
        "in memory:     items.lua\n",
        "boss: 500 hp, grunt: 30 hp",
        "drawing with: checker\ndrawing with: 64x64 moss green",
        "unload orc.texture",
        "the grunt follows: 45 hp"
      )
    end
  end)

  it("read a user's own file", function()
    box.write("my.json", '{ "rows": [{ "hp": 3 }] }')
    sandbox.mentions(run "examples/demo.lua my.json", "cjson.decode", "own.res:rows.1 [hp] = 3")
  end)

  it("walk a world that is larger than its budget", function()
    local output = run "examples/world.lua"
    local loads, evictions = output:match("(%d+) +(%d+) +%d+ kB\nat most")
    assert.is_true(tonumber(loads) >= 24 * 24 and tonumber(evictions) > 400)
    assert.is_true(tonumber(output:match("at most (%d+) kB")) <= 1024)
  end)
end)
