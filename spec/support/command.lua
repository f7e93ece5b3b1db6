-- The `resource` command, run in a temporary folder on the interpreter that runs the specs.

local sandbox = require "sandbox"

local quote = sandbox.quote

local command = {}

local ROOT = sandbox.shell("pwd"):gsub("\n$", "")

local function absolute(search_path)
  return (
    search_path:gsub("[^;]+", function(entry)
      return entry:find("^/") and entry or ROOT .. "/" .. entry
    end)
  )
end

-- WRAPPER is a program to run the command under.
local PRELUDE = ([[
export LUA_PATH=%s LUA_CPATH=%s
interpreter=$(command -v %s) program=%s
lua() { "$interpreter" "$@"; }
resource() { $WRAPPER "$interpreter" "$program" "$@"; }
]]):format(
  quote(absolute(package.path) .. ";./?.lua"),
  quote(absolute(package.cpath)),
  quote(os.getenv "RESOURCE_LUA" or "lua"),
  quote(ROOT .. "/bin/resource")
)

--- A sandbox with functions that run things in its folder.
function command.sandbox()
  local box = sandbox.new()

  --- Runs a shell script, in which `resource` is the command. Returns its output and status.
  function box.shell(script)
    return sandbox.shell(("%scd %s || exit\n%s\n"):format(PRELUDE, quote(box.folder), script))
  end

  --- The output of a script that must end with `status`.
  function box.expect(status, script)
    local output, actual = box.shell(script)
    assert(actual == status, ("%s: status %d, not %d:\n%s"):format(script, actual, status, output))
    return output
  end

  function box.run(words, status)
    return box.expect(status or 0, "resource " .. words)
  end

  function box.write_all(contents)
    for name, content in pairs(contents) do
      sandbox.write_file(box.path(name), content)
    end
  end

  function box.read(name)
    return sandbox.read_file(box.path(name))
  end

  --- A line for each file at or below `name`, with its checksum.
  function box.fingerprint(name)
    local script = "find %s -type f ! -path '*/.resource-pack/*' -exec cksum {} + | sort -k 3"
    return (box.expect(0, script:format(name)):gsub(" " .. name:gsub("%p", "%%%0"), " "))
  end

  return box
end

return command
