-- Files that are damaged before they are opened, or changed while they are open.

local exact = require "exact"
local forge = require "forge"
local sandbox = require "sandbox"

local error_of, mentions, quote = sandbox.error_of, sandbox.mentions, sandbox.quote

local function flipped(bytes, bit)
  local position, weight = math.floor(bit / 8) + 1, 2 ^ (bit % 8)
  local byte = bytes:byte(position)
  byte = byte % (2 * weight) >= weight and byte - weight or byte + weight
  return forge.splice(bytes, position, string.char(byte))
end

describe("damage", function()
  local box, resource

  before_each(function()
    box = sandbox.new()
    resource = box.resource
  end)

  after_each(function()
    box.close()
  end)

  it("to any bit, or a cut at any byte, leaves each key its right value or an error", function()
    local value = {
      { id = 1, tags = { "a", "a", 0.5 } },
      ("text "):rep(190),
      resource.blob(("bytes "):rep(20)),
      { 10, 200, 3000, 40000, [true] = resource.null },
    }
    local original, bytes = resource.encode(value), nil
    resource.mount({
      read = function()
        return bytes
      end,
    })
    -- A packed file keeps its source's name, so damage to the magic must not make it raw bytes.
    local proxy = resource.proxy "sample.bin"
    local function difference(key)
      return exact.difference(value[key], resource.copy(proxy[key]))
    end
    local function check(damaged)
      bytes = damaged
      resource.unload(proxy)
      local errors = 0
      for key = 1, #value do
        local is_read, result = pcall(difference, key)
        local is_refused = not is_read and (result:find("damaged") or result:find("newer"))
        assert(is_refused or not result, result)
        errors = errors + (is_read and 0 or 1)
      end
      return errors
    end
    assert.equal(0, check(original))
    for bit = 0, #original * 8 - 1 do
      assert(check(flipped(original, bit)) > 0, "the damage went unnoticed")
    end
    for size = 2, #original - 1 do
      assert(check(original:sub(1, size)) == #value, "a cut file was read")
    end
  end)

  it("within a blob is found before its pointer or bytes are handed out", function()
    local bytes = resource.encode({ name = "mesh", data = resource.blob(("v"):rep(9000)) })
    local mesh = box.write("mesh.res", flipped(bytes, 5000 * 8))
    assert.equal("mesh", mesh.name)
    mentions(error_of(mesh.data.pointer, mesh.data), "damaged", "checksum")
    mentions(error_of(mesh.data.string, mesh.data, 1, 1), "damaged", "checksum")
    mentions(error_of(resource.encode, mesh), "damaged", "checksum")
  end)

  --- Large enough to be mapped.
  local function large(letter)
    local rows = {}
    for id = 1, 600 do
      rows[id] = { text = letter:rep(2000) .. id }
    end
    return { rows = rows, data = resource.blob(letter:rep(5000)) }
  end

  local MOUNTS = {
    file = function()
      box.write("old/big.res", large("a"))
      box.write("new/big.res", large("b"))
      resource.mount(box.path("old"))
      return "old/big.res", "new/big.res"
    end,
    zip = function()
      for name, letter in pairs({ old = "a", new = "b" }) do
        box.write(name .. "/big.res", large(letter))
        resource.pack(box.path(name), box.path(name .. ".zip"))
      end
      resource.mount(box.path("old.zip"))
      return "old.zip", "new.zip"
    end,
  }

  for kind, mount in pairs(MOUNTS) do
    for _, case in ipairs({
      { "truncated", ": > OLD" },
      { "cut short", "dd if=/dev/null of=OLD bs=1 seek=100000" },
      { "copied over", "cp NEW OLD" },
      { "renamed, then truncated", "mv OLD moved; : > moved" },
      { "renamed over", "cp NEW next; mv next OLD", is_safe = true },
      { "deleted", "rm OLD", is_safe = true },
    }) do
      local outcome = case.is_safe and "keeps its old values" or "gives errors"
      it(("to a mapped %s that is %s %s"):format(kind, case[1], outcome), function()
        local old, new = mount()
        local function run(command)
          command = command:gsub("%u+", { OLD = old, NEW = new })
          assert.equal(0, select(2, sandbox.shell("cd " .. quote(box.folder) .. "; " .. command)))
        end
        local big = resource.proxy "big.res"
        local first, data = big.rows[1].text, big.data
        run(case[2])

        assert.equal(first, big.rows[1].text)
        if case.is_safe then
          exact.same(large("a"), resource.copy(big))
        else
          mentions(sandbox.error_reading(big.rows, 500), "big.res", "overwritten or truncated")
          mentions(error_of(resource.copy, big), "big.res", "overwritten or truncated")
          mentions(error_of(data.pointer, data), "overwritten or truncated")
        end

        run("cp NEW next; mv next OLD")
        assert.is_true(resource.reload(big))
        exact.same(large("b"), resource.copy(big))
      end)
    end
  end
end)
