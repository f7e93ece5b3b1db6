-- Game data as tables that load, stream and reload by themselves. `api.lua` lists the functions.

local require = require "resource.modules"

---@type resource
local resource = require "resource.api"()

return resource
