-- What a load that has failed says.

local core = require "resource.native"
local errors = require "resource.errors"
local references = require "resource.references"
local types = require "resource.types"

local failures = {}

---Adds a hint to why a file could not be read.
---@param file resource.File
---@param version resource.Version
---@param message string
---@return string
function failures.of_read(file, version, message)
  local is_found, holder = version.origin:is_found(), references.doubtful[file]
  if is_found and types.syntax_of(version.spec, file.name) == "lua" then
    return message .. types.SCRIPT_HINT
  elseif holder and not is_found then
    return ("%s (%s has a $ref to it: %s)"):format(message, holder, core.MARKERS_HINT)
  end
  return message
end

---@param file resource.File
---@param spec resource.Type
---@param raised any
---@param hook? string The one that raised it.
---@return string
function failures.of_load(file, spec, raised, hook)
  local message = errors.text_of(raised)
  if hook then
    return ("%s: %s: %s"):format(file.name, hook, message)
  end
  return (spec.make or message:find(file.name, 1, true)) and message or file.name .. ": " .. message
end

return failures
