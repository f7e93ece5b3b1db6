-- The first release, built from git, as a contender.

local system = require "bench.system"

local release = {}

local COMMIT = "5579c7f"
local FOLDER = "build/bench/" .. COMMIT

---The settings under which a Lua finds a build of the library.
---@param top string
---@param version string
---@param is_alone? boolean Whether it is found without its Lua files.
---@return string[]
local function settings(top, version, is_alone)
  local suffix = version == "5.4" and "_5_4" or ""
  local own = is_alone and "" or ("%s/lua/?.lua;%s/lua/?/init.lua;"):format(top, top)
  return {
    ("LUA_PATH%s=%s./?.lua;./?/init.lua"):format(suffix, own),
    ("LUA_CPATH%s=%s/build/release/%s/?.so;;"):format(suffix, top, version),
  }
end

---A job that runs the words of a command with the release's library, or with ours.
---@param label "release"|"ours"
---@param lua string
---@param words (string|number)[]
---@param is_alone? boolean
---@return bench.Job
function release.job(label, lua, words, is_alone)
  local version, top = lua == "luajit" and "5.1" or "5.4", label == "release" and FOLDER or "."
  if not system.size(("%s/build/release/%s/resource.so"):format(top, version)) then
    local build = "mkdir -p $0 && git archive $1 | tar -x -C $0 && make -C $0 LUA_VERSION=$2 >&2"
    system.run({ "sh", "-c", build, FOLDER, COMMIT, version })
  end
  local job = settings(top, version, is_alone) --[[@as bench.Job]]
  job.label, job.is_command = label, true
  return table.move(words, 1, #words, #job + 1, job)
end

return release
