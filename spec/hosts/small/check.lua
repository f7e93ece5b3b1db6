-- Usage: lua check.lua FILE..., with the library's Lua files that the small build should hold.
local resource = require "resource"

local function refuses(text, action, ...)
  local is_done, message = pcall(action, ...)
  assert(not is_done and message:find(text, 1, true), message)
end

for _, pack in ipairs({ "packed", "packed.zip" }) do
  local game = resource.new()
  game.mount(pack)
  game.request(game.list()):wait()
  assert(game.get("items.csv")[2].name == "bow" and game.get("ship.rul").speed == 2)
  assert(game.get("rules.lua").lives == 3)
  local cave = game.spawn "maps/cave.yaml"
  assert(cave.guard.stats.hp == 45 and cave.icon:string() == "(o_o)\n")
  game.close()
end
for _, name in ipairs({ "saved.json", "saved.res" }) do
  resource.save(name, { level = 7 })
  assert(resource.get(name).level == 7)
end
print "ok: it reads packs, and reads and writes JSON and binary files"

refuses("lacks the Cargo feature 'csv'", resource.get, "source/items.csv")
refuses("the small build cannot read Lua data", resource.get, "source/rules.lua")
refuses("this is the small build", resource.pack, "source", "other")
refuses("this is the small build", resource.check)
print "ok: it names what it leaves out"

for _, file in ipairs(arg) do
  require "resource.modules"((file:gsub("/init%.lua$", ""):gsub("%.lua$", ""):gsub("/", ".")))
end
print(("ok: none of its %d modules needs a tool"):format(#arg))
