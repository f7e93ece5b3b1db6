-- What happens when code asks for a file's data: the three ways to read one that is not in memory.

local core = require "resource.native"
local errors = require "resource.errors"
local events = require "resource.life.events"
local files = require "resource.files"
local loading = require "resource.life.loading"
local metatables = require "resource.proxy.metatables"
local nodes = require "resource.proxy.nodes"
local reads = require "resource.life.reads"
local reloading = require "resource.life.reloading"
local types = require "resource.types"
local warming = require "resource.proxy.warming"

local access = {}

---Blocks until the file is loaded or has failed, and notes the read.
---@param file resource.File
local function demand(file)
  if not file.version or file.rebuild or file.is_building then
    loading.ensure(file)
    events.flush(file.manager)
    -- A listener may have unloaded it again.
    loading.ensure(file)
  end
  reads.note(file)
end

---Loads what `proxy` stands for, blocking whatever the mode, or raises. It counts as a read.
---@param proxy resource.Proxy
---@param before? fun(file: resource.File) Is called for each file on the way.
---@return resource.Proxy target The same proxy, unless its path leads through a reference.
---@return resource.File file
---@return any at Where the file's source has the table.
function access.require(proxy, before)
  local start = proxy
  for _ = 1, warming.MAX_HOPS do
    local file = nodes.file_of(proxy)
    if before then
      before(file)
    end
    if not file.is_seen then
      demand(file)
    end
    if not file.source then
      errors.raise(file.version.message)
    end
    local at = errors.check(warming.locate(file.source, proxy))
    if not metatables.is_proxy(at) then
      return proxy, file, at
    end
    proxy = at
  end
  return errors.raise(warming.describe_loop(start))
end

---@param file resource.File
local function retry(file)
  if file.version and not (file.source or file.rebuild or file.is_building) then
    reloading.run(file.manager, { file }, {})
    events.flush(file.manager)
  end
end

---As `require`, but a failed file is tried again.
---@param proxy resource.Proxy
function access.load(proxy)
  access.require(proxy, retry)
end

---@param file resource.File
local function await(file)
  loading.queue(file, 0)
  file.is_awaited = true
end

---@param file resource.File
---@return (table|resource.Proxy)?
local function placeholder_of(file)
  local placeholder = types.of(file).placeholder --[[@as table|resource.Proxy?]]
  if not (placeholder and metatables.is_proxy(placeholder)) then
    return placeholder
  elseif nodes.file_of(placeholder) == file then
    return nil
  end
  local is_loaded, target = pcall(access.require, placeholder)
  if is_loaded then
    return target
  elseif not file.version then
    await(file)
  end
  local state = file.version and file.version.message or file.name .. ": not in memory"
  return errors.raise("%s; its placeholder failed: %s", state, errors.without_blame(target))
end

---Is called for a read that must be recorded. Returns the placeholder if that must be read instead.
---@param file resource.File
---@return (table|resource.Proxy)?
function access.on_read(file)
  local is_async = not (file.version or file.manager.recording) and types.of(file).mode == "async"
  if is_async then
    local placeholder = placeholder_of(file)
    -- The placeholder may have been this very file, or have loaded it.
    local is_own = not placeholder and types.of(file).placeholder
    if not (file.version or is_own) then
      await(file)
      local advice = "its load is queued; ask status before reading it, or call load"
      return placeholder or errors.raise("%s: not in memory: %s", file.name, advice)
    end
  end
  demand(file)
  if not file.source then
    local message = file.version.message --[[@as string]]
    return placeholder_of(file) or errors.raise(message)
  end
  return nil
end

---@alias resource.Status "runtime"|"unloaded"|"loading"|"loaded"|"missing"|"failed"

---@param proxy resource.Proxy
---@return resource.Status, string?
function access.status(proxy)
  local start = proxy
  for _ = 1, warming.MAX_HOPS do
    local file = nodes.file_of(proxy)
    if not file.source then
      return files.status(file)
    end
    local at, message, is_unreadable = warming.locate(file.source, proxy)
    if not at then
      return is_unreadable and "failed" or "missing", message
    elseif not metatables.is_proxy(at) then
      return "loaded"
    end
    proxy = at
  end
  return "missing", warming.describe_loop(start)
end

---The file of `proxy`, and those that references on its path lead to, as far as they are loaded.
---@param proxy resource.Proxy
---@return resource.File[]
function access.files_on_path(proxy)
  local file = nodes.file_of(proxy)
  local found = { file }
  while file.source and core.parent_of(proxy) and #found < warming.MAX_HOPS do
    proxy = warming.locate(file.source, proxy)
    if not metatables.is_proxy(proxy) or nodes.file_of(proxy).manager ~= file.manager then
      break
    end
    file = nodes.file_of(proxy)
    found[#found + 1] = file
  end
  return found
end

return access
