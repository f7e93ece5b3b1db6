-- Loads that the pool makes.

local File = require "resource.file"
local core = require "resource.native"
local loading = require "resource.loading"
local types = require "resource.types"
local versions = require "resource.versions"

local pooling = {}

---@param file resource.File
function pooling.cancel(file)
  if file.state == "queued" then
    file.manager.io:cancel(File.leave_pool(file, "unloaded") --[[@as integer]])
  end
end

---Has the pool load a file that is unloaded, or hurry if it is at it already.
---@param file resource.File
---@param priority number
function pooling.queue(file, priority)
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

---Has the pool read a file that has a version, which stays in place.
---@param file resource.File
---@param on_done fun(fetch: resource.Fetch?) Is given nothing if the read was called off.
function pooling.send_for(file, on_done)
  local manager, errands = file.manager, {}
  local ticket, options = versions.next_serial(manager), types.options(manager, types.of(file))
  manager.errands = manager.errands or errands
  manager.errands[ticket] = on_done
  manager.io:submit(ticket, 0, file.name, options, versions.may_map(manager))
end

---@param manager resource.Manager
---@param ticket integer
---@param fetch? resource.Fetch
local function end_errand(manager, ticket, fetch)
  local on_done = manager.errands and manager.errands[ticket]
  if on_done then
    manager.errands[ticket] = nil
    manager.errands = next(manager.errands) and manager.errands
    on_done(fetch)
  end
end

---@param manager resource.Manager
function pooling.call_off_errands(manager)
  for _, ticket in ipairs(core.list_keys(manager.errands)) do
    manager.io:cancel(ticket)
    end_errand(manager, ticket)
  end
end

---Starts a queued load again, as what it has read so far may be out of date.
---@param file resource.File
function pooling.restart(file)
  local priority = file.priority
  if priority then
    pooling.cancel(file)
    pooling.queue(file, priority)
  end
end

---@param manager resource.Manager
function pooling.restart_all(manager)
  pooling.call_off_errands(manager)
  local tickets = core.list_keys(manager.queued)
  table.sort(tickets)
  for _, ticket in ipairs(tickets) do
    if manager.queued[ticket] then
      pooling.restart(manager.queued[ticket])
    end
  end
end

---Reads mapped files into memory, and restarts the queued loads, which may be mapping theirs.
---@param manager resource.Manager
function pooling.stop_mapping(manager)
  pooling.restart_all(manager)
  for _, file in ipairs(core.list_keys(manager.active)) do
    core.unmap(file.data)
  end
end

---Takes one step for the pool: finishes a load or reads a file. Returns whether there was one.
---@param manager resource.Manager
---@return boolean
function pooling.poll(manager)
  local ticket, origin, store, message = manager.io:poll(manager.host)
  local function fetch()
    return origin, store, message
  end
  if manager.queued[ticket] then
    loading.load(manager.queued[ticket], fetch)
  else
    end_errand(manager, ticket, fetch)
  end
  return ticket ~= nil
end

return pooling
