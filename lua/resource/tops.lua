-- What reads a list of mounts, and the project files at their tops.

local core = require "resource.native"

local tops = {}

---What was found of a project file at the top of a mount.
---@class resource.Top
---@field io resource.Io Reads that mount alone.
---@field host resource.Host
---@field name string
---@field origin? resource.Origin If there is a file of that name.
---@field project? resource.Project If it is a project file.

tops.PROJECT_FILE = "resource.toml"

---The function through which the native half calls table mounts.
---@param manager resource.Manager
---@param list? resource.Mounted[] The manager's when absent.
---@return resource.Host
function tops.new_host(manager, list)
  return function(operation, id, name)
    return require("resource.table_mounts")(manager, list or manager.mounts, operation, id, name)
  end
end

---@param io resource.Io
---@param list { mount: resource.Mount }[]
---@return resource.Io
function tops.set_mounts(io, list)
  local native = {}
  for position, mounted in ipairs(list) do
    native[position] = mounted.mount
  end
  io:set_mounts(native)
  return io
end

---A reader of `list` that belongs to no manager.
---@param list { mount: resource.Mount }[]
---@return resource.Io
function tops.new_io(list)
  return tops.set_mounts(core.new_io(), list)
end

---Looks for a project file. Its reader is only loaded if there is one.
---@param manager resource.Manager
---@param mounted resource.Mounted
---@param mount resource.Mount Its own, or a newer snapshot.
---@return resource.Top
function tops.read_top(manager, mounted, mount)
  local top = {
    io = tops.new_io({ { mount = mount } }),
    host = tops.new_host(manager, { mounted }),
    name = core.parse_path(mounted.at:gsub("[^/]$", "%0/") .. tops.PROJECT_FILE),
  }
  if core.digest_file(top.io, top.host, top.name) then
    top.origin, top.project = require("resource.project").read(top, mounted)
  end
  return top
end

---The mounts, or else the current folder.
---@param manager resource.Manager
---@return resource.Mounted[]
function tops.in_effect(manager)
  if not (manager.mounts[1] or manager.current_folder) then
    local mounted = { source = "", root = "", at = "" }
    mounted.top = tops.read_top(manager, mounted, mounted.mount)
    manager.current_folder = { mounted }
  end
  return manager.mounts[1] and manager.mounts or manager.current_folder --[[@as table]]
end

---@param list resource.Mounted[]
---@return resource.Project[]
function tops.projects(list)
  local projects = {}
  for _, mounted in ipairs(list) do
    projects[#projects + 1] = mounted.top.project
  end
  return projects
end

---Has the current folder looked at again, if it ever stands in again.
---@param manager resource.Manager
function tops.forget_current_folder(manager)
  manager.current_folder = nil
end

return tops
