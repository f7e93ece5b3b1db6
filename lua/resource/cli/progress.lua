-- A progress bar on the terminal's last line.

local core = require "resource.tools.native"

local progress = {}

local WIDTH = 30
local SECONDS_BETWEEN_DRAWS = 0.05

---@return fun(done: integer, total: integer)? draw Absent unless errors go to a terminal.
---@return fun() erase
function progress.bar()
  local drawn, drawn_at = 0, -math.huge
  local function draw(done, total)
    if done == total or core.now() - drawn_at >= SECONDS_BETWEEN_DRAWS then
      local filled = math.floor(WIDTH * done / total)
      local line = ("[%s%s] %d/%d"):format(
        ("#"):rep(filled),
        ("."):rep(WIDTH - filled),
        done,
        total
      )
      io.stderr:write("\r" .. line)
      drawn, drawn_at = #line, core.now()
    end
  end
  local function erase()
    io.stderr:write(drawn > 0 and "\r" .. (" "):rep(drawn) .. "\r" or "")
  end
  return core.stderr_is_terminal() and draw or nil, erase
end

return progress
