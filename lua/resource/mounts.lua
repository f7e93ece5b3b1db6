-- Where files come from: folders, zips, and tables of the host's own functions.

local arguments = require "resource.arguments"
local calls = require "resource.calls"
local core = require "resource.native"
local errors = require "resource.errors"
local loading = require "resource.loading"
local proxies = require "resource.proxies"
local recording = require "resource.recording"
local types = require "resource.types"

local mounts = {}

---A mount that the host reads itself. Its functions are called with a dot, on the Lua thread.
---@class resource.TableMount
---@field read fun(name: string): string? The file's bytes, or `nil` if there is none.
---@field list? fun(dir: string): string[] The whole names of all files below `dir`, or `""`.
---@field mtime? fun(name: string): number? Any number that changes with the file, for `watch`.

---@class resource.MountOptions
---@field root? string A folder inside the source, to mount instead of its top.
---@field at? string A prefix for the mount's names.
---@field snapshot? boolean Whether to serve the folder or zip as it is now, until `refresh`.
---@field encoding? string That of a zip's names, where they do not say that they are UTF-8.

---@class resource.Mounted
---@field source string|resource.TableMount
---@field root string
---@field at string
---@field id integer
---@field mount resource.Mount
---@field is_snapshot? boolean
---@field top resource.Top

---What was found of a project file at the top of a mount.
---@class resource.Top
---@field io resource.Io Reads that mount alone.
---@field host resource.Host
---@field name string
---@field origin? resource.Origin If there is a file of that name.
---@field project? resource.Project If it is a project file.

---@alias resource.MountChange { mount: resource.Mount, top: resource.Top }
---@alias resource.MountChanges table<resource.Mounted, resource.MountChange>

mounts.PROJECT_FILE = "resource.toml"

local RULES = {
  root = arguments.STRING,
  at = arguments.STRING,
  snapshot = arguments.BOOLEAN,
  encoding = arguments.STRING,
}

local SOURCE = arguments.rule("a folder, a zip or a table with a read function", function(source)
  local is_table = type(source) == "table" and not proxies.is_proxy(source)
  return type(source) == "string" or is_table and type(source.read) == "function"
end)

local RESULT_TYPES = { read = "string", mtime = "number", list = "table" }

---The function through which the native half calls table mounts.
---@param manager resource.Manager
---@param list? resource.Mounted[] The manager's when absent.
---@return resource.Host
function mounts.new_host(manager, list)
  return function(operation, id, name)
    local source, result
    for _, mounted in ipairs(list or manager.mounts) do
      source = mounted.id == id and mounted.source or source
    end
    if source and source[operation] then
      local is_ok
      is_ok, result = calls.hold(manager, calls.game, source[operation], name)
      if not is_ok then
        return false, errors.text_of(result)
      end
    end
    if result and type(result) ~= RESULT_TYPES[operation] then
      local message = "the mount's %s must return a %s or nil, not %s"
      return false, message:format(operation, RESULT_TYPES[operation], errors.show(result))
    end
    for _, listed in ipairs(operation == "list" and result or {}) do
      if type(listed) ~= "string" then
        return false, "the mount's list must return names, not " .. errors.show(listed)
      end
    end
    return true, result or operation == "list" and {} or nil
  end
end

---@param io resource.Io
---@param list resource.Mounted[]
---@return resource.Io
local function set_mounts(io, list)
  local native = {}
  for position, mounted in ipairs(list) do
    native[position] = mounted.mount
  end
  io:set_mounts(native)
  return io
end

---A reader of `list` that belongs to no manager.
---@param list resource.Mounted[]
---@return resource.Io
function mounts.new_io(list)
  return set_mounts(core.new_io(), list)
end

---Looks for a project file. Its reader is only loaded if there is one.
---@param manager resource.Manager
---@param mounted resource.Mounted
---@param mount resource.Mount Its own, or a newer snapshot.
---@return resource.Top
function mounts.read_top(manager, mounted, mount)
  local top = {
    io = mounts.new_io({ { mount = mount } }),
    host = mounts.new_host(manager, { mounted }),
    name = core.parse_path(mounted.at:gsub("[^/]$", "%0/") .. mounts.PROJECT_FILE),
  }
  if core.digest_file(top.io, top.host, top.name) then
    top.origin, top.project = require("resource.project").read(top, mounted)
  end
  return top
end

---The mounts, or else the current folder.
---@param manager resource.Manager
---@return resource.Mounted[]
function mounts.in_effect(manager)
  if not (manager.mounts[1] or manager.current_folder) then
    local mounted = { source = "", root = "", at = "" }
    mounted.top = mounts.read_top(manager, mounted, mounted.mount)
    manager.current_folder = { mounted }
  end
  return manager.mounts[1] and manager.mounts or manager.current_folder --[[@as table]]
end

