-- Errors are strings that blame the caller's line.

local core = require "resource.native"

local errors = {}

local getinfo = debug and debug.getinfo
-- This file's own chunk may have been stripped of its name, and then has no lines either.
local LOADER = core.source_of(require "resource.modules"):gsub("\\", "/")
local OWN_FOLDER = getinfo and LOADER:match("^(.+)modules%.lua$")

---On Windows, `require` mixes both kinds of slash in a path.
---@param source string
---@return boolean
local function is_own(source)
  return source:sub(1, #OWN_FOLDER):gsub("\\", "/") == OWN_FOLDER
end

---The level, as `error` counts from the caller of this, of the nearest code outside the library.
---@return integer
local function level_to_blame()
  local level = 2
  while OWN_FOLDER do
    local frame = getinfo(level + 1, "Sl")
    if not frame then
      break
    elseif frame.currentline > 0 and not is_own(frame.source) then
      return level
    end
    level = level + 1
  end
  return 0
end

---@param message string A format, if there are more arguments.
---@param ... any
---@return any ... Never; declared so that a call may stand where a value is expected.
function errors.raise(message, ...)
  error(select("#", ...) > 0 and message:format(...) or message, level_to_blame())
end

---Passes on the results of a function that returns `nil` and a message when it fails.
---@generic T
---@param result T?
---@param ... any
---@return T, any ...
function errors.check(result, ...)
  if result == nil then
    errors.raise((...))
  end
  return result, ...
end

---A message that `raise` made during this call, without the line that it blames.
---@param raised any
---@return string
function errors.without_blame(raised)
  local text, blame = errors.text_of(raised), select(2, pcall(errors.raise, ""))
  return text:sub(1, #blame) == blame and text:sub(#blame + 1) or text
end

---A value as a message shows it.
---@param value any
---@return string
function errors.show(value)
  local kind = type(value)
  if kind == "string" then
    return '"' .. core.printable(value) .. '"'
  elseif kind == "number" or kind == "boolean" or kind == "nil" then
    return tostring(value)
  end
  return rawequal(value, core.null) and "null" or "a " .. kind
end

---What a function raised, as text.
---@param raised any
---@return string
function errors.text_of(raised)
  local is_shown, text = pcall(tostring, raised)
  return is_shown and type(text) == "string" and text or "an error that cannot be shown"
end

---The end of a message that suggests the near match among `candidates`, or else nothing.
---@param wanted any
---@param candidates any[]
---@return string
function errors.suggest(wanted, candidates)
  if type(wanted) ~= "string" and type(wanted) ~= "number" and type(wanted) ~= "boolean" then
    return ""
  end
  local words = {}
  for _, candidate in ipairs(candidates) do
    local kind = type(candidate)
    if kind == "string" and candidate == tostring(wanted) or candidate == tonumber(wanted) then
      return ("; did you mean the %s %s?"):format(kind, errors.show(candidate))
    elseif kind == "string" then
      words[#words + 1] = candidate
    end
  end
  local nearest = type(wanted) == "string" and core.nearest(wanted, words)
  return nearest and "; did you mean " .. errors.show(nearest) .. "?" or ""
end

---Raises for a function of the API that was called with a colon.
---@param api table<string, any>
---@param called function
---@param path string
function errors.refuse_colon(api, called, path)
  local name = path:match("[^:]*$")
  for _, own in ipairs(core.list_keys(api)) do
    name = rawequal(api[own], called) and own or name
  end
  errors.raise("%s: call it with a dot, not a colon", name)
end

return errors
