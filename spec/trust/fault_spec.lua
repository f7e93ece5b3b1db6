-- The system refuses or kills, and the old file stays whole.

local child = require "child"
local sandbox = require "sandbox"

local mentions = sandbox.mentions

-- Root may write anywhere, unless it gives that up.
local UNPRIVILEGED = sandbox.shell("id -u") ~= "0\n" and ""
  or "setpriv --bounding-set=-dac_override --inh-caps=-dac_override"

describe("a fault", function()
  local box

  before_each(function()
    box = sandbox.new()
  end)

  after_each(function()
    sandbox.shell("chmod -R u+w " .. sandbox.quote(box.folder))
    box.close()
  end)

  local function files_in(folder)
    return (sandbox.shell("ls -A " .. sandbox.quote(box.path(folder))))
  end

  -- The shell counts this limit in blocks of 512 or 1,024 bytes.
  for fault, setup in pairs({
    ["a full disk"] = "trap '' XFSZ; ulimit -f 16;",
    ["a read-only folder"] = "chmod a-w out; " .. UNPRIVILEGED,
  }) do
    it("such as " .. fault .. " fails save, and leaves only the old file", function()
      box.write("out/game.res", { level = 1 })
      local output = child.run(
        box,
        setup,
        [[
        print(pcall(resource.save, "out/game.res", { level = 2, ("x"):rep(100000) }))
        print("level", resource.proxy("out/game.res").level)
      ]]
      )
      mentions(output, "false\t", "out/game.res: cannot be saved", "level\t1")
      assert.equal("game.res\n", files_in("out"))
    end)
  end

  --- Runs `code`, which never ends, and kills it as soon as `condition` holds in the shell.
  local function kill_when(condition, code)
    local script = "cd %s; %s & until %s; do kill -0 $! || exit; done; kill -9 $!; wait $!"
    local command = script:format(sandbox.quote(box.folder), child.command(box, code), condition)
    local output, status = sandbox.shell(command)
    assert.equal(128 + 9, status, output)
  end

  it("such as kill -9 during save leaves a whole file", function()
    local game = box.write("game.res", { ("0"):rep(2e6) })
    for _ = 1, 5 do
      kill_when(
        'set -- .game.res.*; [ -e "$1" ]',
        [[
        for round = 1, math.huge do
          resource.save("game.res", { tostring(round % 10):rep(2e6) })
        end
      ]]
      )
      sandbox.shell("cd " .. sandbox.quote(box.folder) .. " && rm -f .game.res.*")
      box.resource.unload(game)
      assert.is_true(game[1] == game[1]:sub(1, 1):rep(2e6))
    end
  end)

  it("such as 64 file descriptors lets 5,000 files load and stay loaded", function()
    box.write("large.res", { id = 0, data = box.resource.blob(("x"):rep(2 ^ 21)) })
    local output = child.run(
      box,
      "ulimit -n 64;",
      [[
      local names = {}
      os.execute("for n in $(seq 100); do ln large.res $n.res; done")
      for id = 1, 5000 do
        names[id] = id .. (id <= 100 and ".res" or ".json")
        if id > 100 then
          local file = assert(io.open(names[id], "w"))
          file:write('{ "id": ', id, " }")
          file:close()
        end
      end
      resource.request(names):wait()
      local loaded, sum = 0, 0
      for _, name in ipairs(names) do
        loaded = loaded + (resource.status(name) == "loaded" and 1 or 0)
        sum = sum + resource.proxy(name).id
      end
      print(loaded, sum)
    ]]
    )
    assert.equal("5000\t12497450\n", output)
  end)
end)
