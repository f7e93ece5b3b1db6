-- Makes a version of a file, puts it in place, and disposes of it.

local Runtime = require "resource.proxy.runtime"
local Stored = require "resource.proxy.stored"
local arguments = require "resource.arguments"
local compat = require "resource.compat"
local core = require "resource.native"
local errors = require "resource.errors"
local events = require "resource.life.events"
local expand = require "resource.proxy.expand"
local files = require "resource.files"
local idle = require "resource.life.idle"
local metatables = require "resource.proxy.metatables"
local queue = require "resource.queue"
local reads = require "resource.life.reads"
local sampling = require "resource.life.sampling"
local types = require "resource.types"
local warming = require "resource.proxy.warming"

compat.interpret_next()

local versions = {}

---The outcome of one load: data, or a failure.
---@class resource.Version
---@field spec resource.Type
---@field source? resource.Source
---@field message? string Why there is no source.
---@field loaded? table What `load` returned, until `unload` has been given it.
---@field bytes number
---@field origin? resource.Origin
---@field recording? resource.Recording The files that its hooks read.
---@field serial integer Higher than that of any version that it read.
---@field plain? table<resource.Proxy, table> What `plain` has made of it.
---@field has_handles? boolean Whether it has an `unload`, or was made from a file that has.
---@field plans? table<resource.Plan, true> Those of its prefabs, which last as long as it does.
---@field uncopied? table<resource.Proxy, string> Why `resource.prefab.copying` left each a proxy.
---@field hook? string The hook that is running.

---@alias resource.Fetch fun(file: resource.File): resource.Origin, resource.Store?, string?

local NONE = {}

---Whether a load may map its file. A watched file is expected to be overwritten.
---@param manager resource.Manager
---@return boolean
function versions.may_map(manager)
  return manager.config.mmap == true and not manager.watched
end

---@type resource.Fetch
function versions.read_now(file)
  local manager = file.manager
  local options = types.of(file).options
  return manager.io:load(manager.host, file.name, options, versions.may_map(manager), false)
end

---@param file resource.File
---@param store resource.Store
---@return resource.StoredSource
local function stored_source(file, store)
  local manager, name = file.manager, file.name
  local source, cause = Stored.new(store, file, function(path)
    return files.find(manager, path, name)
  end)
  return source or error(name .. ": " .. cause, 0)
end

---Calls `build` or `load` on a tree of its own, and lets go of the source of that tree.
---@param file resource.File
---@param version resource.Version
---@param hook "build"|"load"
---@return table
local function run_hook(file, version, hook)
  local source = version.source --[[@as resource.Source]]
  local tree = source:copy(file.root, source.root)
  version.recording = version.recording or reads.begin(file.manager)
  version.hook = hook
  local result, cause = version.spec[hook](tree, file.name)
  if not result and type(cause) == "string" then
    error(cause, 0)
  elseif not (metatables.is_plain(result) or metatables.is_proxy(result)) then
    local what = type(result) == "table" and "a table with a metatable" or errors.show(result)
    error(("must return a plain table, with any handle inside it, not %s"):format(what), 0)
  end
  return result
end

---@param version resource.Version
---@param source resource.Source?
local function replace_source(version, source)
  local old = version.source
  version.source = source
  if old then
    old:release()
  end
end

---@param file resource.File
---@param version resource.Version
---@param fetch resource.Fetch
local function make(file, version, fetch)
  local spec = version.spec
  local origin, store, message = fetch(file)
  version.origin = origin
  local source = stored_source(file, store or error(message, 0))
  version.source, version.bytes = source, spec.is_view and 0 or source.size
  if spec.build and not source.is_built then
    -- Stored as `pack` would store it, so that packed and loose files behave alike.
    local built = run_hook(file, version, "build")
    if metatables.is_proxy(built) then
      error("must return a plain table, not a proxy", 0)
    end
    store, message = core.store(built, expand.to_reference)
    source = stored_source(file, store or error(message, 0))
    replace_source(version, source)
    version.bytes, version.hook = source.size, nil
  end
  if spec.load then
    version.loaded = run_hook(file, version, "load")
    replace_source(version, Runtime.new(version.loaded, file.cold))
  end
  if spec.size then
    version.hook = "size"
    local bytes = spec.size(version.loaded)
    if not arguments.AMOUNT.accepts(bytes) or bytes >= 2 ^ 53 then
      error("must return a number of bytes, not " .. errors.show(bytes), 0)
    end
    -- Fractions would leave rounding errors in the manager's total.
    version.bytes = math.ceil(bytes)
  end
