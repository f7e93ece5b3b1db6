-- Has the watcher follow the edits of project files.

local calls = require "resource.calls"
local core = require "resource.native"
local events = require "resource.events"
local files = require "resource.files"
local mounts = require "resource.mounts"
local reload = require "resource.reload"
local types = require "resource.types"

local edits = {}

---Takes up the new rules. A project file with a mistake keeps its old ones, and a file that does
---not read by the new ones keeps its old version, until either is saved again.
---@param manager resource.Manager
---@param changes resource.MountChanges
function edits.follow(manager, changes)
  for mounted, change in next, changes do
    local top = change.top
    local mistakes = top.project and top.project.mistakes or {}
    if mistakes[1] then
      local file = files.of(manager, "watch", top.name)
      events.emit(file, "error", table.concat(mistakes, "\n"))
    end
    -- An editor empties a file before it writes it.
    if mistakes[1] or top.origin and top.origin:is_empty() then
      top.project = mounted.top.project
    end
  end
  mounts.exchange(manager, changes)
  for _, file in ipairs(core.list_keys(manager.active)) do
    if file.version and types.has_new_rules(file) then
      reload.run(manager, { file }, "watcher")
    end
  end
  calls.deliver(manager)
end

return edits
