-- Which files `pack` takes, and what it does with each.

local arguments = require "resource.arguments"
local core = require "resource.native"
local errors = require "resource.errors"
local globs = require "resource.globs"
local mounts = require "resource.mounts"
local places = require "resource.tools.places"
local recipes = require "resource.tools.recipes"
local registry = require "resource.registry"
local selection = require "resource.tools.selection"
local types = require "resource.types"

local ways = {}

---@class resource.PackWay
---@field action "convert"|"encode"|"copy"|"build"
---@field options resource.ReadOptions
---@field recipe string

---@type resource.Type
local PROJECT_FILE = { options = assert(core.read_options({ syntax = "toml", markers = false })) }

local IS_LIBRARY = { ["resource.so"] = true, ["resource.dll"] = true }

---Makes the ways of types, each once.
---@param manager resource.Manager
---@param salt string
---@param is_to_binary boolean
---@param group? string
---@return table<resource.Type, resource.PackWay>
local function ways_by_type(manager, salt, is_to_binary, group)
  local function add(all, given)
    local spec = arguments.entries(given)
    if group then
      spec.group = group
      spec.options = errors.check(registry.read_options(spec))
    end
    local action = (spec.build or spec.evaluate) and spec.syntax ~= "none" and "build"
      or is_to_binary and "encode"
      or "convert"
    local recipe = salt .. recipes.of_type(manager, spec, false)
    all[given] = { action = action, options = types.options(manager, spec), recipe = recipe }
    return all[given]
  end
  return setmetatable({}, { __index = add })
end

---Tells whether a list of globs in `[pack]` has a name of the mount.
---@param project? resource.Project
---@param key "only"|"exclude"
---@return (fun(name: string): boolean)?
function ways.project_matcher(project, key)
  local matches = project and project.pack[key] and globs.matcher(project.pack[key])
  return project
      and matches
      and function(name)
        local own = project:own_name(name)
        return own ~= nil and matches(own)
      end
    or nil
end

---@param plan resource.PackPlan
---@param options resource.PackOptions
---@param project? resource.Project
local function warn_of_idle_globs(plan, options, project)
  for _, option in ipairs({ "exclude", "copy", "only" }) do
    selection.warn_of_idle(plan.warnings, option, options[option], plan.names)
    if project and project.inside == "" then
      local place = project.label .. ": " .. option
      selection.warn_of_idle(plan.warnings, place, project.pack[option], plan.names)
    end
  end
end

---@param list? string[]
---@return boolean
local function names_project_file(list)
  for _, glob in ipairs(list or {}) do
    if glob == mounts.PROJECT_FILE then
      return true
    end
  end
  return false
end

---Whether a LÖVE game is packed with its code, and no option says which files that is.
---@param plan resource.PackPlan
---@param is_named fun(name: string): boolean
---@return boolean
local function is_whole_game(plan, is_named)
  for _, name in ipairs(plan.target:lower():find("%.love$") and plan.names or {}) do
    if name == "main.lua" then
      return not is_named(name)
    end
  end
  return false
end

---Tells what becomes of a name: it is left out, stored as it is, or else read.
---@param plan resource.PackPlan
---@param options resource.PackOptions
---@param source? resource.Mounted Absent if the source is one file.
---@return fun(name: string): "omit"|"copy"|"read"
local function new_sorter(plan, options, source)
  local project = source and source.top.project
  local is_excluded, is_copied = globs.matcher(options.exclude), globs.matcher(options.copy)
  local is_dropped = ways.project_matcher(project, "exclude") or globs.matcher({})
  local is_converted = options.only and globs.matcher(options.only)
    or ways.project_matcher(project, "only")
  local is_script = {}
  for _, input in ipairs(options.inputs or {}) do
    is_script[places.below(places.resolve(input).path, plan.top) or ""] = true
  end
  local is_game = is_whole_game(plan, function(name)
    return is_copied(name) or is_script[name] or is_excluded(name) or is_dropped(name)
  end)
  -- The game may read any file by itself, and the library may be absent.
  is_converted = is_converted or is_game and globs.matcher({}) or nil
  return function(name)
    if is_game and IS_LIBRARY[name] and not (is_excluded(name) or is_dropped(name)) then
      table.insert(plan.warnings, name .. ": is left out; LÖVE loads it only from beside the game")
      return "omit"
    elseif project and name == mounts.PROJECT_FILE then
      -- The game needs it, so no wildcard takes it.
      return names_project_file(options.exclude) and "omit"
        or names_project_file(options.copy) and "copy"
        or "read"
    end
    local is_own = plan.own_name and places.below(name, plan.own_name)
    local is_as_it_is = is_copied(name) or is_script[name]
    local is_hidden = selection.is_hidden(name) and not is_as_it_is
    if source and (is_own or is_hidden or is_excluded(name) or is_dropped(name)) then
      return "omit"
    end
    return (is_as_it_is or is_converted and not is_converted(name)) and "copy" or "read"
  end
end

---Leaves in `plan.names` the files to pack, and says how in `plan.ways`.
---@param plan resource.PackPlan
---@param manager resource.Manager
---@param options resource.PackOptions
---@param source? resource.Mounted Absent if the source is one file.
function ways.choose(plan, manager, options, source)
  local project = source and source.top.project
  if source then
    warn_of_idle_globs(plan, options, project)
  end
  local salt = recipes.of_files(options.inputs)
  local is_to_binary = plan.kind == "file" and places.syntax_of(plan.target) == "binary"
  local copy = { action = "copy", options = core.read_options({}), recipe = salt }
  local of_sheets = ways_by_type(manager, salt, is_to_binary, options.group)
  local of_others = ways_by_type(manager, salt, is_to_binary)
  local sort, known = new_sorter(plan, options, source), mounts.types(manager, plan.mounts)
  local names, chosen = {}, {}
  for _, name in ipairs(plan.names) do
    local fate = sort(name)
    if fate ~= "omit" then
      local spec = project and name == mounts.PROJECT_FILE and PROJECT_FILE
        or types.find(known, name)
      local is_sheet = selection.is_sheet(types.syntax_of(spec, name))
      local way = fate == "copy" and copy or (is_sheet and of_sheets or of_others)[spec]
      if way == copy and is_sheet and options.group then
        table.insert(plan.warnings, name .. ": is stored as it is, with the columns of all groups")
      end
      names[#names + 1], chosen[#names + 1] = name, way
      plan.has_builds = plan.has_builds or way.action == "build"
    end
  end
  plan.names, plan.ways = names, chosen
end

return ways
