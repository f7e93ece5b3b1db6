-- A manager of its own and a temporary folder, for each spec.

local resource = require "resource"

local sandbox = {}

sandbox.HAS_INTEGERS = math.type ~= nil
sandbox.IS_WINDOWS = package.config:sub(1, 1) == "\\"

local function quote(text)
  return "'" .. text:gsub("'", "'\\''") .. "'"
end
sandbox.quote = quote

--- Runs a shell command, and returns its output and its exit status.
function sandbox.shell(command)
  local pipe = assert(io.popen("(" .. command .. ') 2>&1; echo "\n$?"'))
  local output, status = pipe:read("*a"):match("^(.*)\n(%d+)\n$")
  pipe:close()
  -- Lua on Windows prints in text mode.
  return sandbox.IS_WINDOWS and output:gsub("\r\n", "\n") or output, tonumber(status)
end

function sandbox.read_file(path)
  local file = assert(io.open(path, "rb"))
  local bytes = file:read("*a")
  file:close()
  return bytes
end

--- Replaces any file of the new name, which `os.rename` does not on Windows.
function sandbox.rename(old, new)
  local script = 'mkdir -p "$(dirname %s)" && mv -f %s %s'
  local output, status = sandbox.shell(script:format(quote(new), quote(old), quote(new)))
  assert(status == 0, output)
end

function sandbox.write_file(path, bytes)
  -- `io.open` would read the name in the ANSI code page.
  if sandbox.IS_WINDOWS and path:find "[\128-\255]" then
    local plain = path:match "^([^\128-\255]*)/" .. "/plain.tmp"
    sandbox.write_file(plain, bytes)
    return sandbox.rename(plain, path)
  end
  local file = io.open(path, "wb")
  if not file then
    sandbox.shell("mkdir -p " .. quote(path:match("^(.*)/")))
    file = assert(io.open(path, "wb"))
  end
  file:write(bytes)
  file:close()
end

--- The string that `work` raises. Fails if it raises nothing, or no string.
function sandbox.error_of(work, ...)
  local is_ok, raised = pcall(work, ...)
  assert(not is_ok, "expected an error")
  assert(type(raised) == "string", "expected a string, not " .. tostring(raised))
  return raised
end

--- The string that reading `proxy[key]` raises.
function sandbox.error_reading(proxy, key)
  return sandbox.error_of(function()
    return proxy[key]
  end)
end

--- Fails unless `text` holds every one of the plain strings after it.
function sandbox.mentions(text, ...)
  for _, part in ipairs({ ... }) do
    assert(text:find(part, 1, true), ("expected %q in %q"):format(part, text))
  end
end

--- The Lua heap in kilobytes, after collecting.
function sandbox.heap()
  collectgarbage()
  collectgarbage()
  return collectgarbage("count")
end

--- Plain tables from reading `value` key by key, as game code would.
function sandbox.walk(value)
  if not resource.is_proxy(value) then
    return value
  end
  local plain = {}
  for key, own in resource.pairs(value) do
    plain[key] = sandbox.walk(own)
  end
  return plain
end

--- A manager with a new folder mounted. `box.close()` removes both.
function sandbox.new(options)
  local folder = sandbox.shell('cd "$(mktemp -d)" && pwd -P'):gsub("\n$", "")
  local box = { resource = resource.new(options), folder = folder }
  box.resource.mount(folder)

  function box.path(name)
    return folder .. "/" .. name
  end

  --- Writes a string as it is, and any other value in the syntax of the name.
  function box.write(name, content)
    if type(content) == "string" then
      sandbox.write_file(box.path(name), content)
    else
      box.resource.save(box.path(name), content)
    end
    return box.resource.proxy(name)
  end

  --- Lets `seconds` of game time pass, one at a time.
  function box.pass(seconds)
    for _ = 1, seconds do
      box.resource.update(1)
    end
  end

  --- Calls `update` until no load is in flight, without letting game time pass.
  function box.settle()
    local give_up = os.time() + 120
    repeat
      box.resource.update(0)
      assert(os.time() < give_up, "a load never finished")
    until box.resource.stats().loading == 0
  end

  --- A list that gets "event name" for every event from now on.
  function box.record_events()
    local log = {}
    for _, event in ipairs({ "load", "unload", "reload", "error" }) do
      box.resource.on(event, function(name)
        log[#log + 1] = event .. " " .. name
      end)
    end
    return log
  end

  function box.remove(name)
    assert(os.remove(box.path(name)))
  end

  function box.close()
    box.resource.close()
    sandbox.shell("rm -rf " .. quote(folder))
  end

  return box
end

return sandbox
