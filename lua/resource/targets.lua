-- The files that an argument of `reload` or `request` stands for.

local core = require "resource.native"
local errors = require "resource.errors"
local files = require "resource.files"
local proxies = require "resource.proxies"

local targets = {}

---The proxies of an argument that is one proxy or path, or a list of them.
---@param manager resource.Manager
---@param caller string
---@param x any
---@return resource.Proxy[]
function targets.list_of(manager, caller, x)
  local is_list = type(x) == "table" and not (proxies.is_proxy(x) or core.is_live(x))
  local given, list = is_list and x or { x }, {}
  local keys = core.list_keys(given)
  for _, key in ipairs(keys) do
    if type(key) ~= "number" then
      errors.raise("%s: expected a list, not a table with the key %s", caller, errors.show(key))
    end
  end
  for position = 1, x == nil and 1 or #keys do
    list[position] = select(2, files.of(manager, caller, given[position]))
  end
  return list
end

---The file that a view was made from; any other file is its own.
---@param file resource.File
---@return resource.File
function targets.subject(file)
  return file.subject and files.of(file.manager, "reload", file.subject) or file
end

return targets
