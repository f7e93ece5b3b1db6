-- Reads files as tools need them: built, but without `load` hooks, which may need an engine.

local arguments = require "resource.arguments"
local calls = require "resource.calls"
local core = require "resource.native"
local errors = require "resource.errors"
local files = require "resource.files"
local managers = require "resource.manager"
local mounts = require "resource.mounts"
local settings = require "resource.settings"
local stores = require "resource.stores"
local types = require "resource.types"
local versions = require "resource.versions"

local data = {}

local RUNTIME_FIELDS = { "load", "unload", "size", "in_use", "mode", "placeholder", "reads" }

---@param spec resource.Type
---@return resource.Type
local function without_runtime_hooks(spec)
  local bare = arguments.entries(spec)
  for _, field in ipairs(RUNTIME_FIELDS) do
    bare[field] = nil
  end
  return bare
end

---A version of the file that is not put in place. The caller releases its data, if it has one.
---It is made in the game's own manager, so that `build` reads other files as it does in the game.
---@param manager resource.Manager
---@param name string
---@param fetch? resource.Fetch
---@return resource.Version, resource.File
function data.make(manager, name, fetch)
  local file = core.file_of(errors.check(files.find(manager, name)))
  local as_data = without_runtime_hooks(types.of(file))
  return calls.run(manager, versions.make, file, fetch or versions.read_now, as_data), file
end

---@param manager resource.Manager
---@param name string
---@return table
local function built_tree(manager, name)
  local version, file = data.make(manager, name)
  if not version.data then
    -- The caller's manager adds the same start again.
    local start, message = name .. ": build: ", version.message --[[@as string]]
    local is_repeated = message:sub(1, #start) == start and not version.spec.evaluate
    error(is_repeated and message:sub(#start + 1) or message, 0)
  end
  local tree = stores.copy(file, version.data)
  core.release(version.data)
  return tree
end

---Calls `work` while the mounts are `list`.
---@param manager resource.Manager
---@param list resource.Mounted[]
---@param work function
---@param ... any
---@return any, any
function data.with_mounts(manager, list, work, ...)
  local before = manager.mounts
  if list == before then
    return work(...)
  end
  mounts.apply(manager, list)
  local is_ok, first, second = core.protect(work, ...)
  mounts.apply(manager, before)
  if not is_ok then
    error(first, 0)
  end
  return first, second
end

---A new manager that reads `list` with the types of `manager`, less their runtime hooks.
---@param manager resource.Manager
---@param list resource.Mounted[]
---@return resource.Manager
function data.manager(manager, list)
  local bare, config = managers.new(), arguments.entries(manager.config)
  config.live_edits = nil
  settings.apply(bare, config, "new")
  local function build(_, name)
    return data.with_mounts(manager, list, built_tree, manager, name)
  end
  local function evaluate(file)
    return build(nil, file.name)
  end
  local registry = { specs = {}, globs = manager.types.registry.globs }
  for key, spec in next, manager.types.registry.specs do
    local own = without_runtime_hooks(spec)
    own.evaluate, own.build =
      own.evaluate and evaluate, not own.evaluate and own.build and build or nil
    registry.specs[key] = own
  end
  bare.types = types.new(bare.types.find_projects, registry)
  mounts.apply(bare, list)
  return bare
end

---@param is_ok boolean
---@param result any
---@return boolean, any
local function without_blame(is_ok, result)
  if is_ok then
    return true, result
  end
  local message = errors.without_blame(result)
  -- This is how the stand-alone interpreter passes on Ctrl-C.
  if message:find("interrupted!$") then
    error(result, 0)
  end
  return false, message
end

---`pcall`, with messages that blame no line of the caller: they are findings, not its faults.
---@param work function
---@param ... any
---@return boolean is_ok, any result_or_message
function data.attempt(work, ...)
  return without_blame(core.protect(work, ...))
end

return data