end

---Calls one of a type's hooks outside a load. What it raises is kept for the end of the call.
---@param file resource.File
---@param version resource.Version
---@param hook "unload"|"in_use"
---@param ... any
---@return boolean is_ok, any result
function versions.call_hook(file, version, hook, ...)
  local is_ok, result = events.hold(file.manager, version.spec[hook], ...)
  if not is_ok then
    events.keep_error(file.manager, ("%s: %s: %s"):format(file.name, hook, errors.text_of(result)))
  end
  return is_ok, result
end

---Frees a version that is not in place.
---@param file resource.File
---@param version resource.Version
function versions.dispose(file, version)
  local loaded = version.loaded
  version.loaded, version.plain = nil, nil
  replace_source(version, nil)
  if loaded and version.spec.unload then
    versions.call_hook(file, version, "unload", loaded, file.name)
  end
end

---Makes a version, without putting it in place. A failure is a version too.
---@param file resource.File
---@param fetch resource.Fetch
---@param spec? resource.Type The file's own when absent.
---@return resource.Version
function versions.make(file, fetch, spec)
  local manager = file.manager
  local version = { spec = spec or types.of(file), bytes = 0, serial = 0 }
  local building, depth = manager.building, #manager.building + 1
  -- Marked only under protection: the call itself may fail for lack of memory.
  local is_made, raised = events.hold(manager, function()
    building[depth], file.is_building = file, true
    make(file, version, fetch)
  end)
  building[depth], file.is_building = nil, false
  manager.serial = manager.serial + 1
  version.serial = manager.serial
  if version.recording then
    reads.finish(manager, version.recording)
    version.recording.outer = nil
  end
  version.has_handles = version.spec.unload ~= nil
  for dependency in next, versions.dependencies(version) do
    version.has_handles = version.has_handles
      or dependency.source and dependency.version.has_handles
  end
  if not is_made then
    local message = errors.text_of(raised)
    if version.hook and not version.spec.is_view then
      message = ("%s: %s: %s"):format(file.name, version.hook, message)
    elseif not version.spec.is_view and not message:find(file.name, 1, true) then
      message = file.name .. ": " .. message
    end
    version.message, version.bytes = message, 0
    versions.dispose(file, version)
  end
  return version
end

---@param version resource.Version?
---@return table<resource.File, true>
function versions.dependencies(version)
  return version and version.recording and version.recording.files or NONE
end

---@param file resource.File
---@param is_linked boolean
local function link(file, is_linked)
  local change = not file.source and 0 or is_linked and 1 or -1
  for dependency in next, versions.dependencies(file.version) do
    dependency.dependents = dependency.dependents or {}
    dependency.dependents[file] = is_linked or nil
    dependency.loaded_dependents = dependency.loaded_dependents + change
    idle.reconsider(dependency)
  end
  file.manager.bytes = file.manager.bytes + change * (file.version and file.version.bytes or 0)
end

---Has the watcher poll `file`, if there is one.
---@param file resource.File
function versions.watch(file)
  local watched = file.manager.watched
  if watched and file.version and not file.is_watched then
    queue.push(watched, file)
    file.is_watched = true
  end
end

---Puts a version, or none, in place for all the file's proxies at once, and returns the old one.
---@param file resource.File
---@param version resource.Version?
---@return resource.Version?
function versions.swap(file, version)
  local manager, old = file.manager, file.version
  file.is_seen = false
  warming.forget(file)
  manager.seen[file], manager.seen_handles[file] = nil, nil
  link(file, false)
  local is_new = version and version.source and not file.source
  file.version, file.source = version, version and version.source
  link(file, true)
  if is_new then
    sampling.note_use(file)
  end
  idle.reconsider(file)
  files.retain(file)
  versions.watch(file)
  return old
end

---`roots` and every file that `next_files` leads to from them, each after those that it read.
---@param roots resource.File[]
---@param next_files fun(file: resource.File, add: fun(other: resource.File))
---@return resource.File[]
function versions.closure(roots, next_files)
  local found, is_found = {}, {}
  local function add(file)
    if file.version and not is_found[file] then
      found[#found + 1], is_found[file] = file, true
    end
  end
  for _, file in ipairs(roots) do
    add(file)
  end
  for _, file in ipairs(found) do
    next_files(file, add)
  end
  table.sort(found, function(a, b)
    return a.version.serial < b.version.serial
  end)
  return found
end

return versions
