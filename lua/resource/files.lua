-- From a path, or another argument that stands for one, to its proxy and its file.

local File = require "resource.file"
local core = require "resource.native"
local errors = require "resource.errors"
local proxies = require "resource.proxies"
local references = require "resource.references"

local is_proxy = proxies.is_proxy

local files = {}

---@param manager resource.Manager
---@param path string
---@param relative_to? string The name of the file that holds the path.
---@return resource.Proxy?, string?
function files.find(manager, path, relative_to)
  local known = manager.files
  local file = known[path]
  if file then
    return file.root
  end
  path = manager.allows_leading_slash and path:match("^/+([^/].*)") or path
  local name, keys = core.parse_path(path, relative_to)
  if not name then
    return nil, keys
  end
  -- A finalizer may make the same record meanwhile.
  file = known[name] or File.new(manager, name)
  file = known[name] or file
  known[name] = file
  return proxies.descend(file.root, keys)
end

---For a host whose own paths may start with `/`.
---@param manager resource.Manager
function files.allow_leading_slash(manager)
  manager.allows_leading_slash = true
end

---As `find`, for a `$ref`, which is marked as a reference in the table that will hold it.
---@param manager resource.Manager
---@param path string
---@param relative_to? string
---@param holder? table
---@return resource.Proxy?, string?
function files.find_reference(manager, path, relative_to, holder)
  local proxy, cause = files.find(manager, path, relative_to)
  if proxy and holder then
    references.mark(holder, proxy)
  end
  if proxy and not path:find("[.:]") then
    references.doubtful[core.file_of(proxy)] = relative_to or "decoded data"
  end
  return proxy, cause and ("bad $ref: %s (%s)"):format(cause, core.MARKERS_HINT)
end

---The ordinary proxy that an argument is, or whose path it is or has.
---@param manager resource.Manager
---@param caller string
---@param x any
---@param relative_to? string
---@return resource.Proxy
function files.proxy(manager, caller, x, relative_to)
  if type(x) == "string" then
    return (errors.check(files.find(manager, x, relative_to)))
  end
  return is_proxy(x) and core.subject(x)
    or proxies.of_live(x)
    or errors.raise("%s: expected a proxy or a path, not %s", caller, errors.show(x))
end

---The file of an argument, which must be this manager's, and its proxy.
---@param manager resource.Manager
---@param caller string
---@param x any
---@return resource.File, resource.Proxy
function files.of(manager, caller, x)
  local proxy = files.proxy(manager, caller, x)
  local file = core.file_of(proxy)
  if file.manager ~= manager then
    errors.raise("%s: %s belongs to another manager", caller, proxies.path(proxy))
  end
  return file, proxy
end

---The proxies of an argument that is one proxy or path, or a list of them.
---@param manager resource.Manager
---@param caller string
---@param x any
---@return resource.Proxy[]
function files.list_of(manager, caller, x)
  local is_list = type(x) == "table" and not (is_proxy(x) or core.is_live(x))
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
function files.subject(file)
  return file.subject and files.of(file.manager, "reload", file.subject) or file
end

return files
