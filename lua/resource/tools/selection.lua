-- Which files `pack` and `check` look at.

local errors = require "resource.errors"
local globs = require "resource.globs"
local mounts = require "resource.mounts"
local tops = require "resource.tops"
local types = require "resource.types"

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

---The files that a tool is to read.
---@class resource.Scope
---@field mounts resource.Mounted[]
---@field names string[]
---@field listed? string[] All files of the mounts, unless only one was named.
---@field excluded? string[] Those that `[pack]` leaves out.

---Tells whether a name is of a file in `mounted`, and is in that mount's list `key` of `[pack]`.
---@param mounted resource.Mounted
---@param key "only"|"exclude"
---@return fun(name: string): boolean? # `nil` if the list says nothing of the name.
local function own_matcher(mounted, key)
  local top = mounted.top
  local matches, is_own = top.project and top.project:matcher(key), {}
  for _, name in ipairs(matches and top.io:list(top.host, "") or {}) do
    is_own[name] = name ~= top.name
  end
  return function(name)
    if matches and is_own[name] then
      return matches(name)
    end
  end
end

---Tells whether the latest mount whose `[pack]` has a say on a file lists it under `key`.
---@param list resource.Mounted[]
---@param key "only"|"exclude"
---@return fun(name: string): boolean?
local function pack_matcher(list, key)
  local matchers = {}
  for position, mounted in ipairs(list) do
    matchers[position] = own_matcher(mounted, key)
  end
  return function(name)
    for position = #matchers, 1, -1 do
      local is_listed = matchers[position](name)
      if is_listed ~= nil then
        return is_listed
      end
    end
  end
end

---Tells whether a file is code if it does not read as data: it is Lua by its extension alone, and
---`[pack]` has it stored as it is.
---@param manager resource.Manager
---@return fun(name: string): boolean
function selection.code_matcher(manager)
  local is_converted = pack_matcher(tops.in_effect(manager), "only")
  return function(name)
    local spec = types.of_name(manager, name)
    return not spec.syntax and types.syntax_of(spec, name) == "lua" and is_converted(name) == false
  end
end

---The files of the manager's mounts.
---@param manager resource.Manager
---@param is_passed_over fun(name: string): boolean
---@return resource.Scope
function selection.scope(manager, is_passed_over)
  local list = manager.mounts
  local scope = { mounts = list, listed = mounts.list(manager), names = {}, excluded = {} }
  local is_excluded = pack_matcher(tops.in_effect(manager), "exclude")
  for _, name in ipairs(scope.listed) do
    if not (selection.is_hidden(name) or is_passed_over(name)) then
      table.insert(is_excluded(name) and scope.excluded or scope.names, name)
    end
  end
  return scope
end

return selection
