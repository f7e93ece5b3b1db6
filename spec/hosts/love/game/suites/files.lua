-- What must hold however the game is packaged.

local resource = require "resource"
local resource_love = require "resource.love"
local support = require "support"

local case, raises, same = support.case, support.raises, support.same

case("require alone sets up the module's own manager", function()
  same(7, resource.proxy("assets/hero.json").hp)
  same("Image", resource.load("assets/corners.png").handle:type())
  same(
    "assets/corners.png assets/font.ttf assets/hero.json",
    table.concat(resource.list("assets"), " ")
  )
end)

case("the checker gives way to the file's pixels", function(manager)
  local texture = manager.proxy("assets/hero.json").texture
  local checker = texture.handle
  same("loading", manager.status(texture))
  same(32, texture.width)
  assert(support.drawn(checker, 0, 0) ~= support.drawn(checker, 4, 0))
  support.settle(manager, texture)
  same(3, texture.width)
  same(2, texture.height)
  same("ff0000ff", support.drawn(texture.handle, 0, 0))
  same("00ff00ff", support.drawn(texture.handle, 2, 0))
  same("0000ffff", support.drawn(texture.handle, 0, 1))
  same("10203080", support.drawn(texture.handle, 2, 1))
end)

if not os.getenv("THROUGH_LOVE") then
  case("the pool reads the game without the Lua thread", function(manager)
    manager.request("assets/corners.png")
    support.pump({ update = function() end }, function()
      return manager.stats().ready == 1
    end)
  end)
end

case("the save directory shadows the game, unless that is turned off", function(manager)
  love.filesystem.createDirectory("assets")
  love.filesystem.write("assets/hero.json", '{ "hp": 99 }')
  love.filesystem.write("slot.res", manager.encode({ level = 3 }))
  same(99, manager.proxy("assets/hero.json").hp)
  same(3, manager.proxy("slot.res").level)
  resource_love.setup(manager, { save_directory = false })
  same("failed", manager.status("slot.res"))
  love.filesystem.remove("assets/hero.json")
  same(7, manager.load("assets/hero.json").hp)
end)

case("a path may start with a slash", function(manager)
  same(manager.proxy("assets/corners.png"), manager.proxy("/assets/corners.png"))
  love.filesystem.write("link.json", '{ "to": { "$ref": "/assets/hero.json:texture" } }')
  same(3, manager.load("/link.json:to").width)
end)

case("names can start in a folder", function(manager)
  same(3, manager.load(manager.proxy("hero.json").texture).width)
  raises("no such file", manager.load, "main.lua")
end, { root = "assets" })

case("setting up again leaves a mod on top", function(manager)
  manager.mount({
    read = function(name)
      return name == "assets/hero.json" and '{ "hp": 1 }' or nil
    end,
  })
  resource_love.setup(manager, { filter = "nearest" })
  same(1, manager.proxy("assets/hero.json").hp)
end)
