-- Usage: lua live_model.lua FIRST_SEED COUNT
-- Seeded sequences of calls on live tables, checked against `shadow` after each.

local module = require "resource"
local shadow = require "shadow"

if jit then
  -- Hooks do not fire in compiled code.
  jit.off(true, true)
end

local NAMES, KEYS, STEPS = { "a.res", "b.res", "c.made" }, { 1, 2, "x", "y" }, 60

--- The same numbers on every Lua.
local function generator(seed)
  return function(count)
    seed = seed * 16807 % 2147483647
    return seed % count + 1
  end
end

--- A tree that keeps much of `old`. Its values are few, so equal subtrees are common.
local function vary(random, old, depth)
  local tree = {}
  for _, key in ipairs(KEYS) do
    local roll, own = random(10), type(old) == "table" and old[key] or nil
    if depth < 3 and (roll <= 2 or roll <= 8 and type(own) == "table" or not old and roll <= 5) then
      tree[key] = vary(random, type(own) == "table" and own or nil, depth + 1)
    elseif roll <= 9 then
      tree[key] = roll <= 7 and type(own) == "number" and own or random(3)
    end
  end
  for position = 3, depth == 0 and random(3) == 1 and 70 or 0 do
    tree[position] = { x = random(2) }
  end
  return tree
end

local function on_collection(work)
  if newproxy then
    getmetatable(newproxy(true)).__gc = work
  else
    setmetatable({}, { __gc = work })
  end
end

