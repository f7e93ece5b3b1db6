-- Makes a version of a file, by reading it and running its type's hooks, and disposes of one.

local arguments = require "resource.arguments"
local calls = require "resource.calls"
local core = require "resource.native"
local errors = require "resource.errors"
local faults = require "resource.faults"
local proxies = require "resource.proxies"
local recording = require "resource.recording"
local references = require "resource.references"
local types = require "resource.types"

local versions = {}

---The outcome of one load: data, or a failure.
---@class resource.Version
---@field spec resource.Type
---@field data? any A store, or what `load` returned.
---@field message? string Why there is no data.
---@field bytes number
---@field serial integer Higher than that of any version that it read.
---@field origin? resource.Origin
---@field dependencies? resource.File[] The files that its hooks read.
---@field folders? table<string, string> The folders that they listed, each with what it held.
---@field has_handles? boolean Whether it has an `unload`, or was made from a file that has.
---@field needs_unload? boolean
---@field caches? table<string, table>

---@alias resource.Fetch fun(file: resource.File): resource.Origin, resource.Store?, string?

---Whether a load may map its file. A watched file is expected to be overwritten.
---@param manager resource.Manager
---@return boolean
function versions.may_map(manager)
  return manager.config.mmap == true and not manager.watcher
end

---@type resource.Fetch
function versions.read_now(file)
  local manager = file.manager
  local options = types.options(manager, types.of(file))
  return manager.io:load(manager.host, file.name, options, versions.may_map(manager), false)
end

---A number that is higher than any before, for a version or a ticket.
---@param manager resource.Manager
---@return integer
function versions.next_serial(manager)
  manager.serial = manager.serial + 1
  return manager.serial
end

---A table for what is worked out from a version, and lasts as long as that is in place.
---@param version resource.Version
---@param name string
---@return table
function versions.cache(version, name)
  version.caches = version.caches or {}
  version.caches[name] = version.caches[name] or {}
  return version.caches[name]
end

---Plain tables from a store that is not, or not yet, the file's data.
---@param file resource.File
---@param store resource.Store
---@return table
function versions.copy(file, store)
  local tree, kind, cause, trail = core.copy_store(store, file)
  return tree or errors.raise(faults.describe(file.root, kind, cause, trail))
end

---@param file resource.File
---@param version resource.Version
---@param store resource.Store?
---@param message string?
---@return boolean is_built
local function set_store(file, version, store, message)
  core.release(version.data)
  version.data = store or error(message, 0)
  if (version.spec.null or file.manager.config.null) == "drop" then
    core.drop_nulls(store)
  end
  local size, is_built = core.describe(store)
  version.bytes = size
  return is_built
end

---@param file resource.File
---@param version resource.Version
---@param fetch resource.Fetch
---@return boolean is_built
local function read(file, version, fetch)
  local origin, store, message = fetch(file)
  version.origin = origin
  if message and origin:is_found() and types.syntax_of(version.spec, file.name) == "lua" then
    message = message .. types.SCRIPT_HINT
  elseif message and references.doubtful[file] and not origin:is_found() then
    local hint = "%s (%s has a $ref to it: %s)"
    message = hint:format(message, references.doubtful[file], core.MARKERS_HINT)
  end
  return set_store(file, version, store, message)
end

---@param result any
---@param cause any
local function expect_tree(result, cause)
  if not result and type(cause) == "string" then
    error(cause, 0)
  elseif not (proxies.is_plain(result) or proxies.is_proxy(result)) then
    local what = type(result) == "table" and "a table with a metatable" or errors.show(result)
    error(("must return a plain table, with any handle inside it, not %s"):format(what), 0)
  end
end

---@param file resource.File
---@param version resource.Version
---@param built any
---@param cause any
local function accept_built(file, version, built, cause)
  expect_tree(built, cause)
  if proxies.is_proxy(built) then
    error("must return a plain table, not a proxy", 0)
  end
  -- Stored as `pack` would store it, so that packed and loose files behave alike.
  set_store(file, version, core.store(built, require("resource.expand").to_reference))
end

---What becomes of the results of each hook.
---@type table<string, fun(file: resource.File, version: resource.Version, result: any, cause: any)>
local ACCEPT = {
  make = function(_, version, data)
    core.release(version.data)
    version.data, version.bytes = data, 0
  end,
  evaluate = accept_built,
  build = accept_built,
  load = function(_, version, loaded, cause)
    expect_tree(loaded, cause)
    local store = version.data
    version.data, version.needs_unload = loaded, version.spec.unload ~= nil
    core.release(store)
  end,
  size = function(_, version, bytes)
    if not arguments.AMOUNT.accepts(bytes) or bytes >= 2 ^ 53 then
      error("must return a number of bytes, not " .. errors.show(bytes), 0)
    end
    -- Fractions would leave rounding errors in the manager's total.
    version.bytes = math.ceil(bytes)
  end,
}

