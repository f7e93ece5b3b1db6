-- What a read gives while a file is on its way, or after it has failed.

local File = require "resource.file"
local access = require "resource.access"
local calls = require "resource.calls"
local core = require "resource.native"
local errors = require "resource.errors"
local pooling = require "resource.pooling"
local proxies = require "resource.proxies"
local recording = require "resource.recording"
local types = require "resource.types"

local placeholders = {}

local EMPTY = {}

---Stands for every read among those who wait for a file, so that no job can cancel its load.
local function reader() end

---@param file resource.File
local function await(file)
  pooling.queue(file, 0)
  File.set_waiter(file, reader, true)
end

---@param file resource.File
local function queue(file)
  if not (file.state == "queued" and file.waiters and file.waiters[reader]) then
    calls.hold(file.manager, await, file)
  end
end

---@param file resource.File
---@return (table|resource.Proxy)?
local function placeholder_of(file)
  local placeholder = types.of(file).placeholder --[[@as table|resource.Proxy?]]
  if not (placeholder and proxies.is_proxy(placeholder)) then
    return placeholder
  elseif core.file_of(placeholder) == file then
    return nil
  end
  local is_loaded, target = pcall(access.require, placeholder)
  if is_loaded then
    return target
  elseif not file.version then
    queue(file)
  end
  local state = file.version and file.version.message or file.name .. ": not in memory"
  return errors.raise("%s; its placeholder failed: %s", state, errors.without_blame(target))
end

---Opens a file for a read, as its type's mode says. Failing that, gives what to read instead.
---@param file resource.File
---@return boolean is_open, (table|resource.Proxy)? placeholder
function placeholders.open(file)
  local must_block = recording.innermost(file.manager)
  if not (file.version or must_block) and types.of(file).mode == "async" then
    local placeholder = placeholder_of(file)
    -- The placeholder may have been this very file, or have loaded it.
    local is_own = not placeholder and types.of(file).placeholder
    if not (file.version or is_own) then
      queue(file)
      local advice = "its load is queued; ask status before reading it, or call load"
      return false, placeholder or errors.raise("%s: not in memory: %s", file.name, advice)
    end
  end
  if access.demand(file) then
    return true
  end
  return false, placeholder_of(file)
end

---@param value any
---@return boolean
function placeholders.is_subtree(value)
  return proxies.is_plain(value) or proxies.is_proxy(value)
end

---What `placeholder` has at the path of `proxy`.
---@param placeholder table|resource.Proxy
---@param proxy resource.Proxy
---@return table|resource.Proxy
function placeholders.at(placeholder, proxy)
  for _, key in ipairs(core.keys_of(proxy)) do
    placeholder = placeholder[key]
    if not placeholders.is_subtree(placeholder) then
      return EMPTY
    end
  end
  return placeholder
end

return placeholders
