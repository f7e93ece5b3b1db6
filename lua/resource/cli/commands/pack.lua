local output = require "resource.cli.output"
local pack = require "resource.tools.pack"
local progress = require "resource.cli.progress"

---@type resource.Command
return {
  name = "pack",
  operands = "SOURCE TARGET",
  summary = "convert a file, or a folder to a folder or a .zip",
  details = [[
Converts a file to a binary file, or a folder or a zip to a folder or a .zip, under the same names.
Images and raw files are stored as they are, and hidden files are left out.
A folder with a main.lua packs to a .love with every file as it is, unless --only names some.
Only what has changed is made again. If any file is bad, the target stays as it was.
]],
  options = {
    { name = "exclude", value = "GLOB", is_repeated = true, help = "leave these files out" },
    {
      name = "copy",
      value = "GLOB",
      is_repeated = true,
      help = "store these files as they are: scripts, or hidden files",
    },
    {
      name = "only",
      value = "GLOB",
      is_repeated = true,
      help = "convert only these files, and store the rest as they are",
    },
    { name = "group", value = "NAME", help = "leave out the columns of other groups" },
    { name = "force", help = "make everything again, even over files that pack did not make" },
  },
  run = function(manager, operands, options)
    local draw, erase = progress.bar()
    local is_ok, report, _, problems = pcall(pack, manager, operands[1], operands[2], {
      exclude = options.exclude,
      copy = options.copy,
      only = options.only,
      group = options.group,
      force = options.force,
      inputs = options.inputs,
      progress = draw,
    })
    erase()
    if not is_ok then
      error(report, 0)
    elseif not report then
      for _, problem in ipairs(problems or {}) do
        output.complain(problem)
      end
      output.complain(("%s; nothing was packed"):format(output.count(#problems, "problem")))
      return 1
    end
    for _, warning in ipairs(report.warnings or {}) do
      output.complain("warning: " .. warning)
    end
    output.line(
      ("%s: %s packed, %s unchanged, %s removed"):format(
        operands[2],
        output.count(report.packed),
        output.count(report.unchanged),
        output.count(report.removed)
      )
    )
    return 0
  end,
}
