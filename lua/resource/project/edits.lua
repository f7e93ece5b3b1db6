-- Finds the edits of project files, and has the watcher follow them.

local calls = require "resource.calls"
local core = require "resource.native"
local events = require "resource.events"
local files = require "resource.files"
local mounts = require "resource.mounts"
local origins = require "resource.origins"
local reload = require "resource.reload"
local tops = require "resource.tops"

local edits = {}

---@param name string
---@return boolean
function edits.is_project_name(name)
  return name:match("[^/]*$") == tops.PROJECT_FILE
end

---The project files that have been edited, added or removed, as they are now.
---@param manager resource.Manager
---@param scope "all"|"polled"|"known" # `"polled"` spares table mounts a read, and `"known"` looks
---for no new file.
---@return resource.MountChanges?
function edits.find(manager, scope)
  local changes
  for _, mounted in ipairs(tops.in_effect(manager)) do
    local top = mounted.top
    local may_look = scope == "all" or scope == "polled" and type(mounted.source) == "string"
    if
      top.origin and top.io:has_changed(top.host, top.origin, scope == "polled")
      or not top.origin and may_look and core.digest_file(top.io, top.host, top.name)
    then
      changes = changes or {}
      changes[mounted] =
        { mount = mounted.mount, top = tops.read_top(manager, mounted, mounted.mount) }
    end
  end
  return changes
end

---The edits that a `reload` of these files takes up.
---@param manager resource.Manager
---@param asked resource.File[]
---@return resource.MountChanges?
function edits.for_reload(manager, asked)
  local is_named = false
  for _, file in ipairs(asked) do
    is_named = is_named or edits.is_project_name(file.name)
  end
  return edits.find(manager, is_named and "all" or "known")
end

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
    if file.version and origins.has_new_rules(file) then
      reload.run(manager, { file }, "watcher")
    end
  end
  calls.deliver(manager)
end

return edits
