local luacats = require "resource.tools.luacats"
local output = require "resource.cli.output"
local places = require "resource.tools.places"
local source = require "resource.cli.source"

---@type resource.Command
return {
  name = "types",
  operands = "[SOURCE]",
  summary = "print LuaCATS types of the game's data, for an editor",
  details = [[
Prints annotations for lua-language-server. Saved as a .lua file in the game's workspace, they have
an editor complete what resource.get "items.csv" gives, and flag a misspelt field. SOURCE is as
for check. A file that cannot be read is left out, with a warning.
]],
  options = {
    {
      name = "for",
      value = "lua",
      choices = { "lua" },
      help = "what to write for; lua by default",
    },
    { name = "exclude", value = "GLOB", is_repeated = true, help = "pass over these files" },
  },
  run = function(manager, operands, options)
    local scope = source.find(manager, operands[1], options)
    places.refuse_mistakes(scope.mounts)
    local text, failures = luacats(manager, scope)
    for _, failure in ipairs(failures) do
      output.complain("warning: " .. failure)
    end
    output.raw(text)
    return 0
  end,
}
