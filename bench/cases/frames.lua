-- A running game: its frames, its longest `update`, and its heap.

local inputs = require "bench.inputs"
local meter = require "bench.meter"
local resource = require "resource"
local rows = require "bench.inputs.rows"
local system = require "bench.system"

local cases = {}

local FRAME = 1 / 60
-- Several sample periods, after one in which everything is read for the first time.
local WARM_UP, FRAMES = 240, 900
local FRAMES_PER_TEXTURE = 5

local now = meter.now

local function decoded(name)
  return resource.decode(system.read(inputs.path(name)))
end

---The entities and the item table, for each way to write the game.
local SCENES = {
  plain = function(scene, items)
    return decoded(scene).children, decoded(items)
  end,
  spawn = function(scene, items)
    return resource.spawn(scene).children, resource.rows(items)
  end,
  proxies = function(scene, items)
    local entities = {}
    for position, entity in resource.ipairs(resource.proxy(scene).children) do
      entities[position] = entity
    end
    return entities, resource.proxy(items)
  end,
}

---@return number sum
local function play(entities, items, places)
  local sum = 0
  for position = 1, #entities do
    local entity = entities[position]
    local motion, item = entity.motion, items[entity.item]
    local x = (places[position] or entity.position.x) + motion.speed * motion.turn * FRAME
    places[position] = x
    sum = sum + x + entity.stats.hp + item.stats.atk * item.weight
  end
  return sum
end

---Plays a scene. Unless `streaming` is "no", a texture comes in every few frames, and if it is
---"unread" their type says that it reads no other file.
function cases.play(contender, scene, items, streaming, textures)
  resource.register("small/*.res", {
    reads = streaming ~= "unread",
    load = function(tree)
      return { handle = #tree }
    end,
  })
  local entities, list = SCENES[contender](scene, items)
  local places, times, total, sum = {}, {}, 0, 0
  meter.heap()
  for frame = 1, WARM_UP + FRAMES do
    local started = now()
    if streaming ~= "no" and frame % FRAMES_PER_TEXTURE == 0 then
      resource.request(("%s/%d.res"):format(textures, frame))
    end
    if contender ~= "plain" then
      resource.update(FRAME)
    end
    sum = play(entities, list, places)
    if frame > WARM_UP then
      times[#times + 1] = now() - started
      total = total + times[#times]
    end
  end
  table.sort(times)
  return { seconds = total / FRAMES, slow = times[math.ceil(FRAMES * 0.99)], check = sum }
end

---The longest `update` until `is_done` says so.
---@param is_done fun(frame: integer): boolean
local function longest_update(is_done)
  local longest, frame = 0, 0
  repeat
    local started = now()
    resource.update(FRAME)
    longest, frame = math.max(longest, now() - started), frame + 1
    assert(frame < 1e7, "it never ends")
  until is_done(frame)
  return { seconds = longest }
end

---After every row of a table has been read once, within a frame.
function cases.after_walk(open, name)
  resource.update(FRAME)
  local list = resource[open](name)
  for position = 1, #list do
    assert(list[position].id == position)
  end
  return longest_update(function(frame)
    return frame * FRAME > 60 and #list > 0
  end)
end

---Loads `copies` times the 10,000 files of a folder, each copy under a name of its own.
local function load_copies(folder, copies)
  for copy = 1, copies do
    resource.mount(inputs.path(folder), { at = "copy" .. copy })
  end
  for number = 0, copies * 10000 - 1 do
    resource.load(("copy%d/%d.res"):format(math.floor(number / 10000) + 1, number % 10000 + 1))
  end
end

---While 100,000 files reach their idle time together.
function cases.idling_out(folder)
  resource.configure({ idle_time = 10 })
  load_copies(folder, 10)
  local left = 100000
  resource.on("unload", function()
    left = left - 1
  end)
  meter.heap()
  -- glibc sorts the blocks that this freed, some at each large allocation, whoever makes it.
  for size = 5000, 5500 do
    assert(("x"):rep(size))
  end
  return longest_update(function()
    return left == 0
  end)
end

---Mounts a folder to write to, and returns a function that saves a file there.
local function scratch()
  local folder = "build/bench/scratch"
  system.run({ "sh", "-c", "rm -rf $0 && mkdir $0", folder })
  resource.mount(folder)
  resource.watch()
  return function(name, bytes)
    system.write(folder .. "/.part", bytes)
    assert(os.rename(folder .. "/.part", folder .. "/" .. name))
  end
end

---While a large watched source is saved and read again.
function cases.large_save(name)
  local save, text = scratch(), system.read(inputs.path(name))
  save("large.json", text)
  local row = resource.rows("large.json")[1]
  save("large.json", (text:gsub('"item_1"', '"saved"', 1)))
  meter.heap()
  return longest_update(function()
    -- The rest of a frame, in which the pool has a core.
    local until_then = now() + FRAME / 4
    repeat
    until now() > until_then
    return row.name == "saved"
  end)
end

---The most frames between a save and its reload, among 20,000 watched files.
function cases.edit(folder)
  local save, most = scratch(), 0
  load_copies(folder, 2)
  save("tuned.json", "[0]")
  local tuned = resource.get("tuned.json")
  for value = 1, 4 do
    save("tuned.json", "[" .. value .. "]")
    longest_update(function(frame)
      most = math.max(most, frame)
      return tuned[1] == value
    end)
  end
  return { frames = most }
end

---The most heap in an hour of 100 lookups a second.
function cases.lookups(open, name)
  local list, random, before, most = resource[open](name), rows.random(1), meter.heap(), 0
  for tenth = 1, 36000 do
    for _ = 1, 10 do
      rows.read(list[random(1000000)])
    end
    resource.update(0.1)
    most = tenth % 601 == 0 and math.max(most, meter.heap() - before) or most
  end
  return { bytes = most }
end

---Instantiates a scene whose children are variants of ten bases, and reloads one of those.
function cases.scene(folder)
  local made, scene = meter.time(function()
    return resource.instantiate(folder .. "/scene.res")
  end)
  local reloaded = meter.time(function()
    return assert(resource.reload(folder .. "/1.res"))
  end)
  local last = scene.children[#scene.children]
  return { made = made, reloaded = reloaded, check = last.position.x + last.stats.hp }
end

return cases
