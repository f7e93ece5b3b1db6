-- Which files `pack` and `check` look at.

local selection = {}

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
