local core = require "resource.native"
local data = require "resource.tools.data"
local errors = require "resource.errors"
local files = require "resource.files"
local find_uses = require "resource.tools.uses"
local managers = require "resource.manager"
local mounts = require "resource.mounts"
local output = require "resource.cli.output"
local places = require "resource.tools.places"
local source = require "resource.cli.source"
local subject = require "resource.cli.subject"

---@class resource.UseQuestion
---@field mounts resource.Mounted[]
---@field name string

---The mounts that names may count from, each with the file's name in them. Without a project file
---or `--mount`, that is any folder from the file's own up to the current one.
---@param manager resource.Manager
---@param place resource.Place
---@return resource.UseQuestion[]
local function questions_about(manager, place)
  local name = places.name_in_mounts(manager, place)
  if name or manager.mounts[1] and place.kind == "absent" then
    return { { mounts = manager.mounts, name = name or place.given } }
  end
  local project, name_in_project = places.project_above(manager, place)
  if project then
    return { { mounts = places.on_top(manager, project), name = name_in_project } }
  end
  local all = {}
  for above, own in places.folders_above(manager, place, places.resolve(".").path) do
    all[#all + 1] = { mounts = places.on_top(manager, above), name = own }
  end
  return all
end

---Why nothing is at `path`. A name with a typo would otherwise pass for one that is unused.
---@param manager resource.Manager
---@param path string
---@return string?
local function absence_of(manager, path)
  local bare = data.manager(manager, manager.mounts)
  local is_there, message = data.attempt(subject.stored, errors.check(files.find(bare, path)))
  managers.close(bare)
  return not is_there and message or nil
end

---@type resource.Command
return {
  name = "uses",
  operands = "NAME",
  summary = "list what refers to a file or a row",
  details = [[
Lists each $ref, $prefab, $blob, map and sheet's cell that leads to NAME or into it. NAME is a file,
or a part of one as in items.csv:3, and may be gone already. The game's code is not searched.
]],
  options = {
    { name = "exclude", value = "GLOB", is_repeated = true, help = "pass over these files" },
  },
  run = function(manager, operands, options)
    local place, keys = subject.split(operands[1])
    if place.kind == "folder" then
      errors.raise("%s: is a folder, not a file", place.given)
    end
    local best
    for _, question in ipairs(questions_about(manager, place)) do
      mounts.apply(manager, question.mounts)
      local scope = source.of_mounts(manager, options)
      places.refuse_mistakes(scope.mounts)
      local path = keys == "" and question.name or question.name .. ":" .. keys
      local search = find_uses(manager, scope, path)
      if not best or #search.found >= #best.search.found then
        best = { search = search, scope = scope, absence = absence_of(manager, path) }
      end
    end
    local search = best.search
    for _, warning in ipairs(search.failures) do
      output.complain("warning: not searched: " .. warning)
    end
    if best.absence and not search.found[1] then
      error(best.absence, 0)
    elseif best.absence then
      output.complain("warning: " .. best.absence)
    end
    for _, use in ipairs(search.found) do
      output.line(use)
    end
    output.line(
      ("%s searched, %s of %s"):format(
        output.count(#best.scope.names - #search.failures, "file"),
        search.found[1] and output.count(#search.found, "use") or "no uses",
        core.format_path(search.name, search.keys)
      )
    )
    return 0
  end,
}
