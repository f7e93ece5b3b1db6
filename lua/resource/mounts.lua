-- Where files come from: folders, zips, and tables of the host's own functions.

local arguments = require "resource.arguments"
local calls = require "resource.calls"
local core = require "resource.native"
local defer = require "resource.defer"
local proxies = require "resource.proxies"
local tops = require "resource.tops"
local types = require "resource.types"

local errors = defer "resource.errors"
local pooling = defer "resource.pooling"
local recording = defer "resource.recording"
local remounting = defer "resource.remounting"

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

---@alias resource.MountChange { mount: resource.Mount, top: resource.Top }
---@alias resource.MountChanges table<resource.Mounted, resource.MountChange>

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

---The types that files would have if the mounts were `list`.
---@param manager resource.Manager
---@param list resource.Mounted[]
---@return resource.Types
function mounts.types(manager, list)
  return types.new(function()
    return tops.projects(list)
  end, manager.types.registry)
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
  tops.set_mounts(manager.io, manager.mounts)
  types.forget(manager)
  pooling.restart_all(manager)
end

---Makes `list` the mounts. New reads use them at once, even if the reloads are put off.
---@param manager resource.Manager
---@param list resource.Mounted[]
---@return resource.File[] reloaded
function mounts.apply(manager, list)
  local is_nested = calls.is_nested(manager)
  local follow = (is_nested or manager.building[1] or next(manager.active))
    and remounting.follower(manager, is_nested)
  return calls.run(manager, function()
    tops.set_mounts(manager.io, list)
    manager.mounts = list
    tops.forget_current_folder(manager)
    types.forget(manager)
    -- A finalizer may have loaded the first file meanwhile.
    follow = follow or next(manager.active) and remounting.follower(manager, false)
    return follow and follow() or {}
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
  mounted.top = tops.read_top(manager, mounted, mount)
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
