local check = require "resource.tools.check"
local globs = require "resource.globs"
local mounts = require "resource.mounts"
local output = require "resource.cli.output"
local places = require "resource.tools.places"

---@param manager resource.Manager
---@param source? string
---@param options table
---@return string[] findings, integer count
local function find_faults(manager, source, options)
  if source or not manager.mounts[1] then
    local place = places.resolve(source or ".")
    local mounted = places.container(manager, place)
    if not mounted then
      local found = places.find_file(manager, place, math.huge)
      if found.doubt then
        error(found.doubt, 0)
      end
      return check.files(manager, found.mounts, { found.name }), 1
    end
    mounts.apply(manager, places.on_top(manager, mounted))
  end
  local is_excluded, is_script = globs.matcher(options.exclude), {}
  for _, input in ipairs(options.inputs) do
    is_script[places.name_in_mounts(manager, places.resolve(input)) or ""] = true
  end
  return check.mounts(manager, function(name)
    return is_script[name] or is_excluded(name)
  end)
end

---@type resource.Command
return {
  name = "check",
  operands = "[SOURCE]",
  summary = "find damaged files, dangling references, cycles and stale overrides",
  details = [[
Reads every file of a folder or a zip, or one file, and prints each damaged file, dangling
reference, cycle and stale override with its place. SOURCE goes on top of any mounts, which are
checked with it; with neither, it is the current folder. It runs build hooks, but not load hooks.
]],
  options = {
    { name = "exclude", value = "GLOB", is_repeated = true, help = "pass over these files" },
  },
  run = function(manager, operands, options)
    local findings, count = find_faults(manager, operands[1], options)
    for _, finding in ipairs(findings) do
      output.line(finding)
    end
    local problems = findings[1] and output.count(#findings, "problem") or "no problems"
    output.line(("%s checked, %s"):format(output.count(count, "file"), problems))
    return findings[1] and 1 or 0
  end,
}
