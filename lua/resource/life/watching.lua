-- Polls loaded and failed files in turn, and reloads those that have changed.

local compat = require "resource.compat"
local core = require "resource.native"
local events = require "resource.life.events"
local loading = require "resource.life.loading"
local queue = require "resource.queue"
local reloading = require "resource.life.reloading"
local versions = require "resource.life.versions"

compat.interpret_next()

local watching = {}

local POLLS_PER_UPDATE = 64

-- Files that are saved together should change in one frame, even if that frame is a little late.
local GRACE = 0.05

local POLICY = { is_atomic = true, is_watcher = true }

---@param manager resource.Manager
---@param is_enabled boolean
function watching.set(manager, is_enabled)
  local watched = manager.watched
  if is_enabled and not watched then
    manager.watched = queue.new()
    -- The last good version must not change when its file is overwritten.
    loading.stop_mapping(manager)
    for file in next, manager.active do
      versions.watch(file)
    end
  elseif watched and not is_enabled then
    manager.watched = nil
    while queue.size(watched) > 0 do
      queue.pop(watched).is_watched = nil
    end
  end
end

---@param manager resource.Manager
---@param deadline number
function watching.run(manager, deadline)
  local watched = manager.watched
  for _ = 1, watched and math.min(queue.size(watched), POLLS_PER_UPDATE) or 0 do
    local file = queue.pop(watched --[[@as resource.Queue]])
    file.is_watched = nil
    versions.watch(file)
    if file.origin and manager.io:has_changed(manager.host, file.origin, true) then
      reloading.run(manager, { file }, POLICY)
      events.deliver(manager)
      if manager.watched ~= watched or core.now() >= deadline + GRACE then
        return
      end
    end
  end
end

return watching
