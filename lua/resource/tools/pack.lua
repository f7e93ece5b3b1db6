-- `pack`: chooses the files and what to do with each. The native half does it.

local Builds = require "resource.tools.builds"
local arguments = require "resource.arguments"
local calls = require "resource.calls"
local core = require "resource.native"
local data = require "resource.tools.data"
local errors = require "resource.errors"
local globs = require "resource.globs"
local mounts = require "resource.mounts"
local places = require "resource.tools.places"
local recipes = require "resource.tools.recipes"
local selection = require "resource.tools.selection"
local types = require "resource.types"

---@class resource.PackOptions
---@field exclude? string[] Globs of files to leave out.
---@field copy? string[] Globs of files to store as they are, such as scripts. They may be hidden.
---@field inputs? string[] Paths of the code that registers the types. A change repacks everything.
---@field force? boolean Makes every output again, even over files that `pack` did not make.
---@field progress? fun(done: integer, total: integer, name: string) Is called after each file.

---@class resource.PackReport
---@field packed integer Files that were made.
---@field unchanged integer
---@field removed integer Old outputs whose sources have gone.

local RULES = {
  exclude = arguments.STRINGS,
  copy = arguments.STRINGS,
  inputs = arguments.STRINGS,
  force = arguments.BOOLEAN,
  progress = arguments.FUNCTION,
}

---What the native half is given, and `mounts`, in which `build` hooks read.
---@class resource.PackPlan
---@field mounts resource.Mounted[]
---@field top string The path of the source's mount.
---@field io resource.Io
---@field kind "folder"|"zip"|"file"
---@field target string
---@field own_name? string
---@field names string[]
---@field ways { action: string, options: resource.ReadOptions, recipe: string }[]
---@field has_builds? boolean
---@field force boolean
---@field threads? integer

