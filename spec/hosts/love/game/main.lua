-- Runs the suites that the command line names, inside LÖVE, and exits with 1 if a case fails.

function love.errorhandler(message)
  io.stderr:write(debug.traceback(tostring(message)), "\n")
  os.exit(1)
end

-- As docs/hosts/love.md tells a packaged game to.
if love.filesystem.isFused() or love.filesystem.getSource():find("%.love$") then
  local extension = love.system.getOS() == "Windows" and "dll" or "so"
  package.cpath = love.filesystem.getSourceBaseDirectory()
    .. "/?."
    .. extension
    .. ";"
    .. package.cpath
end

-- What LÖVE 11.5 says of a fused game that has a signature after its archive. 11.4 cannot run one.
if os.getenv("SIGNED") then
  function love.filesystem.getSource() -- luacheck: ignore 122
    return ""
  end
  function love.filesystem.getExecutablePath() -- luacheck: ignore 122 142
    return os.getenv("SIGNED")
  end
end

require "resource"
require "resource.love"

local support = require "support"

function love.load(suites)
  for _, suite in ipairs(suites) do
    require("suites." .. suite)
  end
  love.event.quit(support.is_restarting and "restart" or support.failures > 0 and 1 or 0)
end
