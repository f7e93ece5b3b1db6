-- The Lua half of server.c. Every file of a deploy holds its version; a broken one's is negative.
local resource = require "resource"

local TABLES = { "items.json", "quests.json", "mapped.res" }
local TARGETS = { "live", "live.zip" }

local steps = {}

local function deploy(version, rules)
  resource.save("source/items.json", { { version = version } })
  resource.save("source/quests.json", { { version = version } })
  resource.save("source/mapped.res", { { version = version }, resource.blob(("x"):rep(1100000)) })
  resource.save("source/same.json", { absent = resource.null, owner = "nobody" })
  local file = assert(io.open("source/rules.json", "w"))
  assert(file:write(rules) and file:close())
  for _, target in ipairs(TARGETS) do
    assert(resource.pack("source", target, { copy = { "rules.json", "same.json" } }))
  end
end

function steps.deploy(version)
  deploy(version, "[" .. version .. "]")
end

function steps.deploy_broken(version)
  deploy(version, "[" .. version)
end

local number, version, held, refusals

-- A third of the states each have an option, a mount or a failure that the others must not see.
function steps.open(own_number)
  number, refusals = own_number, 0
  resource.configure { idle_time = 10, null = number % 3 == 0 and "drop" or "keep" }
  resource.mount(TARGETS[number % 2 + 1], { snapshot = true })
  if number % 3 == 1 then
    resource.mount {
      read = function(name)
        return name == "same.json" and ('{ "absent": null, "owner": %d }'):format(number) or nil
      end,
    }
  elseif number % 3 == 2 then
    resource.register("rules.json", { load = error })
    assert(not pcall(resource.load, "rules.json"))
    resource.register("rules.json", {})
    resource.unload "rules.json"
  end
  held = resource.rows("items.json")[1]
  version = held.version
end

local function expect_one_version()
  for _, name in ipairs(TABLES) do
    local own = resource.rows(name)[1].version
    assert(own == version, ("%s has version %d, beside %d"):format(name, own, version))
  end
  assert(resource.proxy("rules.json")[1] == version and held.version == version)
  local same = resource.proxy "same.json"
  assert(same.owner == (number % 3 == 1 and number or "nobody"), "saw another state's mount")
  assert((same.absent == nil) == (number % 3 == 0), "saw another state's option")
end

local function refresh()
  local names, message = resource.refresh()
  if names then
    assert(held.version >= version, "went back, or took a broken deploy")
    version = held.version
  elseif message:find("rules.json", 1, true) then
    refusals = refusals + 1
  end
end

function steps.serve(pass)
  -- States move on at different times, so each reads beside others that have a later version.
  if (pass + number) % 2 == 0 then
    refresh()
  end
  expect_one_version()
  for _ = 1, 4 do
    resource.update(20)
    collectgarbage()
  end
  expect_one_version()
end

function steps.finish(last_version)
  refresh()
  expect_one_version()
  assert(version == last_version, "the last deploy was not taken")
  assert(refusals > 0, "no refresh named the broken file")
  assert(resource.stats().evictions > 0, "nothing was evicted, so this test proves less")
end

return steps
