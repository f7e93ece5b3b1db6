-- Globs, as in `.gitignore`: `*` and `?` stay within a part of the name and `**` does not, and a
-- glob without a slash matches at any depth.

local globs = {}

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

---@param list? string[]
---@return fun(name: string): boolean
function globs.matcher(list)
  local patterns = {}
  for _, glob in ipairs(list or {}) do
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

---For many globs. Those without a wildcard are looked up, so they take no time each.
---@param list string[]
---@return fun(name: string): integer[] The positions of the globs that have a name, ascending.
function globs.finder(list)
  local literal, others = {}, {}
  for position, glob in ipairs(list) do
    local key = glob:find("/") and "/" .. glob or glob
    if glob:find("[*?\\]") or glob:find("^%.?/") or glob:find("/$") then
      others[position] = globs.matcher({ glob })
    else
      literal[key] = position
    end
  end
  return function(name)
    local found, is_found, path = {}, {}, ""
    for part in name:gmatch("[^/]+") do
      path = path .. "/" .. part
      is_found[literal[part] or 0], is_found[literal[path] or 0] = true, true
    end
    for position, matches in next, others do
      found[#found + 1] = matches(name) and position or nil
    end
    for position in next, is_found do
      found[#found + 1] = position > 0 and position or nil
    end
    table.sort(found)
    return found
  end
end

return globs
