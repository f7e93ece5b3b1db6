-- Which files `pack` and `check` look at.

local selection = {}

---Lua patterns, one of which matches `"/" .. name .. "/"` if `glob` has the file or a folder of it.
---@param glob string
---@param patterns string[] They are added to this list.
local function translate(glob, patterns)
  glob = glob:gsub("\\", "/"):gsub("/+$", "")
  local before, after = ("/" .. glob):match("^(.-)/%*%*/(.*)$")
  if before then
    translate(before .. "/" .. after, patterns)
    return translate(before .. "/*\0/" .. after, patterns)
  end
  local body = glob:gsub("^%.?/+", ""):gsub("[^%w/*?%z]", "%%%0"):gsub("%?", "[^/]")
  body = body:gsub("%*+%z?", function(stars)
    return #stars > 1 and ".*" or "[^/]*"
  end)
  patterns[#patterns + 1] = (glob:find("/") and "^/" or "/") .. body .. "/"
end

---As in `.gitignore`: `*` and `?` stay within a part of the name and `**` does not, and a glob
---without a slash matches at any depth.
---@param globs? string[]
---@return fun(name: string): boolean
function selection.matcher(globs)
  local patterns = {}
  for _, glob in ipairs(globs or {}) do
    translate(glob, patterns)
  end
  return function(name)
    for _, pattern in ipairs(patterns) do
      if ("/" .. name .. "/"):find(pattern) then
        return true
      end
    end
    return false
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
