-- `patch`: the one way to change data. `docs/patch.md` has the rules.

local drafts = require "resource.patch.drafts"
local expand = require "resource.proxy.expand"
local jobs = require "resource.patch.jobs"
local merge = require "resource.patch.merge"
local metatables = require "resource.proxy.metatables"
local shortcuts = require "resource.patch.shortcuts"

local is_plain, is_proxy = metatables.is_plain, metatables.is_proxy
local in_place, on_proxy = shortcuts.in_place, shortcuts.on_proxy

---@param value table|resource.Proxy
---@param changes table|resource.Proxy
---@return table
return function(value, changes)
  local patched
  if is_proxy(value) then
    patched = is_plain(changes) and on_proxy(value, changes, 0)
  elseif is_plain(value) then
    patched = is_plain(changes) and in_place(value, changes)
  elseif type(value) ~= "table" or expand.target_of(value) then
    jobs.refuse_argument("patch", "the value", value)
  end
  if patched then
    return patched
  end
  local job, data = jobs.begin("patch", "the changes", changes)
  job.drafts = {}
  patched = merge.into(job, value, data)
  drafts.commit(job.drafts)
  return patched
end
