-- From a proxy to its data: loads each file on the way, and follows references.

local File = require "resource.file"
local calls = require "resource.calls"
local core = require "resource.native"
local errors = require "resource.errors"
local faults = require "resource.faults"
local loading = require "resource.loading"
local recording = require "resource.recording"

local file_of = core.file_of

local access = {}

---A native read, or a function like one: it gives a result, or else `nil` and a `resource.Fault`.
---@alias resource.Operation fun(proxy: resource.Proxy, argument: any): any, any, any, any

---@param file resource.File
---@return boolean
local function load_and_open(file)
  recording.current(file.manager, file.name)
  local version = file.version
  loading.ensure(file)
  if file.version ~= version then
    calls.deliver(file.manager)
    -- A listener may have unloaded it again.
    loading.ensure(file)
  end
  recording.note_read(file)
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
  while hops < faults.MAX_HOPS do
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
  return nil, start, "cycle"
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

---@param file resource.File
local function retry(file)
  if file.state == "failed" then
    require("resource.reload").retry(file)
  end
end

---As `require`, but a failed file is tried again.
---@param proxy resource.Proxy
function access.load(proxy)
  access.require(proxy, retry)
end

---@alias resource.Status "runtime"|"unloaded"|"loading"|"loaded"|"missing"|"failed"

---@param proxy resource.Proxy
---@return resource.Status, string?
function access.status(proxy)
  local is_found, target, kind, detail, more = access.follow(core.peek, proxy)
  if is_found then
    return "loaded"
  elseif kind == "closed" then
    return File.status(file_of(target))
  end
  local is_damaged = kind == "unreadable" or kind == "inexact_integer"
  return is_damaged and "failed" or "missing", faults.describe(target, kind, detail, more)
end

---The file of `proxy`, and those that references on its path lead to, as far as they are loaded.
---@param proxy resource.Proxy
---@return resource.File[]
function access.files_on_path(proxy)
  local found = {}
  access.follow(function(own)
    local file = file_of(own)
    if found[1] and file.manager ~= found[1].manager then
      return true
    end
    found[#found + 1] = file
    if not core.parent_of(own) then
      return true
    end
    return core.peek(own)
  end, proxy)
  return found
end

return access
