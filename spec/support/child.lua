-- Runs Lua in a process of its own, for whatever needs limits or would take the specs down.

local sandbox = require "sandbox"

local child = {}

child.LUA = os.getenv("RESOURCE_LUA") or arg[-1]

-- macOS has no such limit, and an emulator does not start under one.
local CAN_LIMIT_MEMORY = not os.getenv("RESOURCE_EMULATOR")
  and select(2, sandbox.shell("ulimit -v 1000000")) == 0

-- Far more than a refusal needs, and far less than what it refuses would. With an arena for each
-- thread, glibc would use up the address space by the number of cores.
child.CAPPED = CAN_LIMIT_MEMORY and "ulimit -v 1000000; ulimit -t 20; export MALLOC_ARENA_MAX=1;"
  or "ulimit -t 200;"

--- The command that runs `code` in the box's folder, with the module in `resource`.
function child.command(box, code)
  local script = box.path(".child.lua")
  sandbox.write_file(script, 'local resource = require "resource"; ' .. code)
  return ("%s %s"):format(child.LUA, sandbox.quote(script))
end

--- What `code` prints, after the shell commands in `setup`. Fails unless it ends well.
function child.run(box, setup, code)
  if not CAN_LIMIT_MEMORY and setup:find("ulimit -v", 1, true) then
    require("running").skip("this system cannot limit memory")
  end
  local command = ("cd %s; %s %s"):format(
    sandbox.quote(box.folder),
    setup,
    child.command(box, code)
  )
  local output, status = sandbox.shell(command)
  assert(status == 0, ("status %d: %s"):format(status, output))
  return output
end

return child
