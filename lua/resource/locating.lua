-- Where a proxy leads, and in what state the files on the way are.

local File = require "resource.file"
local access = require "resource.access"
local core = require "resource.native"
local faults = require "resource.faults"

local locating = {}

---@param file resource.File
local function retry(file)
  if file.state == "failed" then
    require("resource.reload").retry(file)
  end
end

---As `access.require`, but a failed file is tried again.
---@param proxy resource.Proxy
function locating.load(proxy)
  access.require(proxy, retry)
end

---@alias resource.Status "runtime"|"unloaded"|"loading"|"loaded"|"missing"|"failed"

---@param proxy resource.Proxy
---@return resource.Status, string?
function locating.status(proxy)
  local is_found, target, kind, detail, more = access.follow(core.peek, proxy)
  if is_found then
    return "loaded"
  elseif kind == "closed" then
    return File.status(core.file_of(target))
  end
  local is_damaged = kind == "unreadable" or kind == "inexact_integer"
  return is_damaged and "failed" or "missing", faults.describe(target, kind, detail, more)
end

---The file of `proxy`, and those that references on its path lead to, as far as they are loaded.
---@param proxy resource.Proxy
---@return resource.File[]
function locating.files_on_path(proxy)
  local found = {}
  access.follow(function(own)
    local file = core.file_of(own)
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

return locating
