-- Polls loaded and failed files in turn, and reloads those that have changed.

local calls = require "resource.calls"
local core = require "resource.native"
local edits = require "resource.project.edits"
local loading = require "resource.loading"
local origins = require "resource.origins"
local reload = require "resource.reload"

local watcher = {}

---@class resource.Watcher
---@field round resource.File[] The files that are yet to be polled in this round, last first.

local POLLS_PER_UPDATE = 64

-- Files that are saved together should change in one frame, even if that frame is a little late.
local GRACE = 0.05

---@param manager resource.Manager
---@param is_enabled boolean
function watcher.set(manager, is_enabled)
  if not is_enabled then
    manager.watcher = nil
  elseif not manager.watcher then
    manager.watcher = { round = {} }
    -- The last good version must not change when its file is overwritten.
    loading.stop_mapping(manager)
  end
end

---@param manager resource.Manager
---@param deadline number
function watcher.run(manager, deadline)
  local self = manager.watcher --[[@as resource.Watcher]]
  if not self.round[1] then
    local edited = edits.find(manager, "polled")
    if edited then
      edits.follow(manager, edited)
    end
    self.round = core.list_keys(manager.active)
  end
  for _ = 1, math.min(#self.round, POLLS_PER_UPDATE) do
    local file = table.remove(self.round)
    local origin = file.version and reload.last_origin(file.version)
    if origin and origins.has_changed(manager, origin, true) then
      reload.run(manager, { file }, "watcher")
      calls.deliver(manager)
      if manager.watcher ~= self or core.now() >= deadline + GRACE then
        return
      end
    end
  end
end

return watcher
