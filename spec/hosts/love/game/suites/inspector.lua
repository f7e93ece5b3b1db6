-- Uses the inspector as a person does: by the words on the screen, a pointer and keys.

local resource = require "resource"
local resource_love = require "resource.love"
local support = require "support"

local same, graphics = support.same, love.graphics

local BASE = [[
{
  // Tuned by feel.
  "walk": { "speed": 20, "flies": false },
  "name": "Orc",
  "drops": [11, 12],
  "icon": { "$ref": "assets/corners.png" }
}
]]

love.window.setMode(800, 900, { vsync = 0 })
resource.configure({ sample_period = 1, idle_time = 10 })
resource_love.inspect({ key = "f2" })

local heard, texts, print_text = {}, {}, graphics.print

for event in ("keypressed keyreleased textinput mousepressed wheelmoved"):gmatch "%S+" do
  love[event] = function() -- luacheck: ignore 122
    heard[#heard + 1] = event
  end
end

function graphics.print(text, font, x, y) -- luacheck: ignore 122
  texts[#texts + 1] = { text = text, x = x + 3, y = y + 5 }
  print_text(text, font, x, y)
end

local function send(event, ...)
  love.handlers[event](...) -- luacheck: ignore 143
  texts = {}
  graphics.clear()
  graphics.present()
end

local function press(key)
  send("keypressed", key, key, false)
  send("keyreleased", key, key)
end

local function screen()
  local all = {}
  for position, drawn in ipairs(texts) do
    all[position] = drawn.text
  end
  return "|" .. table.concat(all, "|") .. "|"
end

local function shows(text)
  assert(screen():find(text, 1, true), ("'%s' is not in %s"):format(text, screen()))
end

local function find(text)
  for _, drawn in ipairs(texts) do
    if drawn.text == text then
      return drawn.x, drawn.y
    end
  end
  error(("'%s' is not in %s"):format(text, screen()), 3)
end

local function drag(text, distance)
  local x, y = find(text)
  send("mousepressed", x, y, 1)
  send("mousemoved", x + distance, y)
  send("mousereleased", x + distance, y, 1)
end

local function click(text)
  drag(text, 0)
end

local function retype(old, new)
  click(old)
  send("textinput", new)
  press "return"
end

local function case(title, page, body)
  support.case(title, function()
    love.filesystem.write("orc.prefab", BASE)
    love.filesystem.write("boss.prefab", '{\n  "$prefab": "orc.prefab"\n}\n')
    heard = {}
    press "f2"
    local is_ok, message = xpcall(body, debug.traceback, function()
      click(page)
    end)
    press "f2"
    resource.close()
    assert(is_ok, message)
  end)
end

support.case("closed, it loads nothing, draws nothing and takes no input", function()
  press "a"
  send("mousepressed", 790, 10, 1)
  same("keypressed keyreleased mousepressed", table.concat(heard, " "))
  same("||", screen())
  same(nil, package.loaded["resource.love.inspector.panel"])
  support.raises("the name of a key", resource_love.inspect, { key = "F13!" })
end)

case("it says why each file is in memory, and keeps none there", "Memory", function(open)
  love.filesystem.write("idle.json", "[1]")
  support.write_image("kept.png", 16, 1, 0, 0)
  local kept = { resource.load("kept.png").handle, resource.get "assets/hero.json" }
  resource.pin(resource.load "orc.prefab")
  support.pass(resource, 15)
  resource.load "idle.json"
  pcall(resource.load, "absent.json")
  support.pass(resource, 5)
  open()
  for _, row in ipairs({ "1 kB|held|kept.png", "held|assets/hero.json", "pinned|orc.prefab" }) do
    shows(row)
  end
  shows " s|idle.json"
  click "absent.json"
  shows "absent.json: "
  click "kept.png"
  shows "The game holds 1 object"
  shows "16 × 16"
  kept[1] = nil
  for _ = 1, 30 do
    resource.update(1)
    send("mousemoved", 0, 0)
  end
  same("unloaded unloaded", resource.status "kept.png" .. " " .. resource.status "idle.json")
  same(0, #heard)
  same(true, kept[2] == resource.get "assets/hero.json")
  resource.unpin "orc.prefab"
end)

case("a change is live in one entity, and saving it changes one line", "Entities", function(open)
  local orc, boss = resource.instantiate "orc.prefab", resource.instantiate "boss.prefab"
  orc.mood = 7
  open()
  click "orc.prefab  Orc"
  retype("20", "fast")
  same(20, orc.walk.speed)
  press "escape"
  retype("20", "2.5")
  retype("7", "8")
  same("2.5 8 20", orc.walk.speed .. " " .. orc.mood .. " " .. boss.walk.speed)
  shows "2 changes, 1 not in the file"
  same(BASE, love.filesystem.read "orc.prefab")
  click "Save"
  shows "Saved 1 value to orc.prefab"
  same(BASE:gsub("20", "2.5"), (love.filesystem.read "orc.prefab"))
  same(2.5, boss.walk.speed)
  same(0, #heard)
end)

case(
  "dragging, toggling and typing can be reverted, or saved in a variant",
  "Entities",
  function(open)
    local boss = resource.spawn "boss.prefab"
    local function change()
      drag("20", 40)
      click "false"
      retype("12", "5")
      click "Orc"
      press "end"
      press "backspace"
      send("textinput", "ké")
      press "return"
    end
    local function values_of(orc)
      return table.concat({ orc.walk.speed, tostring(orc.walk.flies), orc.drops[2], orc.name }, " ")
    end
    open()
    click "boss.prefab  Orc"
    change()
    same("30 true 5 Orké", values_of(boss))
    click "Revert"
    same("20 false 12 Orc", values_of(boss))
    change()
    click "Save"
    same("30 true 5 Orké", values_of(resource.spawn "boss.prefab"))
    same(BASE, love.filesystem.read "orc.prefab")
    click "assets/corners.png"
    shows "It is not in memory"
  end
)

case("a save that fails says why, and keeps the change", "Entities", function(open)
  local orc = resource.spawn "orc.prefab"
  open()
  click "orc.prefab  Orc"
  retype("20", "21")
  love.filesystem.write("orc.prefab", BASE:sub(1, 30))
  click "Save"
  shows "orc.prefab: "
  shows "1 change"
  same(BASE:sub(1, 30), love.filesystem.read "orc.prefab")
  same(21, orc.walk.speed)
end)

case("a data file is tuned in its live table, and saved", "Memory", function(open)
  love.filesystem.write("rules.toml", "[jump]\nheight = 12 # tiles\n")
  local rules = resource.get "rules.toml"
  open()
  click "rules.toml"
  click "Show data"
  click "jump"
  retype("12", "14")
  same(14, rules.jump.height)
  click "Save"
  same("[jump]\nheight = 14 # tiles\n", love.filesystem.read "rules.toml")
end)

case("it filters, scrolls, and lets go of entities", "Entities", function(open)
  local orcs = {}
  for number = 1, 2000 do
    orcs[number] = resource.spawn("orc.prefab", { name = "orc " .. number .. "." })
  end
  orcs[77].odd = { "\255\0", print, [graphics] = 0 / 0, me = orcs[77].walk, friend = orcs[1] }
  open()
  click "orc.prefab"
  local before = screen()
  assert(#texts < 200)
  send("wheelmoved", 0, -100)
  assert(screen() ~= before and #texts < 200)
  click "Filter by prefab or name"
  send("textinput", "ORC 77.")
  click "orc.prefab  orc 77."
  shows "|? |"
  shows "|friend|orc.prefab|"
  local is_alive = support.watch_life(orcs[77])
  orcs[77] = nil
  open()
  assert(not is_alive())
  shows "The game has dropped this entity."
  click "ORC 77."
  press "escape"
  shows "1999 entities"
end)

case("the game keeps its own input and its graphics state", "Memory", function(open)
  open()
  graphics.setColor(1, 0, 0)
  graphics.setScissor(1, 2, 3, 4)
  press "a"
  send("mousepressed", 10, 10, 1)
  send("wheelmoved", 0, 1)
  same("keypressed keyreleased mousepressed wheelmoved", table.concat(heard, " "))
  click "Filter by name or reason"
  assert(love.keyboard.hasKeyRepeat())
  press "a"
  press "escape"
  assert(#heard == 4 and not love.keyboard.hasKeyRepeat())
  same("1 0 0 1", table.concat({ graphics.getColor() }, " "))
  same("1 2 3 4", table.concat({ graphics.getScissor() }, " "))
  graphics.reset()
end)