---The steps are protected one after another, not one within another, so that loaders can nest.
---@param file resource.File
---@param version resource.Version
---@param hook string
---@return boolean is_ok, any raised, string? hook The hook, if the fault is its own.
local function run_hook(file, version, hook)
  local is_own = hook == "make" or hook == "evaluate"
  local input, name = version.data, nil ---@type any, any
  if is_own then
    input, name = file, version
  elseif hook == "build" or hook == "load" then
    local is_copied, tree = core.protect(versions.copy, file, version.data)
    if not is_copied then
      return false, tree
    end
    input, name = tree, file.name
  end
  local is_ok, result, cause
  -- A file that has a version is in the middle of a reload, and a view's maker is the library's.
  if file.version or hook == "make" then
    is_ok, result, cause = calls.game(version.spec[hook], input, name)
  else
    is_ok, result, cause = calls.between_changes(file.manager, version.spec[hook], input, name)
  end
  if is_ok then
    is_ok, result = core.protect(ACCEPT[hook], file, version, result, cause)
  end
  return is_ok, result, not is_own and hook or nil
end

---@param file resource.File
---@param version resource.Version
---@param reads resource.Recording
local function set_dependencies(file, version, reads)
  reads.files[file] = nil
  version.dependencies, version.folders = core.list_keys(reads.files), reads.folders
  version.has_handles = version.spec.unload ~= nil
  for _, dependency in ipairs(version.dependencies) do
    version.has_handles = version.has_handles or dependency.data and dependency.version.has_handles
  end
end

local HOOKS = { "make", "evaluate", "build", "load", "size" }
local IS_RUN_BY_PACK = { evaluate = true, build = true }

---Makes a version, without putting it in place. A failure is a version too.
---@param file resource.File
---@param fetch resource.Fetch
---@param spec? resource.Type The file's own when absent.
---@return resource.Version
function versions.make(file, fetch, spec)
  spec = spec or types.of(file)
  local manager, version = file.manager, { spec = spec, bytes = 0, serial = 0 }
  local reads = { watch = spec.reads == false and "nothing" or "all", files = {} }
  local depth = #manager.building + 1
  manager.building[depth] = file
  local is_ok, result = core.protect(read, file, version, fetch)
  local is_built, has_hooks, failed_hook = result, false, nil
  for position = 1, #HOOKS do
    local hook = HOOKS[position]
    if is_ok and spec[hook] and not (is_built and IS_RUN_BY_PACK[hook]) then
      if not has_hooks then
        has_hooks, is_ok, result = true, core.protect(recording.begin, manager, reads)
      end
      if is_ok then
        is_ok, result, failed_hook = run_hook(file, version, hook)
      end
    end
  end
  manager.building[depth] = nil
  recording.finish(manager, reads)
  if has_hooks then
    set_dependencies(file, version, reads)
  end
  version.serial = versions.next_serial(manager)
  if not is_ok then
    local message = errors.text_of(result)
    if failed_hook then
      message = ("%s: %s: %s"):format(file.name, failed_hook, message)
    elseif not (spec.make or message:find(file.name, 1, true)) then
      message = file.name .. ": " .. message
    end
    versions.fail(file, version, message)
  end
  return version
end

---Calls one of a type's hooks outside a load. What it raises is kept for the end of the call.
---@param file resource.File
---@param version resource.Version
---@param hook "unload"|"in_use"
---@param ... any
---@return boolean is_ok, any result
function versions.call_hook(file, version, hook, ...)
  local is_ok, result = calls.game(version.spec[hook], ...)
  if not is_ok then
    calls.keep_error(file.manager, ("%s: %s: %s"):format(file.name, hook, errors.text_of(result)))
  end
  return is_ok, result
end

---Frees a version that is not in place.
---@param file resource.File
---@param version resource.Version
function versions.dispose(file, version)
  local data, needs_unload = version.data, version.needs_unload
  version.data, version.needs_unload, version.caches = nil, nil, nil
  core.release(data)
  if needs_unload then
    versions.call_hook(file, version, "unload", data, file.name)
  end
end

---Makes a failure of a version that is not in place.
---@param file resource.File
---@param version resource.Version
---@param message string
function versions.fail(file, version, message)
  version.message, version.bytes = message, 0
  versions.dispose(file, version)
end

return versions
