-- The files that the operand `[SOURCE]` stands for.

local globs = require "resource.globs"
local mounts = require "resource.mounts"
local places = require "resource.tools.places"
local selection = require "resource.tools.selection"

local source = {}

---@param manager resource.Manager
---@param place resource.Place
---@return resource.Scope
local function one_file(manager, place)
  local found = places.find_file(manager, place, math.huge)
  if found.doubt then
    error(found.doubt, 0)
  end
  return { mounts = found.mounts, names = { found.name } }
end

---The files of the mounts, less those that the command's options pass over.
---@param manager resource.Manager
---@param options table
---@param folder? string Only those in this folder.
---@return resource.Scope
function source.of_mounts(manager, options, folder)
  local is_excluded, is_script = globs.matcher(options.exclude), {}
  for _, input in ipairs(options.inputs) do
    is_script[places.name_in_mounts(manager, places.resolve(input)) or ""] = true
  end
  return selection.scope(manager, function(name)
    return is_script[name] or is_excluded(name) or folder ~= nil and not places.below(name, folder)
  end)
end

---A folder or a zip goes on top of the mounts. Without any, a folder within a project stands for
---the project's files in it.
---@param manager resource.Manager
---@param os_path? string
---@param options table The command's.
---@return resource.Scope
function source.find(manager, os_path, options)
  if not os_path and manager.mounts[1] then
    return source.of_mounts(manager, options)
  end
  local place = places.resolve(os_path or ".")
  local mounted = places.container(manager, place)
  if not mounted then
    return one_file(manager, place)
  end
  local above, folder = places.project_around(manager, place, mounted)
  mounts.apply(manager, places.on_top(manager, above or mounted))
  return source.of_mounts(manager, options, above and folder)
end

return source
