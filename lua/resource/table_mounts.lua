-- Calls the functions of a mount that the host reads itself, for the native half.

local calls = require "resource.calls"
local errors = require "resource.errors"

local RESULT_TYPES = { read = "string", mtime = "number", list = "table" }

---@param manager resource.Manager
---@param list resource.Mounted[]
---@param operation string
---@param id integer
---@param name string
---@return boolean, any
return function(manager, list, operation, id, name)
  local source, result
  for _, mounted in ipairs(list) do
    source = mounted.id == id and mounted.source or source
  end
  if source and source[operation] then
    local is_ok
    is_ok, result = calls.hold(manager, calls.game, source[operation], name)
    if not is_ok then
      return false, errors.text_of(result)
    end
  end
  if result and type(result) ~= RESULT_TYPES[operation] then
    local message = "the mount's %s must return a %s or nil, not %s"
    return false, message:format(operation, RESULT_TYPES[operation], errors.show(result))
  end
  for _, listed in ipairs(operation == "list" and result or {}) do
    if type(listed) ~= "string" then
      return false, "the mount's list must return names, not " .. errors.show(listed)
    end
  end
  return true, result or operation == "list" and {} or nil
end
