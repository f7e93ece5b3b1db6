-- From a proxy to its data: loads each file on the way, and follows references.

local calls = require "resource.calls"
local core = require "resource.native"
local defer = require "resource.defer"
local files = require "resource.files"
local loading = require "resource.loading"
local usage = require "resource.usage"

local errors = defer "resource.errors"
local faults = defer "resource.faults"
local recording = defer "resource.recording"

local file_of = core.file_of

local access = {}

-- References that one path may lead through.
local MAX_HOPS = 100

---A native read, or a function like one: it gives a result, or else `nil` and a `resource.Fault`.
---@alias resource.Operation fun(proxy: resource.Proxy, argument: any): any, any, any, any

---@param file resource.File
---@return boolean
local function load_and_open(file)
  local manager, version = file.manager, file.version
  if manager.recorder then
    recording.current(manager, file.name)
  end
  loading.ensure(file)
  if file.version ~= version then
    calls.deliver(manager)
    -- A listener may have unloaded it again.
    loading.ensure(file)
  end
  if file.data then
    usage.note_use(file)
  end
  if manager.recorder then
    recording.note_read(manager.recorder, file)
  end
  if file.data then
    core.open(file.root)
  end
  return file.data ~= nil
end

---Blocks until the file is loaded or has failed, notes the read, and returns whether it has data.
---@param file resource.File
---@return boolean
function access.demand(file)
  return (calls.hold(file.manager, load_and_open, file))
end

---Does `operation` to the table that `start` stands for. Only this follows references.
---@param operation resource.Operation
---@param start resource.Proxy
---@param open? fun(file: resource.File): boolean, any Is given each file that is closed. If it
---fails, its second result is the fault's detail.
---@param argument any
---@return any result
---@return resource.Proxy target The last one that was tried.
---@return any kind The operation's second result, which after a `nil` is a `resource.Fault`.
---@return any detail, any more
function access.follow(operation, start, open, argument)
  local proxy, hops = start, 0
  while hops < MAX_HOPS do
    local result, kind, detail, more = operation(proxy, argument)
    local may_retry = false
    if kind == "reference" then
      local is_rows = not rawequal(core.subject(proxy), proxy)
      proxy, hops, may_retry = is_rows and core.rows(detail) or detail, hops + 1, true
    elseif kind == "closed" and open then
      may_retry, detail = open(file_of(proxy))
    end
    if not may_retry then
      return result, proxy, kind, detail, more
    end
  end
  return nil, start, "cycle", MAX_HOPS
end

---As `follow`, blocking whatever the mode, or raises.
---@param operation resource.Operation
---@param proxy resource.Proxy
---@param argument any
---@return any result, resource.Proxy target, any second_result
function access.call(operation, proxy, argument)
  local result, target, kind, detail, more =
    access.follow(operation, proxy, access.demand, argument)
  if result == nil then
    errors.raise(faults.describe(target, kind, detail, more))
  end
  return result, target, kind
end

---Loads what `proxy` stands for, or raises. It counts as a read.
---@param proxy resource.Proxy
---@param visit? fun(file: resource.File) Is called first for each file on the way.
---@return resource.Proxy target The same proxy, unless its path leads through a reference.
---@return resource.File file
function access.require(proxy, visit)
  local last
  local _, target = access.call(not visit and core.locate or function(own)
    if visit and file_of(own) ~= last then
      last = file_of(own)
      visit(last)
    end
    return core.locate(own)
  end, proxy)
  return target, file_of(target)
end

---@param manager resource.Manager
---@param x resource.Target
---@return table
function access.get(manager, x)
  -- A live table that only a finalizer's object holds has lost its path.
  if type(x) == "table" and core.is_live(x) and not core.place_of(x) then
    return x
  end
  return (access.call(core.table, files.proxy(manager, "get", x)))
end

---@param manager resource.Manager
---@param x resource.Target
---@return resource.Proxy
function access.rows(manager, x)
  return core.rows(files.proxy(manager, "rows", x))
end

---@param manager resource.Manager
---@param path resource.Target
---@param relative_to? resource.Target
---@return resource.Proxy
function access.proxy(manager, path, relative_to)
  local base = relative_to ~= nil and file_of(files.proxy(manager, "proxy", relative_to))
  return files.proxy(manager, "proxy", path, base and base.name or nil)
end

return access
