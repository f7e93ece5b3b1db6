-- Brings a file into memory, on this thread.

local File = require "resource.file"
local defer = require "resource.defer"
local events = require "resource.events"
local versions = require "resource.versions"

local hooks = defer "resource.hooks"

local loading = {}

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

---Blocks until the file has a current version, which may be a failure.
---@param file resource.File
function loading.ensure(file)
  local manager = file.manager
  if manager.building[1] then
    hooks.refuse_cycle(file)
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

return loading
