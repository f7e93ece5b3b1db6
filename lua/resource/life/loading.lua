-- Brings files into memory, now or through the pool, and takes them out again.

local compat = require "resource.compat"
local core = require "resource.native"
local errors = require "resource.errors"
local events = require "resource.life.events"
local files = require "resource.files"
local types = require "resource.types"
local versions = require "resource.life.versions"

compat.interpret_next()

local loading = {}

-- Loaders that read files whose loaders read others. The C stack allows about 95.
local MAX_NESTING = 64

local NONE = {}

---Tells the jobs that wait for `file` that there is no more to wait for.
---@param file resource.File
function loading.tell_waiters(file)
  local waiters = file.waiters
  file.waiters, file.is_awaited = nil, nil
  for waiter in next, waiters or NONE do
    waiter(file)
  end
end

---@param file resource.File
---@param fetch resource.Fetch
local function load(file, fetch)
  local version = versions.make(file, fetch)
  if file.ticket then
    -- Memory ran out before `fetch` could take the pool's result.
    loading.cancel(file)
  end
  file.origin = version.origin
  versions.swap(file, version)
  if version.source and not version.spec.is_view then
    file.manager.loads = file.manager.loads + 1
  end
  events.emit(file, version.source and "load" or "error", version)
  loading.tell_waiters(file)
end

---Forgets the file's load in the pool, and returns its ticket.
---@param file resource.File
---@return integer?
local function take_ticket(file)
  local manager, ticket = file.manager, file.ticket
  if ticket then
    file.ticket, manager.in_flight[ticket] = nil, nil
    manager.in_flight_count = manager.in_flight_count - 1
    files.retain(file)
  end
  return ticket
end

---@param file resource.File
function loading.cancel(file)
  local ticket = take_ticket(file)
  if ticket then
    file.manager.io:cancel(ticket)
  end
end

---Has the pool load a file that has no version, or hurry if it is at it already.
---@param file resource.File
---@param priority number
function loading.queue(file, priority)
  local manager = file.manager
  if file.is_building then
    return
  elseif not file.ticket then
    manager.serial = manager.serial + 1
    local ticket, options = manager.serial, types.of(file).options
    manager.io:submit(ticket, priority, file.name, options, versions.may_map(manager))
    manager.in_flight[ticket], manager.active[file] = file, true
    manager.in_flight_count = manager.in_flight_count + 1
    file.ticket, file.priority = ticket, priority
  elseif priority > file.priority then
    manager.io:prioritize(file.ticket, priority)
    file.priority = priority
  end
end

---Starts a load in flight again, as what it has read so far may be out of date.
---@param file resource.File
function loading.restart(file)
  if file.ticket then
    loading.cancel(file)
    loading.queue(file, file.priority)
  end
end

---@param manager resource.Manager
function loading.restart_all(manager)
  local tickets = {}
  for ticket in next, manager.in_flight do
    tickets[#tickets + 1] = ticket
  end
  table.sort(tickets)
  for _, ticket in ipairs(tickets) do
    loading.restart(manager.in_flight[ticket])
  end
end

---Reads mapped files into memory, and restarts the loads in flight, which may be mapping theirs.
---@param manager resource.Manager
function loading.stop_mapping(manager)
  loading.restart_all(manager)
  for file in next, manager.active do
    local source = file.source --[[@as resource.StoredSource?]]
    if source and source.store then
      core.unmap(source.store)
    end
  end
end

---Takes one step for the pool: finishes a load or reads a file. Returns whether there was one.
---@param manager resource.Manager
---@return boolean
function loading.poll(manager)
  local ticket, origin, store, message = manager.io:poll(manager.host)
  local file = manager.in_flight[ticket]
  if file then
    take_ticket(file)
    load(file, function()
      return origin, store, message
    end)
  end
  return ticket ~= nil
end

---@type resource.Fetch
local function take_or_read(file)
  local manager, ticket = file.manager, take_ticket(file)
  if ticket then
    local origin, store, message = manager.io:take(manager.host, ticket)
    if origin then
      return origin, store, message
    end
    manager.io:cancel(ticket)
  end
  return versions.read_now(file)
end

---@param file resource.File
local function refuse_cycle(file)
  local chain = {}
  for _, other in ipairs(file.manager.building) do
    if other == file or #chain > 0 then
      chain[#chain + 1] = other.name
    end
  end
  errors.raise("a cycle of loaders: %s -> %s", table.concat(chain, " -> "), file.name)
end

---Blocks until the file has a current version, which may be a failure.
---@param file resource.File
function loading.ensure(file)
  if file.is_building then
    refuse_cycle(file)
  elseif file.manager.building[MAX_NESTING] and (file.rebuild or not file.version) then
    errors.raise("%s: loaders nest deeper than the limit of %d", file.name, MAX_NESTING)
  elseif file.rebuild then
    file.rebuild(file)
  end
  if not file.version then
    load(file, take_or_read)
  end
end

---@param file resource.File
---@param add fun(other: resource.File)
local function loaded_dependents(file, add)
  for dependent in next, file.dependents or NONE do
    -- Nobody can name a view to retry it, so its failure must not outlive what caused it.
    if dependent.source or dependent.version.spec.is_view then
      add(dependent)
    end
  end
end

---Drops the data of `roots`, their dependents' first, and stops their loads.
---@param roots resource.File[]
function loading.unload(roots)
  for _, file in ipairs(roots) do
    if file.ticket then
      loading.cancel(file)
      loading.tell_waiters(file)
    end
  end
  local all = versions.closure(roots, loaded_dependents)
  for position = #all, 1, -1 do
    local file = all[position]
    file.rebuild, file.origin, file.is_behind = nil, nil, nil
    local old = versions.swap(file, nil)
    if old and old.source then
      events.emit(file, "unload", old)
      versions.dispose(file, old)
    end
  end
end

return loading
