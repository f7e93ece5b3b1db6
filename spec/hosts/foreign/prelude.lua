-- Gives Lua under Wine or node the POSIX shell that the specs use, which is the real machine's.
-- luacheck: globals io os unix_shell

local shell, execute = unix_shell, os.execute
unix_shell = nil

if shell then
  function execute(command)
    local status = shell(command)
    if _VERSION == "Lua 5.1" then
      return status
    end
    return status == 0 or nil, "exit", status
  end
  os.execute = execute
end

local open, getenv, count = io.open, os.getenv, 0

function io.popen(command)
  count = count + 1
  local path = ("%s.%d"):format(getenv "RESOURCE_PIPE", count)
  local start = "p='%s'; mkfifo $p.done; (p=$p.done; (%s\n); echo >$p) >$p &"
  execute(start:format(path, command))

  local output
  local function wait()
    if not output then
      execute(("p='%s'; read line <$p.done; rm $p.done"):format(path))
      output = assert(open(path, "rb"))
    end
    return output
  end
  return setmetatable({}, {
    __index = function(_, method)
      return function(_, ...)
        return wait()[method](wait(), ...)
      end
    end,
  })
end
