-- Puts a value from the changes into the tree whole, so that the tree never keeps their tables.

local deep_copy = require "resource.proxy.deep_copy"
local entities = require "resource.prefab.entities"
local expand = require "resource.proxy.expand"
local jobs = require "resource.patch.jobs"
local metatables = require "resource.proxy.metatables"
local references = require "resource.proxy.references"

local is_plain, is_proxy = metatables.is_plain, metatables.is_proxy

local storing = {}

---Whether `value` is a table to merge or to copy, rather than something to store as it is.
---@param value any
---@return boolean
function storing.is_data(value)
  return is_plain(value) and not entities[value]
end

---Whether the table `data` asks this job for a child.
---@param job resource.Merge
---@param data table
---@return boolean
function storing.is_child(job, data)
  return job.spawn ~= nil and data["$prefab"] ~= nil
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
    return job.spawn(job, data)
  end
  return deep_copy(data, jobs.place(job), as_it_is, function(inner, below, depth)
    if entities[inner] then
      return inner
    elseif is_plain(inner) and storing.is_child(job, inner) then
      job.trail = jobs.join(trail, below, depth)
      local child = job.spawn(job, inner)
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
    value = storing.adopt(job, value)
    trail[#trail] = nil
  elseif is_proxy(value) and references.is_one(holder, value) then
    references.mark(level, value)
  elseif expand.target_of(value) then
    value = expand.target_of(value) --[[@as resource.Proxy]]
    references.mark(level, value)
  end
  level[key] = value
end

return storing
