local check = require "resource.tools.check"
local mounts = require "resource.mounts"
local names = require "resource.tools.names"
local output = require "resource.cli.output"
local places = require "resource.tools.places"
local registry = require "resource.registry"
local selection = require "resource.tools.selection"
local source = require "resource.cli.source"
local types = require "resource.types"

---Whoever names one file wants it read, even if the game would need a project file for that.
---@param manager resource.Manager
---@param scope resource.Scope
---@return string? warning
local function give_syntax(manager, scope)
  local name = scope.names[1]
  local spec = types.find(mounts.types(manager, scope.mounts), name)
  local syntax = places.syntax_of(name, true)
  if not syntax or types.syntax_of(spec, name) or spec.build or spec.load then
    return nil
  end
  registry.register(manager, "/" .. name, { syntax = syntax })
  return ("%s: the game reads it as %s only under a project file, or once it is registered"):format(
    name,
    syntax
  )
end

---@param heading string
---@param list string[]
local function show_kinds(heading, list)
  if list[1] then
    output.line(("%s: %s"):format(heading, names.summary(list)))
  end
end

---@type resource.Command
return {
  name = "check",
  operands = "[SOURCE]",
  summary = "find damaged files, wrong cells, dangling references and stale overrides",
  details = [[
Reads every file of a folder or a zip, or one file, and prints each fault and each warning with its
place, and which files it did not parse. SOURCE goes on top of any mounts, which are checked with
it; with neither, it is the current folder. It runs scripts and build hooks, but not load hooks.
]],
  options = {
    { name = "exclude", value = "GLOB", is_repeated = true, help = "pass over these files" },
    { name = "strict", help = "fail on a warning too" },
  },
  run = function(manager, operands, options)
    local scope = source.find(manager, operands[1], options)
    local remark = not scope.listed and give_syntax(manager, scope) or nil
    local report = check.files(manager, scope)
    local findings, warnings = report.findings, report.warnings
    warnings[#warnings + 1] = remark
    selection.warn_of_idle(warnings, "exclude", scope.listed and options.exclude, scope.listed)
    for _, warning in ipairs(warnings) do
      output.line("warning: " .. warning)
    end
    for _, finding in ipairs(findings) do
      output.line(finding)
    end
    if places.mistakes(scope.mounts)[1] then
      output.line(output.count(#findings, "problem") .. "; no file was checked")
      return 1
    end
    show_kinds("not parsed", report.unparsed)
    show_kinds("not checked, as [pack] excludes them", scope.excluded or {})
    output.line(
      ("%s checked, %s%s"):format(
        output.count(#scope.names, "file"),
        findings[1] and output.count(#findings, "problem") or "no problems",
        warnings[1] and ", " .. output.count(#warnings, "warning") or ""
      )
    )
    return (findings[1] or options.strict and warnings[1]) and 1 or 0
  end,
}
