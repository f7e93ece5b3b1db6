-- The Lua half of lifecycle.c. Two worlds hold files of the same names with different values.
local resource = require "resource"

local steps = {}
local names, job, loads, big_blob

function steps.queue(world)
  resource.configure { threads = 2 }
  resource.mount("world" .. world)
  loads = 0
  resource.register("chunk", {
    load = function(chunk)
      assert(chunk.world == world, "a loader was given another state's file")
      loads = loads + 1
      return chunk
    end,
  })
  names = resource.list "chunks"
  job = resource.request(names)
  big_blob = resource.proxy("big.res").bytes
end

function steps.finish_some()
  resource.load(names[#names])
  resource.update(0.016)
end

function steps.finish(world)
  job:wait()
  local done, total, failed = job:progress()
  assert(done == #names and total == #names and failed == 0, "the job did not load every file")
  assert(loads == #names, "a file was not loaded exactly once")
  for _, name in ipairs(names) do
    assert(resource.status(name) == "loaded")
    assert(resource.proxy(name).world == world, "read another state's file")
  end
  assert(big_blob:string(-1, -1) == tostring(world), "read another state's blob")
end

function steps.load_again_and_close(world)
  for _, name in ipairs(names) do
    resource.unload(name)
  end
  loads = 0
  job = resource.request(names)
  steps.finish(world)
  resource.close()
end

-- Leaves a coroutine suspended in the middle of a walk.
function steps.suspend()
  steps.suspended = coroutine.wrap(function()
    for _, row in resource.ipairs(resource.proxy(names[1]).rows) do
      coroutine.yield(row.id)
    end
  end)
  assert(steps.suspended() == 1)
end

local mistakes = {
  function()
    error "a mistake in the game's own code"
  end,
  function()
    return resource.proxy("absent.json").field
  end,
  function()
    return resource.proxy("malformed.json").field
  end,
  function()
    resource.proxy(names[1]).world = 0
  end,
  function()
    local cycle = { text = ("x"):rep(1000) }
    cycle.self = cycle
    resource.encode(cycle)
  end,
  function()
    resource.register("res", { load = error })
    resource.unload "big.res"
    resource.load "big.res"
  end,
}

function steps.raise(turn)
  mistakes[turn % #mistakes + 1]()
end

return steps