---@param plan resource.PackPlan
---@param manager resource.Manager
---@param source resource.Place
---@param target resource.Place
local function plan_one_file(plan, manager, source, target)
  -- Its `$blob`s go into the output, so they are not looked for above the current folder.
  local found = places.find_file(manager, source, 0, places.resolve(".").path)
  local is_folder = target.kind == "folder" or target.given:find("[/\\]$")
  local last = select(2, places.split(source.path))
  plan.mounts, plan.names = found.mounts, { found.name }
  plan.io = mounts.new_io(found.mounts)
  plan.top = source.path:sub(1, -#found.name - 1)
  plan.target = is_folder and places.resolve(places.join(target.path, last)).path or target.path
  plan.kind = not is_folder and places.is_zip_name(target.path) and "zip" or "file"
end

---@param plan resource.PackPlan
---@param manager resource.Manager
---@param mounted resource.Mounted
---@param target resource.Place
local function plan_many_files(plan, manager, mounted, target)
  plan.mounts, plan.io = places.on_top(manager, mounted), mounts.new_io({ mounted })
  plan.names = errors.check(plan.io:list(manager.host, ""))
  plan.target = target.path
  plan.kind = target.kind ~= "folder" and places.is_zip_name(target.given) and "zip" or "folder"
  if plan.kind == "folder" and target.kind == "file" then
    errors.raise("%s: is a file; a folder packs to a folder or a .zip", target.given)
  end
end

---@param plan resource.PackPlan
---@param source resource.Place
---@param target resource.Place
---@param inputs string[]
local function refuse_overlap(plan, source, target, inputs)
  if places.below(source.found, plan.target) then
    errors.raise("%s: would overwrite the source, %s", target.given, source.given)
  elseif target.kind == "in_zip" then
    errors.raise("%s: cannot be written: %s is not a folder", target.given, target.found)
  end
  for _, input in ipairs(inputs) do
    if places.resolve(input).path == plan.target then
      errors.raise("%s: would overwrite %s", target.given, input)
    end
  end
  local is_packed = places.resolve(plan.target .. "/.resource-pack").kind == "folder"
  if plan.own_name and plan.kind == "folder" and not is_packed then
    for _, name in ipairs(plan.names) do
      if places.below(name, plan.own_name) and not selection.is_hidden(name) then
        errors.raise("%s: would overwrite a part of the source: it holds %s", target.given, name)
      end
    end
  end
end

---Leaves in `plan.names` the files to pack, and says how.
---@param plan resource.PackPlan
---@param manager resource.Manager
---@param options resource.PackOptions
---@param is_one_file boolean
local function choose_ways(plan, manager, options, is_one_file)
  local is_excluded, is_copied = globs.matcher(options.exclude), globs.matcher(options.copy)
  local salt, is_script = recipes.of_files(options.inputs), {}
  for _, input in ipairs(options.inputs or {}) do
    is_script[places.below(places.resolve(input).path, plan.top) or ""] = true
  end
  local copy = { action = "copy", options = core.read_options({}), recipe = salt }
  local is_to_binary = plan.kind == "file" and places.syntax_of(plan.target) == "binary"
  local ways = setmetatable({}, {
    __index = function(ways, spec)
      local action = (spec.build or spec.evaluate) and spec.syntax ~= "none" and "build"
        or is_to_binary and "encode"
        or "convert"
      local recipe = salt .. recipes.of_type(manager, spec, false)
      ways[spec] = { action = action, options = types.options(manager, spec), recipe = recipe }
      return ways[spec]
    end,
  })
  local names, known = {}, mounts.types(manager, plan.mounts)
  for _, name in ipairs(plan.names) do
    local is_own = plan.own_name and places.below(name, plan.own_name)
    local is_as_it_is = is_copied(name) or is_script[name]
    local is_hidden = selection.is_hidden(name) and not is_as_it_is
    if is_one_file or not (is_own or is_hidden or is_excluded(name)) then
      local way = is_as_it_is and copy or ways[types.find(known, name)]
      names[#names + 1], plan.ways[#names + 1] = name, way
      plan.has_builds = plan.has_builds or way.action == "build"
    end
  end
  plan.names = names
end

---@param manager resource.Manager
---@param source_path string
---@param target_path string
---@param options resource.PackOptions
---@return resource.PackPlan
local function make_plan(manager, source_path, target_path, options)
  local source, target = places.resolve(source_path), places.resolve(target_path)
  local threads = manager.config.threads or nil
  local plan = { ways = {}, force = options.force == true, threads = threads, top = source.path }
  local mounted = places.container(manager, source)
  if mounted then
    plan_many_files(plan, manager, mounted, target)
  else
    plan_one_file(plan, manager, source, target)
  end
  plan.own_name = places.below(plan.target, plan.top)
  refuse_overlap(plan, source, target, options.inputs or {})
  choose_ways(plan, manager, options, not mounted)
  return plan
end

---@param manager resource.Manager
---@param plan resource.PackPlan
---@param progress? fun(done: integer, total: integer, name: string)
---@return resource.PackReport?, string[] problems
local function carry_out(manager, plan, progress)
  local builds, total, raised = Builds.new(manager, plan.own_name), #plan.names, nil
  -- The first error, which may be an interrupt, stops the run and is raised after it.
  local function guarded(work, first)
    local function finish(is_ok, ...)
      raised = raised or not is_ok and { (...) } or nil
      if raised then
        return nil, "stopped"
      end
      return ...
    end
    return function(...)
      return finish(core.protect(work, first, ...))
    end
  end
  local report, problems = core.pack(plan, {
    prepare = guarded(builds.prepare, builds),
    build = guarded(builds.build, builds),
    digest = guarded(builds.digest, builds),
    progress = guarded(function(report_to, done, name)
      if report_to then
        report_to(done, total, name)
      end
      return true
    end, progress),
  })
  builds:close()
  if raised then
    error(raised[1], 0)
  end
  return report, problems
end

---@param manager resource.Manager
---@param source string
---@param target string
---@param options? resource.PackOptions
---@return resource.PackReport?, string? message, string[]? problems
return function(manager, source, target, options)
  arguments.check("pack", "the source", source, arguments.STRING)
  arguments.check("pack", "the target", target, arguments.STRING)
  options = arguments.options("pack", options, RULES)
  calls.refuse_nested(manager, "pack")
  local is_planned, plan = data.attempt(make_plan, manager, source, target, options)
  if not is_planned then
    return nil, plan, { plan }
  end
  local list = plan.has_builds and plan.mounts or manager.mounts
  local report, problems = mounts.during(manager, list, carry_out, manager, plan, options.progress)
  if report then
    return report
  end
  for position, problem in ipairs(problems) do
    problems[position] = selection.hint_at_script(problem, "name it in the option copy")
  end
  return nil, table.concat(problems, "\n"), problems
end
