-- Seeded random sequences of calls, checked against a simple model of what each file should be.

local engine = require "engine"

local TEXTURES, MATERIALS = 4, 3

--- The same numbers on every Lua.
local function generator(seed)
  return function(count)
    seed = seed * 16807 % 2147483647
    return seed % count + 1
  end
end

local function run(seed, threads)
  local random, resource = generator(seed), require("resource").new({ threads = threads })
  local game = engine.new(resource, { mode = "async", placeholder = { handle = "checker" } })
  local disk, names, held, jobs = {}, {}, {}, {}
  -- For each texture: the color that is loaded, and who wants the load that is in flight.
  local loaded, wanted = {}, {}
  resource.configure({ idle_time = math.huge, sample_period = 1 })
  resource.mount({
    read = function(name)
      return disk[name]
    end,
  })

  local edits, colors = 0, {}
  local function edit(name)
    edits = edits + 1
    colors[name] = "color " .. edits
    disk[name] = engine.texture(colors[name])
  end
  for number = 1, TEXTURES do
    names[number] = number .. ".tex"
    held[names[number]] = resource.proxy(names[number] .. ":size")
    edit(names[number])
  end
  for number = 1, MATERIALS do
    disk[number .. ".mat"] = engine.material(names[number], names[number + 1])
  end

  local function arrive(name)
    loaded[name], wanted[name] = loaded[name] or colors[name], nil
  end
  local function want(name, who)
    if not loaded[name] then
      wanted[name] = wanted[name] or {}
      wanted[name][who] = true
    end
  end

  local actions = {
    function(name)
      local handle = resource.proxy(name).handle
      assert.equal(loaded[name] or "checker", handle == "checker" and handle or handle.color)
      assert.equal(loaded[name] and #loaded[name], held[name].width)
      want(name, "a read")
    end,
    function(name)
      resource.load(name)
      arrive(name)
    end,
    function(name)
      resource.unload(name)
      loaded[name], wanted[name] = nil, nil
    end,
    function(name)
      edit(name)
      assert.is_true(resource.reload(name))
      loaded[name] = loaded[name] and colors[name]
    end,
    function(name)
      jobs[#jobs + 1] = resource.request(name, { priority = random(3) })
      want(name, jobs[#jobs])
    end,
    function()
      local job = #jobs > 0 and table.remove(jobs, random(#jobs))
      for name, wishes in pairs(job and wanted or {}) do
        wishes[job] = nil
        wanted[name] = next(wishes) and wishes or nil
      end
      return job and job:cancel()
    end,
    function()
      resource.update(random(3) - 1)
      for name in pairs(wanted) do
        if resource.status(name) == "loaded" then
          arrive(name)
        end
      end
    end,
    function()
      local number = random(MATERIALS)
      local taken = resource.proxy(number .. ".mat").handle.taken
      for position, handle in ipairs(taken) do
        arrive(names[number + position - 1])
        assert.same({ color = loaded[names[number + position - 1]] }, handle)
      end
    end,
  }

  for _ = 1, 300 do
    actions[random(#actions)](names[random(TEXTURES)])
    for _, name in ipairs(names) do
      local expected = loaded[name] and "loaded" or wanted[name] and "loading" or "unloaded"
      assert.equal(expected, (resource.status(name)))
    end
    assert.equal(resource.stats().loaded, game.alive)
  end
  for _, job in ipairs(jobs) do
    assert.same({ 1, 1, 0 }, { job:wait() })
  end
  resource.close()
  assert.equal(0, game.alive)
end

describe("a file's life agrees with a model", function()
  for threads = 0, 2 do
    it("with " .. threads .. " threads", function()
      for seed = 1, 8 do
        run(seed * 7919 + threads, threads)
      end
    end)
  end
end)
