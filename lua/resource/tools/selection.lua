-- Which files `pack` and `check` look at.

local errors = require "resource.errors"
local globs = require "resource.globs"

local selection = {}

local IS_SHEET = { csv = true, tsv = true, xlsx = true }

---@param syntax? resource.Syntax
---@return boolean
function selection.is_sheet(syntax)
  return IS_SHEET[syntax] == true
end

---@param glob string
---@param names string[]
---@param is_any_case? boolean
---@return string?
local function first_match(glob, names, is_any_case)
  local matches = globs.matcher({ is_any_case and glob:lower() or glob })
  for _, name in ipairs(names) do
    if matches(is_any_case and name:lower() or name) then
      return name
    end
  end
  return nil
end

---What to say of a glob that has none of `names`; else nothing.
---@param glob string
---@param names string[]
---@return string?
function selection.describe_idle(glob, names)
  if first_match(glob, names) then
    return nil
  end
  local other = first_match(glob, names, true)
  local hint = glob:find("^!") and '; a glob cannot be negated with "!"'
    or other and ("; it would match %s in another letter case"):format(other)
    or errors.suggest(glob, names)
  return ("%s matches no file%s"):format(errors.show(glob), hint)
end

---Adds a warning for each glob of an option that has none of `names`.
---@param warnings string[]
---@param option string
---@param list string[]?
---@param names string[]
function selection.warn_of_idle(warnings, option, list, names)
  for _, glob in ipairs(list or {}) do
    local cause = selection.describe_idle(glob, names)
    warnings[#warnings + 1] = cause and option .. " " .. cause
  end
end

---Whether the file or one of its folders starts with a dot: `.git`, what editors and the Finder
---leave, and the temporary file of a `save` that was killed. Excel hides `~$items.xlsx` beside a
---workbook for as long as that is open.
---@param name string
---@return boolean
function selection.is_hidden(name)
  return ("/" .. name):find("/%.") ~= nil or ("/" .. name):find("/~%$[^/]*$") ~= nil
end

---Adds the remedy to the message for a Lua file that is no data.
---@param message string
---@param remedy string
---@return string
function selection.hint_at_script(message, remedy)
  local is_lua = message:lower():find("^[^:]*%.lua: line %d")
  return is_lua and ("%s (if it is a script, %s)"):format(message, remedy) or message
end

return selection
