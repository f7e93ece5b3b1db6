-- How this game's files are read. The `resource` command runs it too, through `--require`.

local resource = require "resource"

resource.register("csv", { key = "id" })

-- Stands in for a GPU: a texture is made when its file is first read, and must be released.
resource.register("sprite", {
  syntax = "json",
  load = function(sprite)
    return { texture = "<" .. sprite.glyph .. ">" }
  end,
  unload = function(sprite)
    print("released " .. sprite.texture)
  end,
})
