-- A file's states, and their only writer. `docs/architecture.md` has the diagram.

local core = require "resource.native"
local defer = require "resource.defer"
local usage = require "resource.usage"
local versions = require "resource.versions"

local faults = defer "resource.faults"
local views = defer "resource.views"

local File = {}

---@alias resource.State
---| "unloaded"
---| "queued" # The pool has its load.
---| "loading" # This thread is making its first version.
---| "loaded"
---| "failed"
---| "stale" # It is loaded or has failed, and a reload has yet to make its new version.

---An ordinary one has eight fields. A ninth nearly doubles its size, in every state of a server.
---@class resource.File
---@field manager resource.Manager
---@field name string
---@field subject? string For a view: the name of the file that it is made from.
---@field root resource.Proxy
---@field state resource.State
---@field version? resource.Version
---@field data? any The version's, unless that is a failure.
---@field ticket? integer While it is queued.
---@field priority? number Likewise.
---@field waiters? table<fun(file: resource.File), true> Those who want its load.
---@field remake? fun(file: resource.File) While it is stale.
---@field dependents? table<resource.File, integer> The files whose loaders read it. Each has a
---count, as a finalizer may link its next version before the last is unlinked.
---@field loaded_dependents? integer Unless there is none.
---@field use resource.Use Written by `usage`.
---@field is_spared? true From eviction, until its next sample ends. Written by `usage`.
---@field rank integer|false Its place among the idle files. Written by `idle`.
---@field pins? integer Written by `pins`.

local ALL = 2 ^ 31

---@param manager resource.Manager
---@param name string
---@return resource.File
function File.new(manager, name)
  local file = { manager = manager, name = name, state = "unloaded", use = 0, rank = false }
  file.root = core.new_file(file)
  if name:find("?", 1, true) then
    file.subject = views.subject_of(name)
  end
  return file
end

---@param file resource.File
---@param state resource.State
local function set_state(file, state)
  local manager = file.manager
  if file.ticket then
    manager.queued[file.ticket], manager.queued_count = nil, manager.queued_count - 1
    file.ticket, file.priority = nil, nil
  end
  file.state, manager.active[file] = state, state ~= "unloaded" or nil
  if file.remake then
    file.remake = nil
  end
end

---The table that `file` has in `field`, which is made if need be.
---@param file resource.File
---@param field "waiters"|"dependents"
---@return table
local function table_in(file, field)
  -- Made first, as a finalizer that runs then may make one too.
  local made = file[field] or {}
  file[field] = file[field] or made
  return file[field]
end

---@param file resource.File Unloaded or queued.
---@param ticket integer
---@param priority number
function File.enqueue(file, ticket, priority)
  local manager = file.manager
  set_state(file, "queued")
  file.ticket, file.priority = ticket, priority
  manager.queued[ticket], manager.queued_count = file, manager.queued_count + 1
end

---@param file resource.File It has no version.
---@param state "unloaded"|"loading"
---@return integer? ticket The one that it had.
function File.leave_pool(file, state)
  local ticket = file.ticket
  set_state(file, state)
  return ticket
end

---@param file resource.File It has a version.
---@param remake? fun(file: resource.File) Without it, the file keeps its version after all.
function File.set_stale(file, remake)
  set_state(file, remake and "stale" or file.data and "loaded" or "failed")
  file.remake = remake
end

---@param file resource.File
---@param waiter fun(file: resource.File)
---@param is_waiting true?
function File.set_waiter(file, waiter, is_waiting)
  table_in(file, "waiters")[waiter] = is_waiting
end

---Tells those who wait for the file that there is no more to wait for.
---@param file resource.File
function File.tell_waiters(file)
  local waiters = file.waiters
  if waiters then
    file.waiters = nil
    for waiter in next, waiters do
      waiter(file)
    end
  end
end

---@param file resource.File
---@param version resource.Version?
---@param change 1|-1
local function link(file, version, change)
  local loaded = version and version.data and change or 0
  local bytes = loaded * versions.bytes(version)
  file.manager.bytes = file.manager.bytes + bytes
  for _, dependency in ipairs(version and version.dependencies or {}) do
    local dependents = table_in(dependency, "dependents")
    local count = (dependents[file] or 0) + change
    dependents[file] = count ~= 0 and count or nil
    count = (dependency.loaded_dependents or 0) + loaded
    dependency.loaded_dependents = count ~= 0 and count or nil
    usage.reconsider(dependency)
  end
end

---@param file resource.File
---@param version resource.Version?
local function set_version(file, version)
  local old, had_data = file.version, file.data
  file.version, file.data = version, version and version.data
  set_state(file, file.data and "loaded" or version and "failed" or "unloaded")
  link(file, old, -1)
  link(file, version, 1)
  if file.data and not had_data then
    usage.note_use(file)
  end
  usage.reconsider(file)
end

---Leaves only the live tables that the game holds. Three samples drop every cache, as one may be
---under way.
---@param file resource.File
local function collect(file)
  for _ = 1, 3 do
    core.sample(file.root, ALL)
  end
  collectgarbage()
end

---Whether a loader has read the file, or the game holds a table of it. This takes a collection.
---@param file resource.File
---@return boolean
function File.is_wanted(file)
  collect(file)
  return file.loaded_dependents ~= nil or core.is_held(file.root)
end

---Puts a version in place for all the file's proxies and live tables at once. That fails, with
---nothing changed, if a live table that someone holds cannot have its new values.
---@param file resource.File
---@param version resource.Version
---@param undo? any What the call that replaced this version returned, to go back to it.
---@return any undo, string? message
function File.install(file, version, undo)
  local root = file.root
  local result, kind, cause, trail = core.set_data(root, version.data, undo)
  if not result then
    -- The table may be garbage, and then it must not matter.
    collect(file)
    result, kind, cause, trail = core.set_data(root, version.data)
  end
  if not result then
    return nil, faults.describe(root, kind, cause, trail)
  end
  set_version(file, version)
  return result
end

---Takes the version away. Its live tables are plain ones from now on.
---@param file resource.File
function File.clear(file)
  core.drop_data(file.root)
  set_version(file, nil)
end

---@param file resource.File
---@return "unloaded"|"loading"|"loaded"|"failed", string?
function File.status(file)
  if not file.version then
    return file.state == "unloaded" and "unloaded" or "loading"
  end
  return file.data and "loaded" or "failed", file.version.message
end

return File
