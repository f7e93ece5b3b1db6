-- Usage: LUA bench/case.lua MODULE.FUNCTION [ARGUMENT...]
-- Runs one function of bench/cases/ in this process, and prints the numbers that it returns.

local resource = require "resource"
local unpack = table.unpack or unpack

-- The standalone Lua 5.4 starts in generational mode, but a host that embeds it does not.
if _VERSION == "Lua 5.4" then
  collectgarbage("incremental")
end

local module, name = arg[1]:match("^(.+)%.(.+)$")
local case = require("bench.cases." .. module)[name]
resource.mount(require("bench.inputs").FOLDER)

local arguments = {}
for position = 2, #arg do
  arguments[position - 1] = tonumber(arg[position]) or arg[position]
end
for key, number in pairs(case(unpack(arguments))) do
  print(("%s %.17g"):format(key, number))
end
-- Closing the state would free a large heap piece by piece.
os.exit(0)