---@param list resource.Mounted[]
---@return resource.Project[]
function mounts.projects(list)
  local projects = {}
  for _, mounted in ipairs(list) do
    projects[#projects + 1] = mounted.top.project
  end
  return projects
end

---The types that files would have if the mounts were `list`.
---@param manager resource.Manager
---@param list resource.Mounted[]
---@return resource.Types
function mounts.types(manager, list)
  return types.new(function()
    return mounts.projects(list)
  end, manager.types.registry)
end

---The files that now come from elsewhere.
---@param manager resource.Manager
---@param only? resource.File
---@return resource.File[]
local function outdated(manager, only)
  loading.restart_all(manager)
  local changed = {}
  for _, file in ipairs(only and { only } or core.list_keys(manager.active)) do
    local is_outdated = file.data and require("resource.origins").is_outdated(file)
    if is_outdated or file.state == "failed" and not only then
      changed[#changed + 1] = file
    end
  end
  return changed
end

---@param manager resource.Manager
---@param only? resource.File
---@return resource.File[] reloaded
local function catch_up(manager, only)
  local changed = outdated(manager, only)
  if changed[1] then
    require("resource.reload").run(manager, changed, "mount")
  end
  return changed
end

---Swaps the mounts' snapshots and project files with those given, so a second call undoes it.
---Reloads nothing.
---@param manager resource.Manager
---@param changes resource.MountChanges
function mounts.exchange(manager, changes)
  for mounted, other in next, changes do
    mounted.mount, other.mount = other.mount, mounted.mount
    mounted.top, other.top = other.top, mounted.top
  end
  set_mounts(manager.io, manager.mounts)
  types.forget(manager)
  loading.restart_all(manager)
end

---Makes `list` the mounts. New reads use them at once, even if the reloads are put off.
---@param manager resource.Manager
---@param list resource.Mounted[]
---@return resource.File[] reloaded
function mounts.apply(manager, list)
  local is_nested = calls.is_nested(manager)
  local may_join = manager.reloading and require("resource.reload").may_join(manager)
  return calls.run(manager, function()
    set_mounts(manager.io, list)
    manager.mounts, manager.current_folder = list, nil
    types.forget(manager)
    if is_nested then
      calls.put_off(manager, catch_up)
      return may_join and require("resource.reload").join(manager, outdated(manager)) or {}
    end
    for _, file in ipairs(manager.building) do
      -- Its own bytes were read from the old mounts.
      calls.put_off(manager, catch_up, file, file)
    end
    return catch_up(manager)
  end)
end

---@param manager resource.Manager
---@param is_dropped fun(mounted: resource.Mounted): boolean
---@return resource.Mounted[]
local function without(manager, is_dropped)
  local list = {}
  for _, mounted in ipairs(manager.mounts) do
    if not is_dropped(mounted) then
      list[#list + 1] = mounted
    end
  end
  return list
end

---A mount that is not yet among the manager's.
---@param manager resource.Manager
---@param source string|resource.TableMount
---@param options? resource.MountOptions
---@return resource.Mounted
function mounts.open(manager, source, options)
  arguments.check("mount", "the source", source, SOURCE)
  options = arguments.options("mount", options, RULES)
  local is_table = type(source) == "table"
  for _, name in ipairs({ "list", "mtime" }) do
    if is_table and source[name] ~= nil then
      arguments.check("mount", name, source[name], arguments.FUNCTION)
    end
  end
  local root, at, is_snapshot = options.root or "", options.at or "", options.snapshot
  if is_snapshot and is_table then
    errors.raise("mount: only a folder or a zip can be a snapshot")
  end
  manager.last_mount = manager.last_mount + 1
  local id = manager.last_mount
  local os_path = not is_table and source or nil
  local mount, cause = core.open_mount(id, os_path, root, at, is_snapshot, options.encoding)
  if not mount then
    errors.raise("mount: %s", cause)
  end
  local mounted = {
    source = source,
    root = root,
    at = at,
    id = id,
    mount = mount,
    is_snapshot = is_snapshot,
  }
  mounted.top = mounts.read_top(manager, mounted, mount)
  return mounted
end

---@param manager resource.Manager
---@param source string|resource.TableMount
---@param options? resource.MountOptions
function mounts.mount(manager, source, options)
  local mounted = mounts.open(manager, source, options)
  local project = mounted.top.project
  if project and project.mistakes[1] then
    errors.raise("mount: %s", table.concat(project.mistakes, "\n"))
  end
  local list = without(manager, function(other)
    return other.source == source and other.root == mounted.root and other.at == mounted.at
  end)
  list[#list + 1] = mounted
  mounts.apply(manager, list)
end

---@param manager resource.Manager
---@param source string|resource.TableMount
function mounts.unmount(manager, source)
  local sources = {}
  local list = without(manager, function(mounted)
    sources[#sources + 1] = mounted.source
    return mounted.source == source
  end)
  if #list == #manager.mounts then
    local hint = type(source) == "string" and errors.suggest(source, sources) or ""
    errors.raise("unmount: %s is not mounted%s", errors.show(source), hint)
  end
  for _, file in ipairs(mounts.apply(manager, list)) do
    recording.forget_read(file)
  end
end

---@param manager resource.Manager
---@param dir? string
---@return string[]
function mounts.list(manager, dir)
  local folder = dir == nil and "" or dir --[[@as string]]
  arguments.check("list", "the folder", folder, arguments.STRING)
  local reads = recording.current(manager, folder .. "/")
  local names, cause = manager.io:list(manager.host, folder)
  if reads then
    reads.folders = reads.folders or {}
    reads.folders[folder] = require("resource.origins").digest_listing(names)
  end
  return names or errors.raise("%s", cause)
end

return mounts
