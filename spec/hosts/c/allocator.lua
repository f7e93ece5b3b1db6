-- The Lua half of allocator.c. Each step must give right values or raise, however little memory
-- there is, and must work in full when it is run again with enough.
local resource, job

-- Debian's LuaJIT crashes if memory runs out in compiled code.
if package.loaded.jit then
  package.loaded.jit.off()
end

local handles = {} -- Counts how often each loader's result was unloaded.
local SAMPLE = { name = "sample", list = { 1, 2.5, "three" }, nested = { [7] = { deep = true } } }

local function is_sample(value)
  return value.name == "sample" and value.list[3] == "three" and value.nested[7].deep == true
end

local function orc()
  return resource.proxy "orc.prefab"
end

local steps = {
  function()
    resource = require "resource"
  end,
  function()
    local manager = resource.new()
    manager.mount "data"
    assert(#manager.list() == 4)
    manager.close()
  end,
  function()
    assert(is_sample(resource.proxy "sample.res"))
    assert(orc().sprite.sheet.nested[7].deep == true)
    assert(tostring(orc().stats) == "orc.prefab:stats")
  end,
  function()
    local count = 0
    for key, value in resource.pairs(resource.proxy "wide.res") do
      assert(key == "key " .. value)
      count = count + 1
    end
    assert(count == 80)
  end,
  function()
    assert(is_sample(resource.copy(resource.proxy "sample.res")))
    assert(is_sample(resource.plain "sample.res"))
    assert(resource.proxy("sample.res").bytes:string() == "some bytes")
  end,
  function()
    assert(is_sample(resource.decode(resource.encode(SAMPLE))))
    assert(is_sample(resource.decode(resource.encode(SAMPLE, "lua"), "lua")))
  end,
  function()
    local entity = resource.instantiate("orc.prefab", { stats = { hp = 5 } })
    assert(entity.stats.hp == 5 and entity.stats.atk == 3 and orc().stats.hp == 30)
    assert(resource.patch(orc().stats, { atk = 4 }).hp == 30)
  end,
  function()
    local texture = resource.load "wall.texture"
    assert(texture.width == 16)
    assert(resource.reload(texture))
    assert(texture.width == 16)
    resource.unload(texture)
  end,
  function()
    job = resource.request { "orc.prefab", "wall.texture" }
    job:wait()
    resource.update(1)
    assert(resource.load("wall.texture").width == 16 and orc().stats.hp == 30)
    resource.update(1000)
  end,
}

local function write_files()
  local wide = {}
  for index = 1, 80 do
    wide["key " .. index] = index
  end
  local sample = resource.copy(SAMPLE)
  sample.bytes = resource.blob "some bytes"
  resource.save("data/sample.res", sample)
  resource.save("data/wide.res", wide)
  resource.save("data/wall.texture", { width = 16 })
  resource.save("data/orc.prefab", {
    stats = { hp = 30, atk = 3 },
    sprite = { sheet = resource.ref "sample.res" },
  })
end

local function open_files()
  if #resource.list "data" == 0 then
    write_files()
  end
  resource.mount "data"
  resource.register("texture", {
    load = function(tree)
      local texture = { width = tree.width, id = #handles + 1 }
      handles[texture.id] = 0
      return texture
    end,
    unload = function(texture)
      handles[texture.id] = handles[texture.id] + 1
    end,
  })
end

local host = { count = #steps }

function host.load_modules()
  resource = require("resource").new()
  open_files()
  for step = 2, #steps do
    steps[step]()
  end
  resource.close()
  job = nil
end

function host.prepare(step)
  -- If memory runs out in the first long string that Lua 5.4 builds, it can never build another.
  assert(("x"):rep(8192))
  if step > 1 then
    steps[1]()
    open_files()
  end
  collectgarbage()
end

function host.run(step)
  steps[step]()
end

function host.recover(step)
  if step == 1 then
    -- Lua 5.1 and LuaJIT leave a mark on each module that failed, and refuse to try it again.
    for name, module in pairs(package.loaded) do
      if type(module) == "userdata" or type(module) == "number" then
        package.loaded[name] = nil
      end
    end
    steps[1]()
    open_files()
  end
  collectgarbage()
  if job then
    job:wait()
  end

  -- Reads do not retry a file that failed, whatever the cause.
  for _, name in ipairs(resource.list()) do
    if resource.status(name) == "failed" then
      resource.load(name)
    end
  end
  for _, again in ipairs(steps) do
    again()
  end
  resource.close()
  for _, unloads in ipairs(handles) do
    assert(unloads <= 1, "a handle was unloaded twice")
  end
end

return host
