-- Puts a value from the changes into the tree whole, so that the tree never keeps their tables.

local core = require "resource.native"
local drafts = require "resource.patch.drafts"
local entities = require "resource.entities"
local expand = require "resource.expand"
local jobs = require "resource.patch.jobs"
local proxies = require "resource.proxies"
local tables = require "resource.tables"

local is_live, is_plain, is_proxy = core.is_live, proxies.is_plain, proxies.is_proxy

local storing = {}

---Whether `value` is a proxy or a live table. A patch copies what it changes of those.
---@param value any
---@return boolean
function storing.is_shared(value)
  return is_proxy(value) or type(value) == "table" and is_live(value)
end

---Whether `value` is a table to merge or to copy, rather than something to store as it is.
---@param value any
---@return boolean
function storing.is_data(value)
  return is_plain(value) and not entities[value] and not is_live(value)
end

---Whether the table `data` asks this job for a child.
---@param job resource.Merge
---@param data table
---@return boolean
function storing.is_child(job, data)
  return job.make_child ~= nil and data["$prefab"] ~= nil
end

---@param proxy resource.Proxy
---@return resource.Proxy
local function as_it_is(proxy)
  return proxy
end

---A copy of `data` that the tree may keep, with the children that it asks for.
---@param job resource.Merge Its trail leads to `data`.
---@param data table
---@return table
function storing.adopt(job, data)
  local trail = job.trail
  if storing.is_child(job, data) then
    return job.make_child(job, data)
  end
  return tables.deep_copy(data, jobs.place(job), as_it_is, function(inner, below, depth)
    if entities[inner] or is_live(inner) then
      return inner
    elseif is_plain(inner) and storing.is_child(job, inner) then
      job.trail = jobs.join(trail, below, depth)
      local child = job.make_child(job, inner)
      job.trail = trail
      return child
    end
    return expand.target_of(inner)
  end)
end

---Puts `holder[written]` in place of whatever `level` has at `key`.
---@param job resource.Merge
---@param level table
---@param key any
---@param holder table
---@param written any
function storing.put(job, level, key, holder, written)
  local value, trail = holder[written], job.trail
  if storing.is_data(value) then
    trail[#trail + 1] = key
    level[key] = storing.adopt(job, value)
    trail[#trail] = nil
  elseif expand.target_of(value) then
    local target = expand.target_of(value) --[[@as resource.Proxy]]
    tables.put(drafts.ready_for(level, target), key, target)
  elseif is_proxy(value) then
    tables.move(drafts.ready_for(level, value), key, value, holder, written)
  else
    level[key] = value
  end
end

return storing
