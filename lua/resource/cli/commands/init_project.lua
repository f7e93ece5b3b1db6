local errors = require "resource.errors"
local globs = require "resource.globs"
local make_draft = require "resource.tools.draft"
local names = require "resource.tools.names"
local output = require "resource.cli.output"
local places = require "resource.tools.places"
local selection = require "resource.tools.selection"
local tops = require "resource.tops"

---@param os_path string
---@param text string
local function write(os_path, text)
  local file, cause = io.open(os_path, "wb")
  if not file then
    error(cause, 0)
  end
  local is_written, write_cause = file:write(text)
  local is_closed, close_cause = file:close()
  if not (is_written and is_closed) then
    os.remove(os_path)
    errors.raise("%s: %s", os_path, write_cause or close_cause)
  end
end

---@type resource.Command
return {
  name = "init",
  operands = "[FOLDER]",
  summary = "write a resource.toml that fits the files in a folder",
  details = [[
Writes a project file at the top of FOLDER, which is the folder that the game mounts, or else the
current one. It gives the syntaxes that it finds, and the keys and column types of sheets.
It never replaces a file.
]],
  options = {
    { name = "exclude", value = "GLOB", is_repeated = true, help = "pass over these files" },
  },
  run = function(manager, operands, options)
    local folder = operands[1] or "."
    local place = places.resolve(folder)
    if place.kind ~= "folder" and place.kind ~= "absent" then
      errors.raise("%s: is no folder", folder)
    end
    local mounted = places.require_container(manager, folder)
    local target = places.shorten(places.join(place.path, tops.PROJECT_FILE))
    if places.resolve(target).kind ~= "absent" then
      errors.raise("%s: exists already; edit it, or remove it to start afresh", target)
    end
    local is_excluded, list = globs.matcher(options.exclude), {}
    for _, name in ipairs(errors.check(mounted.top.io:list(mounted.top.host, ""))) do
      list[#list + 1] = not (selection.is_hidden(name) or is_excluded(name)) and name or nil
    end
    local draft = make_draft(manager, mounted, list)
    write(target, draft.text)
    for _, warning in ipairs(draft.warnings) do
      output.line("warning: " .. warning)
    end
    for _, kind in ipairs({ "data", "code", "raw" }) do
      if draft[kind][1] then
        output.line(("%s: %s"):format(kind, names.summary(draft[kind])))
      end
    end
    output.line(("%s: written, with %s"):format(target, output.count(#draft.rules, "rule")))
    return 0
  end,
}
