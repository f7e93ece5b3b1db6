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
local tops = require "resource.tops"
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

---A group that no column names is no mistake, but a misspelt one loses its own columns.
---@param plan resource.PackPlan
---@param group string
---@param project? resource.Project
local function warn_of_misspelt_group(plan, group, project)
  local is_named = {}
  local function note(options)
    for _, column in next, options.columns or {} do
      local groups = type(column) == "table" and column.groups or {}
      for _, name in ipairs(type(groups) == "string" and { groups } or groups) do
        is_named[name] = true
      end
    end
    for _, sheet in next, options.sheets or {} do
      note(sheet)
    end
  end
  for _, rule in ipairs(project and project.rules or {}) do
    note(rule.options)
  end
  local hint = not is_named[group] and errors.suggest(group, core.list_keys(is_named)) or ""
  if hint ~= "" then
    table.insert(plan.warnings, ("no column is in the group %s%s"):format(errors.show(group), hint))
  end
end

---@param list? string[]
---@return boolean
local function names_project_file(list)
  for _, glob in ipairs(list or {}) do
    if glob == tops.PROJECT_FILE then
      return true
    end
  end
  return false
end

---Whether a LÖVE game is to be packed with its code.
---@param plan resource.PackPlan
---@param manager resource.Manager
---@return boolean
local function is_game(plan, manager)
  return plan.kind == "zip"
    and plan.target:lower():find("%.love$") ~= nil
    and core.digest_file(plan.io, manager.host, "main.lua") ~= nil
end

---Tells what becomes of a name: it is left out, stored as it is, or else read.
---@param plan resource.PackPlan
---@param options resource.PackOptions
---@param source? resource.Mounted Absent if the source is one file.
---@return fun(name: string): "omit"|"copy"|"read"
local function new_sorter(plan, options, source)
  local project = source and source.top.project
  local is_excluded, is_copied = globs.matcher(options.exclude), globs.matcher(options.copy)
  local is_dropped = project and project:matcher("exclude")
  local is_converted = options.only and globs.matcher(options.only)
    or project and project:matcher("only")
  local is_script = {}
  for _, input in ipairs(options.inputs or {}) do
    is_script[places.below(places.resolve(input).path, plan.top) or ""] = true
  end
  return function(name)
    if project and name == tops.PROJECT_FILE then
      -- The game needs it, so no wildcard takes it.
      return names_project_file(options.exclude) and "omit"
        or names_project_file(options.copy) and "copy"
        or "read"
    end
    local is_own = plan.own_name and places.below(name, plan.own_name)
    local is_as_it_is = is_copied(name) or is_script[name]
    local is_hidden = selection.is_hidden(name) and not is_as_it_is
    if source and (is_own or is_hidden or is_excluded(name) or is_dropped and is_dropped(name)) then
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
  if options.group then
    warn_of_misspelt_group(plan, options.group, project)
  end
  local salt = recipes.of_files(options.inputs)
  local is_to_binary = plan.kind == "file" and places.syntax_of(plan.target) == "binary"
  local copy = { action = "copy", options = core.read_options({}), recipe = salt }
  local of_sheets = ways_by_type(manager, salt, is_to_binary, options.group)
  local of_others = ways_by_type(manager, salt, is_to_binary)
  local sort, known = new_sorter(plan, options, source), mounts.types(manager, plan.mounts)
  local is_whole_game = source and is_game(plan, manager)
  -- Its code may read any file by itself, and could not read one that is converted.
  local is_unsorted = is_whole_game and sort("main.lua") == "read"
  local names, chosen = {}, {}
  for _, name in ipairs(plan.names) do
    local fate = sort(name)
    if fate ~= "omit" and is_whole_game and IS_LIBRARY[name] then
      table.insert(plan.warnings, name .. ": is left out; LÖVE loads it only from beside the game")
    elseif fate ~= "omit" then
      local spec = project and name == tops.PROJECT_FILE and PROJECT_FILE or types.find(known, name)
      local is_sheet = selection.is_sheet(types.syntax_of(spec, name))
      local is_kept = is_unsorted and not (is_sheet and options.group)
      local way = (fate == "copy" or is_kept) and copy
        or (is_sheet and of_sheets or of_others)[spec]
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
