-- Brings files into memory, now or through the pool, and takes them out again.

local File = require "resource.file"
local calls = require "resource.calls"
local core = require "resource.native"
local errors = require "resource.errors"
local events = require "resource.events"
local recording = require "resource.recording"
local types = require "resource.types"
local versions = require "resource.versions"

local loading = {}

-- Loaders that read files whose loaders read others. Each takes three of the 200 nested C calls
-- that Lua allows.
local MAX_NESTING = 64

---Gives a file that has no version one. A finalizer may get there first, at any allocation.
---@param file resource.File
---@param fetch resource.Fetch
function loading.load(file, fetch)
  if file.version then
    return
  end
  File.leave_pool(file, "loading")
  local version = versions.make(file, fetch)
  if file.version then
    return versions.dispose(file, version)
  end
  File.install(file, version)
  events.emit(file, version.data and "load" or "error", version.message)
  File.tell_waiters(file)
end

---@param file resource.File
function loading.cancel(file)
  if file.state == "queued" then
    file.manager.io:cancel(File.leave_pool(file, "unloaded") --[[@as integer]])
  end
end

---Has the pool load a file that is unloaded, or hurry if it is at it already.
---@param file resource.File
---@param priority number
function loading.queue(file, priority)
  local manager = file.manager
  if file.state == "queued" and priority > file.priority then
    local ticket = file.ticket --[[@as integer]]
    File.enqueue(file, ticket, priority)
    manager.io:prioritize(ticket, priority)
  elseif file.state == "unloaded" then
    local ticket, options = versions.next_serial(manager), types.options(manager, types.of(file))
    manager.io:submit(ticket, priority, file.name, options, versions.may_map(manager))
    if file.state == "unloaded" then
      File.enqueue(file, ticket, priority)
    else
      manager.io:cancel(ticket)
    end
  end
end

---Starts a queued load again, as what it has read so far may be out of date.
---@param file resource.File
function loading.restart(file)
  local priority = file.priority
  if priority then
    loading.cancel(file)
    loading.queue(file, priority)
  end
end

---@param manager resource.Manager
function loading.restart_all(manager)
  local tickets = core.list_keys(manager.queued)
  table.sort(tickets)
  for _, ticket in ipairs(tickets) do
    if manager.queued[ticket] then
      loading.restart(manager.queued[ticket])
    end
  end
end

---Reads mapped files into memory, and restarts the queued loads, which may be mapping theirs.
---@param manager resource.Manager
function loading.stop_mapping(manager)
  loading.restart_all(manager)
  for _, file in ipairs(core.list_keys(manager.active)) do
    core.unmap(file.data)
  end
end

---Takes one step for the pool: finishes a load or reads a file. Returns whether there was one.
---@param manager resource.Manager
---@return boolean
function loading.poll(manager)
  local ticket, origin, store, message = manager.io:poll(manager.host)
  local function fetch()
    return origin, store, message
  end
  if manager.queued[ticket] then
    loading.load(manager.queued[ticket], fetch)
  end
  return ticket ~= nil
end

---@param file resource.File
local function refuse_cycle(file)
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

---Blocks until the file has a current version, which may be a failure.
---@param file resource.File
function loading.ensure(file)
  local manager = file.manager
  if manager.building[1] then
    refuse_cycle(file)
  end
  if file.state == "stale" then
    file.remake(file)
  elseif not file.version then
    local ticket = file.ticket --[[@as integer]]
    local function fetch()
      local origin, store, message = manager.io:take(manager.host, ticket)
      if origin then
        return origin, store, message
      end
      manager.io:cancel(ticket)
      return versions.read_now(file)
    end
    loading.load(file, ticket and fetch or versions.read_now)
  end
end

---`roots` and every file that `related` leads to from them, each after those that it read.
---@param roots resource.File[]
---@param related fun(file: resource.File, add: fun(other: resource.File))
---@return resource.File[]
function loading.closure(roots, related)
  local found, serials = {}, {}
  local function add(file)
    if file.version and not serials[file] then
      found[#found + 1], serials[file] = file, file.version.serial
    end
  end
  for _, file in ipairs(roots) do
    add(file)
  end
  for _, file in ipairs(found) do
    related(file, add)
  end
  table.sort(found, function(a, b)
    return serials[a] < serials[b]
  end)
  return found
end

---The dependents of `file` whose data was made after `serial`.
---@param file resource.File
---@param serial integer
---@return resource.File[]
function loading.newer_dependents(file, serial)
  local found, may_have_any = {}, file.dependents and file.manager.serial > serial
  for _, dependent in ipairs(may_have_any and core.list_keys(file.dependents) or {}) do
    found[#found + 1] = dependent.data and dependent.version.serial > serial and dependent or nil
  end
  return found
end

---Drops the data of `roots`, their dependents' first, and stops their loads.
---@param roots resource.File[]
---@param asked_at? integer The last serial when this was asked for, if it was put off. A loader
---that unloads a file which it has read keeps its own, unless it may have taken a handle.
function loading.unload(roots, asked_at)
  local function dependents(file, add)
    for _, dependent in ipairs(core.list_keys(file.dependents)) do
      local is_newer = dependent.version.serial > (asked_at or math.huge)
      -- Nobody can name a view to retry it, so its failure must not outlive what caused it.
      if (dependent.data or dependent.subject) and (file.version.has_handles or not is_newer) then
        add(dependent)
      end
    end
  end
  for _, file in ipairs(roots) do
    if file.state == "queued" then
      loading.cancel(file)
      File.tell_waiters(file)
    end
  end
  local all, started = loading.closure(roots, dependents), roots[1] and roots[1].manager.serial
  for position = #all, 1, -1 do
    local file = all[position]
    local version = file.version
    File.clear(file)
    -- A hook or a finalizer may have loaded one meanwhile.
    local late = loading.newer_dependents(file, started)
    if late[1] then
      loading.unload(late)
    end
    if version and version.data then
      events.emit(file, "unload")
      versions.dispose(file, version)
    end
  end
end

---@param file resource.File
---@param add fun(other: resource.File)
local function all_dependents(file, add)
  for _, dependent in ipairs(core.list_keys(file.dependents)) do
    add(dependent)
  end
end
loading.all_dependents = all_dependents

---`unload`, for the game. It is put off while a loader that is running may have taken a handle.
---@param manager resource.Manager
---@param roots resource.File[]
function loading.ask_to_unload(manager, roots)
  local present, asked_at, must_wait = {}, manager.serial, calls.is_nested(manager)
  for _, file in ipairs(roots) do
    present[#present + 1] = (file.version or file.ticket) and file or nil
  end
  for _, file in ipairs(manager.building[1] and loading.closure(roots, all_dependents) or {}) do
    if file.data and file.version.has_handles and recording.is_read_by_loader(file) then
      must_wait = true
    end
  end
  local function unload()
    loading.unload(present, asked_at)
  end
  if must_wait then
    calls.put_off(manager, unload, nil, present[1])
  else
    calls.run(manager, unload)
  end
end

return loading
