-- `pack`: chooses the files and what to do with each. The native half does it.

local Builds = require "resource.tools.builds"
local arguments = require "resource.arguments"
local calls = require "resource.calls"
local core = require "resource.tools.native"
local data = require "resource.tools.data"
local errors = require "resource.errors"
local mounts = require "resource.mounts"
local places = require "resource.tools.places"
local selection = require "resource.tools.selection"
local tops = require "resource.tops"
local types = require "resource.types"
local ways = require "resource.tools.ways"

---@class resource.PackOptions
---@field exclude? string[] Globs of files to leave out.
---@field copy? string[] Globs of files to store as they are, such as scripts. They may be hidden.
---@field only? string[] Globs of the files to convert. The rest are stored as they are.
---@field group? string Leaves out the columns that only other groups have.
---@field inputs? string[] Paths of the code that registers the types. A change repacks everything.
---@field force? boolean Makes every output again, even over files that `pack` did not make.
---@field progress? fun(done: integer, total: integer, name: string) Is called after each file.

---@class resource.PackReport
---@field packed integer Files that were made.
---@field unchanged integer
---@field removed integer Old outputs whose sources have gone.
---@field warnings? string[] If there are any.

local RULES = {
  exclude = arguments.STRINGS,
  copy = arguments.STRINGS,
  only = arguments.STRINGS,
  group = arguments.STRING,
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
---@field ways resource.PackWay[] For each name.
---@field warnings string[]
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
  plan.io = tops.new_io(found.mounts)
  plan.top = source.path:sub(1, -#found.name - 1)
  plan.target = is_folder and places.resolve(places.join(target.path, last)).path or target.path
  plan.kind = not is_folder and places.is_zip_name(target.path) and "zip" or "file"
end

---@param plan resource.PackPlan
---@param manager resource.Manager
---@param mounted resource.Mounted
---@param target resource.Place
local function plan_many_files(plan, manager, mounted, target)
  plan.mounts, plan.io = places.on_top(manager, mounted), tops.new_io({ mounted })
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

---@param manager resource.Manager
---@param source_path string
---@param target_path string
---@param options resource.PackOptions
---@return resource.PackPlan
local function make_plan(manager, source_path, target_path, options)
  local source, target = places.resolve(source_path), places.resolve(target_path)
  local threads = manager.config.threads or nil
  local plan =
    { warnings = {}, force = options.force == true, threads = threads, top = source.path }
  local mounted = places.container_with_rules(manager, source)
  if mounted then
    plan_many_files(plan, manager, mounted, target)
  else
    plan_one_file(plan, manager, source, target)
  end
  plan.own_name = places.below(plan.target, plan.top)
  refuse_overlap(plan, source, target, options.inputs or {})
  ways.choose(plan, manager, options, mounted)
  return plan
end

---@param manager resource.Manager
---@param plan resource.PackPlan
---@param progress? fun(done: integer, total: integer, name: string)
---@return resource.PackReport?, string[] problems
local function carry_out(manager, plan, progress)
  local builds, total, raised = Builds.new(manager, plan), #plan.names, nil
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
  local mistakes = places.mistakes(plan.mounts)
  if mistakes[1] then
    return nil, table.concat(mistakes, "\n"), mistakes
  end
  local list = plan.has_builds and plan.mounts or manager.mounts
  local report, problems =
    data.with_mounts(manager, list, carry_out, manager, plan, options.progress)
  if report then
    report.warnings = plan.warnings[1] and plan.warnings
    return report
  end
  local known, is_listed = mounts.types(manager, plan.mounts), {}
  for position, name in ipairs(plan.names) do
    is_listed[name] = plan.ways[position].action ~= "build"
  end
  for position, problem in ipairs(problems) do
    local name = problem:match("^[^:]*")
    if is_listed[name] and types.syntax_of(types.find(known, name), name) == "lua" then
      problems[position] = problem
        .. types.SCRIPT_HINT
        .. "; if it is code, name it in the option copy"
    end
  end
  return nil, table.concat(problems, "\n"), problems
end
