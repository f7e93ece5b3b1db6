-- `make demo` runs this from the project's root. With a file, it reads that instead of the tour.

local resource = require "resource"
resource.install()

local function say(format, ...)
  print(format:format(...))
end

local function heading(title)
  say("\n== %s", title)
end

---Prints which files are in memory and which are not.
local function show_files()
  local by_status = { loaded = {}, unloaded = {}, loading = {}, failed = {} }
  for _, name in ipairs(resource.list()) do
    table.insert(by_status[resource.status(name)], name)
  end
  say("   in memory:     %s", table.concat(by_status.loaded, ", "))
  say("   not in memory: %s", table.concat(by_status.unloaded, ", "))
end

local function tour()
  resource.register("texture", {
    syntax = "json",
    mode = "async",
    placeholder = { handle = "checker" },
    load = function(image)
      return { handle = ("%dx%d %s"):format(image.width, image.height, image.color) }
    end,
  })

  heading "Convert examples/assets to the binary format, under the same names"
  local packed = "build/demo"
  resource.pack("examples/assets", packed)
  resource.mount(packed)
  show_files()

  heading "Get a file as ordinary tables, which loads only that file"
  local items = resource.get "items.lua"
  say("items.staff.stats.atk = %d", items.staff.stats.atk)
  show_files()

  heading "Open a sheet by rows, and find them by a column"
  local loot = resource.rows "loot.csv"
  for _, key in ipairs(resource.index(loot, "monster").orc) do
    say("an orc drops the %s with a chance of %s", loot[key].item, loot[key].chance)
  end

  heading "Spawn an orc whose tables are its own"
  local scout = resource.spawn "orc.prefab"
  scout.stats.hp = scout.stats.hp - 5
  say("scout: %d hp", scout.stats.hp)

  heading "Instantiate two that share theirs, and patch one"
  local boss, grunt = resource.instantiate "orc.prefab", resource.instantiate "orc.prefab"
  boss.stats = resource.patch(boss.stats, { hp = 500 })
  say(
    "boss: %d hp, grunt: %d hp, both with the %s",
    boss.stats.hp,
    grunt.stats.hp,
    boss.weapon.name
  )
  say("a typo: %s", select(2, pcall(resource.patch, grunt.stats, { hpp = 1 })))
  show_files()

  heading "A placeholder gives way"
  local texture = grunt.sprite.texture
  say("drawing with: %s", texture.handle)
  while resource.status(texture) == "loading" do
    resource.update(0)
  end
  say("drawing with: %s", texture.handle)

  for _, event in ipairs({ "unload", "reload" }) do
    resource.on(event, function(name)
      say("   %s %s", event, name)
    end)
  end

  heading "Six minutes pass, in which the items are held and the grunt's stats are read"
  for _ = 1, 6 * 60 do
    assert(grunt.stats.hp > 0)
    resource.update(1)
    collectgarbage() -- A game's own garbage would have it run.
  end
  show_files()

  heading "Two files are edited while the game runs"
  resource.watch()
  local edited = resource.patch(resource.proxy "orc.prefab", { stats = { hp = 45 } })
  resource.save(packed .. "/orc.prefab", edited)
  resource.save(packed .. "/items.lua", resource.patch(items, { staff = { stats = { atk = 12 } } }))
  resource.update(0)
  say("the same table now has items.staff.stats.atk = %d", items.staff.stats.atk)
  say("the grunt follows: %d hp; the boss keeps its patch: %d hp", grunt.stats.hp, boss.stats.hp)
  os.remove(packed .. "/orc.prefab")
  os.remove(packed .. "/items.lua")
end

---Runs `work`, prints the time and the Lua heap that it took, and returns its result.
local function measure(title, work)
  collectgarbage()
  local heap, started = collectgarbage("count"), os.clock()
  local result = work()
  local milliseconds = (os.clock() - started) * 1000
  collectgarbage()
  say("%-42s %9.3f ms %9.0f kB of heap", title, milliseconds, collectgarbage("count") - heap)
  return result
end

---Follows the first key of each table down to a value, and returns its path and that value.
local function first_leaf(proxy, name)
  local key, value = resource.next(proxy)
  if resource.is_proxy(value) and (tostring(value) .. ":"):sub(1, #name + 1) == name .. ":" then
    return first_leaf(value, name)
  end
  return ("%s [%s] = %s"):format(tostring(proxy), tostring(key), tostring(value))
end

local function read_own_file(path)
  local folder, name = path:match("^(.*[/\\])([^/\\]*)$")
  folder, name = folder or ".", name or path
  resource.mount(folder)
  heading(path)

  local file = assert(io.open(path, "rb"))
  local source_size = file:seek("end")
  file:seek("set")
  measure("from the source: open and first read", function()
    return first_leaf(resource.proxy(name), name)
  end)
  local has_cjson, cjson = pcall(require, "cjson")
  local whole = has_cjson and name:lower():find("%.json$") and "cjson.decode" or "copy"
  measure("parsed whole, by " .. whole, function()
    if whole == "copy" then
      resource.unload(name)
      return resource.copy(resource.proxy(name))
    end
    return cjson.decode((file:read("*a"):gsub("^\239\187\191", "")))
  end)
  file:close()

  resource.save("build/demo-file/own.res", resource.proxy(name))
  resource.mount "build/demo-file"
  local leaf = measure("from the binary file: open and first read", function()
    return first_leaf(resource.proxy "own.res", "own.res")
  end)
  say("\n%s", (leaf:sub(1, 200):gsub("%c", " ")))
  say("%d bytes as source, %d as binary", source_size, resource.stats().files["own.res"].bytes)
end

local is_ok, message = pcall(arg[1] and read_own_file or tour, arg[1])
resource.close()
if not is_ok then
  io.stderr:write(message, "\n")
  os.exit(1)
end
