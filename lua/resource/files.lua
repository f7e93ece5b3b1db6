-- From a path, or another argument that stands for one, to its proxy and its file.

local File = require "resource.file"
local core = require "resource.native"
local defer = require "resource.defer"
local proxies = require "resource.proxies"

local errors = defer "resource.errors"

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

---The ordinary proxy that an argument is, or whose path it is or has.
---@param manager resource.Manager
---@param caller string
---@param x any
---@param relative_to? string
---@return resource.Proxy
function files.proxy(manager, caller, x, relative_to)
  if type(x) == "string" then
    local proxy, cause = files.find(manager, x, relative_to)
    return proxy or errors.raise(cause)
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

return files
