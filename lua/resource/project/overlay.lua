-- Lays the options of a stronger rule over those of a weaker one.

local arguments = require "resource.arguments"

-- Both describe columns, so a column in one replaces its namesake in the other.
local RIVAL = { columns = "types", types = "columns" }

---@param weaker table
---@param stronger table
---@return table options A new table. Single columns and sheets are replaced, not all of them.
local function overlay(weaker, stronger)
  local options = arguments.entries(weaker)
  for field, rival in next, RIVAL do
    options[field] = weaker[field] and arguments.entries(weaker[field])
    for column in next, options[field] and stronger[rival] or {} do
      options[field][column] = nil
    end
  end
  for field, value in next, stronger do
    if options[field] and (RIVAL[field] or field == "sheets") then
      local entries = arguments.entries(options[field])
      for name, own in next, value do
        entries[name] = field == "sheets" and overlay(entries[name] or {}, own) or own
      end
      value = entries
    end
    options[field] = value
  end
  return options
end

return overlay
