local luacats = require "resource.tools.luacats"
local output = require "resource.cli.output"
local places = require "resource.tools.places"
local source = require "resource.cli.source"
local tiled_types = require "resource.tools.tiled_types"

local WRITERS = { lua = luacats, tiled = tiled_types }

---@type resource.Command
return {
  name = "types",
  operands = "[SOURCE]",
  summary = "print types of the game's data, for a code editor or Tiled",
  details = [[
Prints annotations for lua-language-server. Saved as a .lua file in the game's workspace, they have
an editor complete what resource.get "items.csv" gives, and flag a misspelt field. SOURCE is as
for check. A file that cannot be read is left out, with a warning.
With --for tiled it prints the prefabs as classes, for "Import Types" in Tiled.
]],
  options = {
    {
      name = "for",
      value = "lua|tiled",
      choices = { "lua", "tiled" },
      help = "what to write for; lua by default",
    },
    { name = "exclude", value = "GLOB", is_repeated = true, help = "pass over these files" },
  },
  run = function(manager, operands, options)
    local scope = source.find(manager, operands[1], options)
    places.refuse_mistakes(scope.mounts)
    local text, failures = WRITERS[options["for"] or "lua"](manager, scope)
    for _, failure in ipairs(failures) do
      output.complain("warning: " .. failure)
    end
    output.raw(text)
    return 0
  end,
}
