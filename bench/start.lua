-- Usage: LUA bench/start.lua CONTENDER PATH ROW
-- Reads one field, and prints the processor time since the process began. It loads nothing else.

local contender, path, row = ...
local list
if contender == "resource" then
  list = require("resource").rows(path)
elseif contender == "string.buffer" then
  local file = assert(io.open(path, "rb"))
  list = require("string.buffer").decode(file:read("*a"))
else
  list = assert(loadfile(path))()
end
local value = list[tonumber(row)].stats.atk
print(("seconds %.17g check %d"):format(os.clock(), value))
os.exit(0)
