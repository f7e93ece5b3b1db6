-- Another process copies over a mapped file in the very middle of reads.

local child = require "child"
local sandbox = require "sandbox"

local RUNS = 3 * (tonumber(os.getenv("RESOURCE_SEEDS")) or 1)

-- Starts the overwrite, and calls `read` until that is over. `read` returns whether all was old.
local READER = [[
  resource.mount(%q)
  local data = resource.load(%q)
  local function read() %s end
  os.execute("(sleep 0.0%d; cp %s; touch done) &")
  repeat
    local is_last = io.open("done")
    local is_read, result = pcall(read)
    assert(result == true or not is_read and result:find("overwritten or truncated"), result)
  until is_last
  print("survived")
]]

local READS = {
  ["lazy reads"] = [[
    local id = math.random(4000)
    return data.rows[id].text == ("a"):rep(500) .. id
  ]],
  ["copies"] = [[
    for id, row in ipairs(resource.copy(data.rows)) do
      if row.text ~= ("a"):rep(500) .. id then return false end
    end
    return true
  ]],
  ["a blob's strings"] = [[
    local first = math.random(#data.bytes)
    return not (data.bytes:string(first, first + 9) .. data.bytes:string()):find("b", 1, true)
  ]],
  ["encodings of a blob"] = [[
    return not resource.decode(resource.encode({ data.bytes }))[1]:string():find("b", 1, true)
  ]],
}

describe("an overwrite", function()
  local box

  setup(function()
    box = sandbox.new()
    for _, letter in ipairs({ "a", "b" }) do
      local rows, bytes = {}, letter:rep(2 ^ 21)
      for id = 1, 4000 do
        rows[id] = { text = letter:rep(500) .. id }
      end
      box.write(letter .. "/big.res", { rows = rows, bytes = box.resource.blob(bytes) })
      box.resource.pack(box.path(letter), box.path(letter .. ".zip"))
      box.write(letter .. ".bin", bytes)
    end
  end)

  teardown(function()
    box.close()
  end)

  for kind, case in pairs({
    ["binary file"] = { mount = ".", name = "live.res", source = "/big.res" },
    ["zip"] = { mount = "live.zip", name = "big.res", source = ".zip" },
    ["raw file"] = { mount = ".", name = "live.bin", source = ".bin" },
  }) do
    local live = case.mount == "." and case.name or case.mount
    for reads, code in pairs(READS) do
      if kind ~= "raw file" or reads:find("blob") then
        it(("of a %s during %s gives old values or errors"):format(kind, reads), function()
          local setup = ("rm -f done %s; cp -p a%s %s;"):format(live, case.source, live)
          local overwrite = ("b%s %s"):format(case.source, live)
          for run = 1, RUNS do
            local reader = READER:format(case.mount, case.name, code, run % 3, overwrite)
            assert.equal("survived\n", child.run(box, setup, reader))
          end
        end)
      end
    end
  end
end)
