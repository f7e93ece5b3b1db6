-- Runs the hooks of a file's type.

local arguments = require "resource.arguments"
local calls = require "resource.calls"
local core = require "resource.native"
local errors = require "resource.errors"
local proxies = require "resource.proxies"
local recording = require "resource.recording"
local stores = require "resource.stores"
local versions = require "resource.versions"

-- Loaded now: when loaders nest too deeply, Lua has no stack left to compile a module.
require "resource.failures"

local hooks = {}

-- Loaders that read files whose loaders read others. Each takes three of the 200 nested C calls
-- that Lua allows.
local MAX_NESTING = 64

local HOOKS = { "make", "evaluate", "build", "load", "size" }
local IS_RUN_BY_PACK = { evaluate = true, build = true }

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
  versions.set_store(file, version, core.store(built, require("resource.expand").to_reference))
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
    version.bytes = versions.bytes(version)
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
    local is_copied, tree = core.protect(stores.copy, file, version.data)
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

---Runs the hooks of a version that has been read. It never raises.
---@param file resource.File
---@param version resource.Version
---@param is_built boolean Whether `pack` has run some of them.
---@param reads resource.Recording
---@return boolean is_ok, any raised, string? hook The hook, if the fault is its own.
function hooks.run(file, version, is_built, reads)
  local is_ok, result, failed_hook, has_begun = true, nil, nil, false
  for position = 1, #HOOKS do
    local hook = HOOKS[position]
    if is_ok and version.spec[hook] and not (is_built and IS_RUN_BY_PACK[hook]) then
      if not has_begun then
        has_begun, is_ok, result = true, core.protect(recording.begin, file.manager, reads)
      end
      if is_ok then
        is_ok, result, failed_hook = run_hook(file, version, hook)
      end
    end
  end
  return is_ok, result, failed_hook
end

---Follows `run`, once the file is no longer being built.
---@param file resource.File
---@param version resource.Version
---@param reads resource.Recording
function hooks.finish(file, version, reads)
  recording.finish(file.manager, reads)
  reads.files[file] = nil
  version.dependencies, version.folders = core.list_keys(reads.files), reads.folders
  version.has_handles = version.spec.unload ~= nil
  for _, dependency in ipairs(version.dependencies) do
    version.has_handles = version.has_handles or dependency.data and dependency.version.has_handles
  end
end

---@param file resource.File
function hooks.refuse_cycle(file)
  local building, chain, repeats = file.manager.building, {}, 0
  for _, other in ipairs(building) do
    repeats = repeats + (other == file and 1 or 0)
    chain[#chain + 1] = repeats > 0 and other.name or nil
  end
  -- A finalizer may need the file whose loader it has interrupted, and gets a load of its own.
  if repeats > 1 or repeats == 1 and not core.is_in_finalizer() then
    errors.raise("a cycle of loaders: %s -> %s", table.concat(chain, " -> "), file.name)
  elseif building[MAX_NESTING] and (file.remake or not file.version) then
    errors.raise("%s: loaders nest deeper than the limit of %d", file.name, MAX_NESTING)
  end
end

---Calls one of a type's hooks outside a load. What it raises is kept for the end of the call.
---@param file resource.File
---@param version resource.Version
---@param hook "unload"|"in_use"
---@param ... any
---@return boolean is_ok, any result
function hooks.call(file, version, hook, ...)
  local is_ok, result = calls.game(version.spec[hook], ...)
  if not is_ok then
    calls.keep_error(file.manager, ("%s: %s: %s"):format(file.name, hook, errors.text_of(result)))
  end
  return is_ok, result
end

return hooks
