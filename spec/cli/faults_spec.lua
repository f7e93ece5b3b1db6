local command = require "command"
local sandbox = require "sandbox"

local mentions = sandbox.mentions

-- Root writes anywhere, unless it gives that up.
local AS_USER = sandbox.shell "id -u" == "0\n"
    and "WRAPPER='setpriv --bounding-set=-dac_override --inh-caps=-dac_override'; "
  or ""

local function it_if(probe, title, body)
  (select(2, sandbox.shell(probe)) == 0 and it or pending)(title, body)
end

for _, target in ipairs({ "out", "out.zip" }) do
  describe("pack to " .. target .. " leaves the previous output whole", function()
    local box, old
    local pack = "resource pack in " .. target

    before_each(function()
      box = command.sandbox()
      box.write_all({ ["in/a.json"] = "[1]", ["in/gone.json"] = "[1]", ["in/sub/b.json"] = "[1]" })
      box.expect(0, pack)
      old = box.fingerprint(target)
      box.remove "in/gone.json"
      box.write_all({ ["in/a.json"] = "[2]", ["in/new/c.json"] = "[2]", ["in/sub/b.json"] = "[2]" })
    end)

    after_each(function()
      box.shell "chmod -R u+w ."
      box.close()
    end)

    it("at a limit on file size", function()
      box.expect(0, "head -c 300000 /dev/urandom > in/large.bin")
      mentions(box.expect(1, "ulimit -f 100; " .. pack), target, "too large")
      assert.equal(old, box.fingerprint(target))
      assert.equal("in\n" .. target .. "\n", box.expect(0, "ls -A"))
    end)

    it_if(AS_USER .. "$WRAPPER true", "when a folder is read-only", function()
      for _, folder in ipairs(target == "out" and { "out", "out/sub", "-R out" } or { "." }) do
        box.expect(0, "chmod -R u+w .; chmod a-w " .. folder)
        mentions(box.expect(1, AS_USER .. pack):lower(), target, "permission denied")
        assert.equal(old, box.fingerprint(target))
      end
    end)

    --- Runs `pack` with a fault at its first call of one kind, then its second, until it has none.
    local function at_each(calls, fault, judge)
      box.expect(0, ("cp -R %s old; %s"):format(target, pack))
      local new, count = box.fingerprint(target), 0
      for call in calls:gmatch("%S+") do
        for nth = 1, math.huge do
          local strace = "strace -f -o trace -e trace=?%s -e inject=?%s:%s:when=%d"
          local script = "rm -r %s; cp -R old %s; WRAPPER='%s'; %s"
          local _, status =
            box.shell(script:format(target, target, strace:format(call, call, fault, nth), pack))
          if not (box.read("trace"):find("INJECTED") or box.read("trace"):find("SIGKILL")) then
            break
          end
          judge(status, box.fingerprint(target), new)
          box.expect(0, pack)
          assert.equal(new, box.fingerprint(target))
          count = count + 1
        end
      end
      assert.is_true(count > 0)
    end

    it_if("strace true", "or the new one, wherever it is killed", function()
      at_each("fsync rename renameat renameat2 unlink", "signal=KILL", function(_, now, new)
        assert.is_true(now == old or now == new, now)
      end)
    end)

    it_if("strace true", "when the disk is full", function()
      at_each("write mkdir rename", "error=ENOSPC", function(status, now, new)
        assert.is_true(now == new or status == 1 and now == old, now)
      end)
    end)
  end)
end
