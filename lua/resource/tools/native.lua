-- The native half, with the functions that only the tools need.

local core = require "resource.native"

---@type resource.Core
local tools = setmetatable(core.for_tools(), { __index = core })

return tools
