-- Moves a manager's snapshots and project files on: all of them and the loaded files, or nothing.

local calls = require "resource.calls"
local core = require "resource.native"
local edits = require "resource.project.edits"
local mounts = require "resource.mounts"
local origins = require "resource.origins"
local reload = require "resource.reload"
local tops = require "resource.tops"
local types = require "resource.types"
local unloading = require "resource.unloading"
local versions = require "resource.versions"

local refresh = {}

---@class resource.Reader Some mounts, as they are or as they are about to be.
---@field io resource.Io
---@field types resource.Types

---Adds new snapshots to `changes`. Returns the sorted names that differ, or `nil` and a message.
---@param manager resource.Manager
---@param changes resource.MountChanges
---@return string[]?, string?
local function take_snapshots(manager, changes)
  local is_changed = {}
  for _, mounted in ipairs(manager.mounts) do
    if mounted.is_snapshot then
      local mount, names = core.refresh_mount(mounted.mount)
      if not mount then
        return nil, names
      end
      changes[mounted] = { mount = mount, top = tops.read_top(manager, mounted, mount) }
      for _, name in ipairs(names) do
        is_changed[name] = true
      end
    end
  end
  local names = core.list_keys(is_changed)
  table.sort(names)
  return names
end

---@param changes resource.MountChanges
---@return string?
local function find_mistake(changes)
  for _, change in next, changes do
    local project = change.top.project
    if project and project.mistakes[1] then
      return table.concat(project.mistakes, "\n")
    end
  end
end

---@param manager resource.Manager
---@param changes resource.MountChanges
---@return resource.Reader
local function reader_after(manager, changes)
  local list = {}
  for position, mounted in ipairs(manager.mounts) do
    list[position] = changes[mounted] or mounted
  end
  return { io = tops.new_io(list), types = mounts.types(manager, list) }
end

---Whether the file is there, and why it does not parse.
---@param manager resource.Manager
---@param reader resource.Reader|resource.Manager
---@param name string
---@return boolean, string?
local function try_reading(manager, reader, name)
  local options = types.options(manager, types.find(reader.types, name))
  local origin, store, message =
    reader.io:load(manager.host, name, options, versions.may_map(manager), true)
  core.release(store)
  return origin:is_found(), message
end

---`names`, and the snapshots' files of which a project file among them now says something else.
---@param manager resource.Manager
---@param after resource.Reader
---@param names string[]
---@return string[]
local function with_new_rules(manager, after, names)
  local all, has_project = {}, false
  for position, name in ipairs(names) do
    all[position], has_project = name, has_project or edits.is_project_name(name)
  end
  for _, name in ipairs(has_project and after.io:list(manager.host, "") or {}) do
    local old, new = types.of_name(manager, name), types.find(after.types, name)
    all[#all + 1] = old.project_digest ~= new.project_digest and name or nil
  end
  return all
end

---Why a changed file that is not loaded could not be. Without this, whether a manager takes a
---broken deploy would depend on what it has evicted.
---@param manager resource.Manager
---@param changes resource.MountChanges
---@param names string[]
---@return string?
local function find_broken(manager, changes, names)
  local after = reader_after(manager, changes)
  for _, name in ipairs(with_new_rules(manager, after, names)) do
    local file = manager.files[name]
    if not (file and file.data) then
      local is_found, message = try_reading(manager, after, name)
      if is_found and message then
        -- What never parsed is no data of this game's, and a new Lua file may well be code.
        local was_found, old_message = try_reading(manager, manager, name)
        if not old_message or not (was_found or name:find("%.lua$")) then
          return message
        end
      end
    end
  end
end

---@param manager resource.Manager
---@param is_wanted fun(file: resource.File): any
---@return resource.File[]
local function files_where(manager, is_wanted)
  local found = {}
  for _, file in ipairs(core.list_keys(manager.active)) do
    found[#found + 1] = file.version and is_wanted(file) and file or nil
  end
  return found
end

---Makes the changes and reloads the files that are then wanted, or else undoes them.
---@param manager resource.Manager
---@param changes resource.MountChanges
---@param is_wanted fun(file: resource.File): any
---@return true?, string?
local function switch(manager, changes, is_wanted)
  local started = manager.serial
  mounts.exchange(manager, changes)
  local is_ok, is_reloaded, message = core.protect(function()
    return reload.run(manager, files_where(manager, is_wanted))
  end)
  if is_ok and is_reloaded then
    return true
  end
  mounts.exchange(manager, changes)
  -- Loaders may have loaded other files from the changed mounts meanwhile.
  unloading.unload(files_where(manager, function(file)
    return file.version.serial > started and origins.is_outdated(file)
  end))
  return nil, is_ok and message or error(is_reloaded, 0)
end

---@param manager resource.Manager
---@param is_wanted fun(file: resource.File): any
local function retry_failed(manager, is_wanted)
  local failed = files_where(manager, function(file)
    return not file.data and is_wanted(file)
  end)
  reload.run(manager, failed, "mount")
end

---@param manager resource.Manager
---@return string[]?, string?
local function refresh_all(manager)
  local changes = edits.find(manager, "all") or {}
  local names, fault = take_snapshots(manager, changes)
  fault = fault or find_mistake(changes) or names and find_broken(manager, changes, names)
  if fault or not names then
    return nil, fault
  end
  local is_switched, message = switch(manager, changes, function(file)
    return file.data and origins.is_outdated(file)
  end)
  if not is_switched then
    return nil, message
  end
  retry_failed(manager, function(file)
    return names[1] or origins.has_new_rules(file)
  end)
  return names
end

---@param manager resource.Manager
---@return string[]? names, string? message
function refresh.run(manager)
  calls.refuse_nested(manager, "refresh")
  return calls.run(manager, refresh_all, manager)
end

---@param manager resource.Manager
---@param asked resource.File[]
---@return true?, string?
local function reload_under_new_rules(manager, asked)
  local changes, is_asked = edits.for_reload(manager, asked) or {}, {}
  for _, file in ipairs(asked) do
    is_asked[file] = true
  end
  local is_switched, message = nil, find_mistake(changes)
  if not message then
    is_switched, message = switch(manager, changes, function(file)
      return is_asked[file] or file.data and origins.has_new_rules(file)
    end)
  end
  if is_switched then
    retry_failed(manager, origins.has_new_rules)
  end
  return is_switched, message
end

---`reload`, once a project file has been edited: the files whose rules it changes are reloaded
---with those that are asked for.
---@param manager resource.Manager
---@param asked resource.File[]
---@return true?, string?
function refresh.reload(manager, asked)
  if calls.is_nested(manager) or manager.building[1] then
    return calls.put_off(manager, reload_under_new_rules, asked)
  end
  return calls.run(manager, reload_under_new_rules, manager, asked)
end

return refresh
