-- `patch`: the one way to change data. `docs/patch.md` has the rules.

local expand = require "resource.expand"
local jobs = require "resource.patch.jobs"
local live_edits = require "resource.patch.live_edits"
local merge = require "resource.patch.merge"
local proxies = require "resource.proxies"
local shortcuts = require "resource.patch.shortcuts"
local storing = require "resource.patch.storing"

local in_place, on_shared = shortcuts.in_place, shortcuts.on_shared
local is_data, is_shared = storing.is_data, storing.is_shared

---@param value table|resource.Proxy
---@param changes table|resource.Proxy
---@return table
return function(value, changes)
  local has_shortcut, patched = is_data(changes) and not live_edits.is_on, nil
  if is_shared(value) then
    patched = has_shortcut and on_shared(value, changes, 0)
  elseif proxies.is_plain(value) then
    patched = has_shortcut and in_place(value, changes)
  elseif type(value) ~= "table" or expand.target_of(value) then
    jobs.refuse_argument("patch", "the value", value)
  end
  if patched then
    return patched
  end
  local job, data = jobs.begin("patch", "the changes", changes)
  job.drafts = {}
  patched = merge.into(job, value, data)
  merge.commit(job)
  return patched
end