--- With `is_hostile`, finalizers and loaders call the library too, and a debug hook raises.
local function run(seed, is_hostile)
  local random, chance = generator(seed * 7919), generator(seed * 104729)
  local resource = module.new({ threads = 0, idle_time = 3, sample_period = 1 })
  local base, mod, is_modded, is_broken = {}, {}, false, false
  local held, faults, is_over, is_quiet, is_interrupted, alive = {}, {}, false, false, false, 0

  local function source_of(name)
    return is_modded and mod[name] or base[name]
  end
  --- A file of the type `made` has the root of `a.res` at `x`, which its loader reads.
  local function stored(name)
    local tree = source_of(name)
    return name == "c.made" and { tree[1], tree[2], x = source_of "a.res", y = tree.y } or tree
  end
  local model = shadow.new(stored)

  local function mount_of(trees)
    return {
      read = function(name)
        return trees[name] and module.encode(trees[name])
      end,
    }
  end
  local mod_mount = mount_of(mod)
  for _, name in ipairs(NAMES) do
    base[name] = vary(random, nil, 0)
  end
  mod["a.res"], mod["c.made"] = vary(random, base["a.res"], 0), vary(random, base["c.made"], 0)
  resource.mount(mount_of(base))

  local function pick_path(roll)
    local name, keys = NAMES[roll(#NAMES)], {}
    for _ = 1, roll(4) - 1 do
      local longer = shadow.below(keys, KEYS[roll(#KEYS)])
      keys = model:tree_at(name, longer) and longer or keys
    end
    return name, keys
  end

  --- What a finalizer or a loader does in the middle of another call.
  local function intrude(may_read)
    local name, roll = NAMES[chance(#NAMES)], chance(6)
    if is_quiet or is_over then
      return
    elseif roll == 1 then
      resource.reload(name)
    elseif roll == 2 then
      resource.request(name)
    elseif may_read then
      local read = ({ resource.get, resource.rows, resource.proxy, resource.load })[roll - 2]
      local value = read(name)
      for _ = 1, 3 do
        value = value[KEYS[chance(#KEYS)]]
        if type(value) == "number" or not value then
          return assert(not value or value <= 3 or value > 100, "a wrong value")
        end
      end
    end
  end

  local is_freed = {}
  resource.register("made", {
    load = function(tree)
      assert(not is_broken, "broken")
      local made = { tree[1], tree[2], x = resource.copy(resource.proxy "a.res"), y = tree.y }
      if is_hostile and chance(4) == 1 then
        intrude(false)
      end
      alive = alive + 1
      return made
    end,
    unload = function(made)
      faults[#faults + 1] = is_freed[made] and "freed twice" or nil
      is_freed[made], alive = true, alive - 1
    end,
  })

  local function arm()
    on_collection(function()
      local is_ok, message = pcall(intrude, true)
      faults[#faults + 1] = not (is_ok or tostring(message):find("ran too long")) and message or nil
      return is_over or arm()
    end)
  end

  --- Calls `work` to its end, after a call that a watchdog may have stopped anywhere.
  local function call(work, ...)
    if is_hostile and not is_quiet and chance(3) == 1 then
      local script, has_fired = coroutine.create(work), false
      debug.sethook(script, function()
        if not has_fired and coroutine.running() == script then
          has_fired, is_interrupted = true, true
          error "ran too long"
        end
      end, "", chance(400))
      coroutine.resume(script, ...)
      debug.sethook(script)
      debug.sethook()
      for _, name in ipairs(NAMES) do
        assert(resource.status(name) ~= "failed" or resource.load(name))
      end
    end
    return work(...)
  end

  local function hold(real, node)
    held[math.min(#held + 1, random(8))] = { real = real, node = node }
  end
  local function pick_held()
    return held[random(#held + 1)]
  end
  local function set_modded(is_wanted)
    is_modded = is_wanted
    call(function()
      if is_wanted then
        resource.mount(mod_mount)
      else
        -- The call that was stopped may have unmounted it.
        pcall(resource.unmount, mod_mount)
      end
    end)
  end

  local actions = {
    function()
      local name, keys = pick_path(random)
      hold(call(resource.get, shadow.path(name, keys)), model:get(name, keys))
    end,
    function()
      local name, keys = pick_path(random)
      local key = KEYS[random(#KEYS)]
      local row = call(function()
        return resource.rows(shadow.path(name, keys))[key]
      end)
      local expected = model:tree_at(name, keys)[key]
      if type(expected) == "table" then
        hold(row, model:get(name, shadow.below(keys, key)))
      else
        assert(row == expected, "rows gave a wrong value")
      end
    end,
    function()
      local name, keys = pick_path(random)
      local proxy = resource.proxy(shadow.path(name, keys))
      for key, expected in pairs(model:tree_at(name, keys)) do
        local value = call(function()
          return proxy[key]
        end)
        local path = shadow.path(name, shadow.below(keys, key))
        assert(value == (type(expected) == "table" and resource.proxy(path) or expected), path)
      end
    end,
    -- Holds a nested table in place of the one around it.
    function()
      local own, key = pick_held(), KEYS[random(#KEYS)]
      if own and type(own.node.entries[key]) == "table" then
        own.real, own.node = own.real[key], own.node.entries[key]
      end
    end,
    function()
      return held[1] and table.remove(held, random(#held))
    end,
    function()
      local own, key, value = pick_held(), KEYS[random(#KEYS)], random(4) > 1 and 100 + random(9)
      if own then
        own.real[key], own.node.entries[key], own.node.is_written = value or nil, value or nil, true
      end
    end,
    function()
      local own, key = pick_held(), KEYS[random(#KEYS)]
      if own and type(own.node.entries[key]) == "number" then
        local real, node = resource.patch(own.real, { [key] = 200 }), own.node
        if model:is_live(node) then
          node = { entries = {} }
          for other, value in pairs(own.node.entries) do
            node.entries[other] = value
          end
        end
        node.entries[key] = 200
        hold(real, node)
      end
    end,
    function()
      collectgarbage(random(3) == 1 and "collect" or "step")
    end,
    function()
      for _ = 1, random(6) do
        call(resource.update, 1)
      end
    end,
    function()
      local trees, name = is_modded and mod or base, NAMES[random(#NAMES)]
      trees = trees[name] and trees or base
      trees[name] = vary(random, trees[name], 0)
      assert(call(resource.reload, name))
      model:reload()
    end,
    function()
      is_quiet = true
      resource.load "c.made"
      resource.update(0)
      local trees = is_modded and mod or base
      local good = trees["a.res"]
      trees["a.res"], is_broken = vary(random, good, 0), true
      assert(not resource.reload "a.res")
      trees["a.res"], is_broken, is_quiet = good, false, false
    end,
    function()
      set_modded(not is_modded)
      model:reload()
    end,
    function()
      if random(4) == 1 then
        is_quiet = true
        for _, name in ipairs(NAMES) do
          resource.unload(name)
        end
        is_quiet = false
        model:unload()
      end
    end,
  }

  local function step()
    actions[random(#actions)]()
    assert(not faults[1], faults[1])
    if model:check(held) then
      -- A write lasts only while its table is held, so those that are not must really go.
      is_quiet = true
      for _ = 1, 4 do
        collectgarbage()
      end
      is_quiet = false
    end
  end

  for _ = 1, is_hostile and 3 or 0 do
    arm()
  end
  -- The collector's pace varies with the seed, and must make no difference.
  if _VERSION == "Lua 5.4" then
    collectgarbage(seed % 5 == 0 and "generational" or "incremental")
  end
  collectgarbage("setpause", ({ 200, 130, 110 })[seed % 3 + 1])
  collectgarbage("setstepmul", seed % 7 == 0 and 400 or 200)
  local is_ok, message = pcall(function()
    for _ = 1, STEPS do
      step()
    end
    is_over = true
    resource.close()
    assert(alive == 0 or is_interrupted, "a handle was never freed")
  end)
  is_over = true
  if not is_ok then
    error(("seed %d: %s"):format(seed, tostring(message)), 0)
  end
end

local first, count = ...
for seed = tonumber(first), first + count - 1 do
  run(seed, seed % 2 == 0)
end
print(count .. " seeds passed")
