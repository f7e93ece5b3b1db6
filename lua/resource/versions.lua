-- Makes a version of a file, by reading it and running its type's hooks, and disposes of one.

local core = require "resource.native"
local defer = require "resource.defer"
local types = require "resource.types"

local failures = defer "resource.failures"
local hooks = defer "resource.hooks"

local versions = {}

---The outcome of one load: data, or a failure.
---@class resource.Version
---@field spec resource.Type
---@field data? any A store, or what `load` returned.
---@field message? string Why there is no data.
---@field bytes? number What a hook has made it. Otherwise the store is asked.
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

---@param version resource.Version?
---@return number
function versions.bytes(version)
  return version and version.data and (version.bytes or core.describe(version.data)) or 0
end

---Makes a store the data of a version that is not in place, or raises `message`.
---@param file resource.File
---@param version resource.Version
---@param store resource.Store?
---@param message string?
---@return boolean is_built
function versions.set_store(file, version, store, message)
  core.release(version.data)
  version.data = store or error(message, 0)
  if (version.spec.null or file.manager.config.null) == "drop" then
    core.drop_nulls(store)
  end
  return (select(2, core.describe(store)))
end

---@param file resource.File
---@param version resource.Version
---@param fetch resource.Fetch
---@return boolean is_built
local function read(file, version, fetch)
  local origin, store, message = fetch(file)
  version.origin = origin
  if version.spec.evaluate or origin and origin:names()[2] then
    local manager = file.manager
    manager.composed = manager.composed or setmetatable({}, { __mode = "k" })
    manager.composed[file] = true
  end
  return versions.set_store(
    file,
    version,
    store,
    message and failures.of_read(file, version, message)
  )
end

---@param spec resource.Type
---@return boolean
function versions.has_hooks(spec)
  return (spec.make or spec.evaluate or spec.build or spec.load) ~= nil
end

---Makes a version, without putting it in place. A failure is a version too.
---@param file resource.File
---@param fetch resource.Fetch
---@param spec? resource.Type The file's own when absent.
---@return resource.Version
function versions.make(file, fetch, spec)
  spec = spec or types.of(file)
  local manager, version = file.manager, { spec = spec, serial = 0 }
  local reads = versions.has_hooks(spec)
    and { watch = spec.reads == false and "nothing" or "all", files = {} }
  -- Loaded first, as that may raise.
  local run_hooks, depth, failed_hook = reads and hooks.run, #manager.building + 1, nil
  manager.building[depth] = file
  local is_ok, result = core.protect(read, file, version, fetch)
  local has_run = is_ok and reads
  if has_run and run_hooks then
    is_ok, result, failed_hook = run_hooks(file, version, result, reads)
  end
  manager.building[depth] = nil
  if has_run then
    hooks.finish(file, version, reads)
  end
  version.serial = versions.next_serial(manager)
  if not is_ok then
    versions.fail(file, version, failures.of_load(file, spec, result, failed_hook))
  end
  return version
end

---Frees a version that is not in place.
---@param file resource.File
---@param version resource.Version
function versions.dispose(file, version)
  local data, needs_unload = version.data, version.needs_unload
  version.data, version.needs_unload, version.caches = nil, nil, nil
  core.release(data)
  if needs_unload then
    hooks.call(file, version, "unload", data, file.name)
  end
end

---Makes a failure of a version that is not in place.
---@param file resource.File
---@param version resource.Version
---@param message string
function versions.fail(file, version, message)
  version.message = message
  versions.dispose(file, version)
end

return versions
