-- What a large source takes, and the size at which it is refused.

local child = require "child"
local sandbox = require "sandbox"

local MIB = 2 ^ 20

--- About 6 MiB of `line`, which is formatted with a count and a digit.
local function lines(line)
  local list, size = {}, 0
  while size < 6 * MIB do
    list[#list + 1] = line:format(#list + 1, #list % 7)
    size = size + #list[#list]
  end
  return table.concat(list)
end

local PEAK = [[
  local function status(field)
    local text = assert(io.open("/proc/self/status")):read("*a")
    return 1024 * text:match(field .. ":%%s*(%%d+)")
  end
  local before = status("VmRSS")
  resource.load(%q)
  print(status("VmHWM") - before)
]]

describe("a large source", function()
  local box

  before_each(function()
    box = sandbox.new()
  end)

  after_each(function()
    box.close()
  end)

  for _, case in
    ipairs(io.open("/proc/self/status") and {
      { "tiles.json", "[", "%.0s%d,", "0]" },
      { "records.json", "[", '{"x":%d,"t":%d},', "0]" },
      { "map.json", "{", '"item%d":%d,', '"last":0}' },
      { "tiles.lua", "return {", "%.0s%d,", "}" },
      { "shared.lua", "local s = {} return {", "{id=%d,t=%d,s=s},", "}" },
      { "assigned.lua", "local t = {}", " t[%d]={hp=%d}", " return t" },
      { "digits.csv", "id,a,b,c,d,e\n", "%d,%d,1,2,3,4\n", "" },
      { "names.csv", "name,a,kind\n", "item %d,%d,sword\n", "" },
    } or {})
  do
    it("such as " .. case[1] .. " peaks at no more than 6 times its size", function()
      local source = case[2] .. lines(case[3]) .. case[4]
      box.write(case[1], source)
      local times = tonumber(child.run(box, child.CAPPED, PEAK:format(case[1]))) / #source
      assert(times <= 6, ("it took %.1f times"):format(times))
    end)
  end

  for syntax, limit in pairs({
    json = 1024 * MIB,
    lua = 1024 * MIB,
    toml = 16 * MIB,
    yaml = 128 * MIB,
    csv = 1024 * MIB,
    tsv = 1024 * MIB,
    xlsx = 256 * MIB,
    image = 1024 * MIB,
    tiled = 128 * MIB,
    ldtk = 1024 * MIB,
    aseprite = 1024 * MIB,
  }) do
    it("is refused by the name of the limit for " .. syntax .. ", without being read", function()
      local file = assert(io.open(box.path("huge.data"), "wb"))
      assert(file:seek("set", limit) and file:write(" ") and file:close())
      local output = child.run(
        box,
        "ulimit -v 200000; ulimit -t 20; export MALLOC_ARENA_MAX=1;",
        ([[
          resource.register("data", { syntax = %q })
          resource.request("huge.data"):wait()
          print(resource.status("huge.data"))
        ]]):format(syntax)
      )
      local remedy = ("max_source_size = { %s = %d }"):format(syntax, limit + 1)
      sandbox.mentions(output, "huge.data", ("the limit of %d"):format(limit), remedy)
    end)
  end

  it("is read, checked and packed by the limit that configure sets for its syntax", function()
    local resource = box.resource
    box.write("data/a.json", "[1, 2, 3]")
    box.write("data/b.lua", "{1, 2, 3}")
    resource.configure({ max_source_size = { json = 8 } })
    resource.configure({ max_source_size = { lua = 9 } })
    sandbox.mentions(sandbox.error_of(resource.load, "data/a.json"), "the limit of 8")
    assert.equal(3, resource.load("data/b.lua")[3])
    sandbox.mentions(select(2, resource.pack(box.path("data"), box.path("out"))), "the limit of 8")
    sandbox.mentions(select(2, resource.check()) or "no finding", "the limit of 8")

    resource.configure({ max_source_size = { json = math.huge } })
    assert(resource.reload("data/a.json"))
    assert.equal(3, resource.load("data/a.json")[3])
  end)

  it("has the same limit in a snapshot, and in a refresh while it is not loaded", function()
    local resource = box.resource
    box.write("data/a.json", "[1, 2, 3]")
    box.write("data/b.json", "[1]")
    resource.configure({ max_source_size = { json = 8 } })
    resource.mount(box.path("data"), { snapshot = true, at = "pinned" })
    sandbox.mentions(sandbox.error_of(resource.load, "pinned/a.json"), "the limit of 8")
    box.write("data/b.json", "[1, 2, 3]")
    sandbox.mentions(select(2, resource.refresh()) or "no fault", "b.json", "the limit of 8")
  end)

  it("has a limit only by a syntax that is parsed, and in bytes", function()
    local function refusal(sizes)
      return sandbox.error_of(box.resource.configure, { max_source_size = sizes })
    end
    sandbox.mentions(refusal({ jsno = 1 }), "max_source_size", "jsno", "json")
    sandbox.mentions(refusal({ raw = 1 }), "max_source_size", "raw")
    sandbox.mentions(refusal({ json = "1 GB" }), "max_source_size", "json", "a number")
  end)
end)
