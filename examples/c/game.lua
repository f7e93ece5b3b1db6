-- luacheck: read globals describe draw_tiles
local resource = require "resource"
resource.mount "assets"

local level = resource.proxy "cellar.json"
describe(level)

-- The pointer is valid for as long as Lua holds the blob.
local tiles = level.tiles
local walls = draw_tiles(tiles:pointer(), #tiles)
print(("%d walls"):format(walls))
