-- Moves a manager's snapshots on: all of them and their loaded files, or nothing.

local calls = require "resource.calls"
local core = require "resource.native"
local loading = require "resource.loading"
local mounts = require "resource.mounts"
local reload = require "resource.reload"
local types = require "resource.types"
local versions = require "resource.versions"

---@alias resource.Snapshots table<resource.Mounted, resource.Mount>

---New snapshots, and the sorted names that differ in them; or `nil` and a message.
---@param manager resource.Manager
---@return resource.Snapshots?, any
local function take_snapshots(manager)
  local snapshots, is_changed = {}, {}
  for _, mounted in ipairs(manager.mounts) do
    if mounted.is_snapshot then
      local mount, names = core.refresh_mount(mounted.mount)
      if not mount then
        return nil, names
      end
      snapshots[mounted] = mount
      for _, name in ipairs(names) do
        is_changed[name] = true
      end
    end
  end
  local names = core.list_keys(is_changed)
  table.sort(names)
  return snapshots, names
end

---Whether the file is there, and why it does not parse.
---@param manager resource.Manager
---@param io resource.Io
---@param name string
---@return boolean, string?
local function try_reading(manager, io, name)
  local options = types.options(manager, types.of_name(manager, name))
  local origin, store, message =
    io:load(manager.host, name, options, versions.may_map(manager), true)
  core.release(store)
  return origin:is_found(), message
end

---Why a changed file that is not loaded could not be. Without this, whether a manager takes a
---broken deploy would depend on what it has evicted.
---@param manager resource.Manager
---@param snapshots resource.Snapshots
---@param names string[]
---@return string?
local function find_broken(manager, snapshots, names)
  local list = {}
  for position, mounted in ipairs(manager.mounts) do
    list[position] = { mount = snapshots[mounted] or mounted.mount }
  end
  local io = mounts.new_io(list)
  for _, name in ipairs(names) do
    local file = manager.files[name]
    if not (file and file.data) then
      local is_found, message = try_reading(manager, io, name)
      if is_found and message then
        -- What never parsed is no data of this game's, and a new Lua file may well be code.
        local was_found, old_message = try_reading(manager, manager.io, name)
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

---@param manager resource.Manager
---@return true?, string?
local function reload_outdated(manager)
  local outdated = files_where(manager, function(file)
    return file.data and mounts.is_outdated(manager, file.version)
  end)
  return reload.run(manager, outdated)
end

---@param manager resource.Manager
---@return string[]?, string?
local function refresh(manager)
  local snapshots, names = take_snapshots(manager)
  if not snapshots then
    return nil, names
  end
  local fault, started = find_broken(manager, snapshots, names), manager.serial
  if fault then
    return nil, fault
  end
  mounts.exchange(manager, snapshots)
  local is_ok, is_reloaded, message = core.protect(reload_outdated, manager)
  if not (is_ok and is_reloaded) then
    mounts.exchange(manager, snapshots)
    -- Loaders may have loaded other files from the new snapshots meanwhile.
    loading.unload(files_where(manager, function(file)
      return file.version.serial > started and mounts.is_outdated(manager, file.version)
    end))
    return nil, is_ok and message or error(is_reloaded, 0)
  end
  local failed = files_where(manager, function(file)
    return names[1] and not file.data
  end)
  reload.run(manager, failed, "mount")
  return names
end

---@param manager resource.Manager
---@return string[]? names, string? message
return function(manager)
  calls.refuse_nested(manager, "refresh")
  return calls.run(manager, refresh, manager)
end
