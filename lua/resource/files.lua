-- The record of each file that anything refers to, and the proxy for a path.

local compat = require "resource.compat"
local core = require "resource.native"
local errors = require "resource.errors"
local metatables = require "resource.proxy.metatables"
local new_cold = require "resource.proxy.cold"
local nodes = require "resource.proxy.nodes"

compat.interpret_next()

local is_proxy = metatables.is_proxy

local files = {}

---@class resource.File
---@field manager resource.Manager
---@field name string
---@field cold table
---@field root resource.Proxy
---@field version? resource.Version What the last load gave: data or a failure.
---@field source? resource.Source The version's, while the file is loaded.
---@field origin? resource.Origin What the watcher compares with.
---@field spec? resource.Type The type that was looked up last.
---@field spec_of? table The manager's types at that time.
---@field is_building? boolean Whether a version is being made right now.
---@field rebuild? fun(file: resource.File) Set while a reload has yet to make its new version.
---@field is_behind? boolean Changed, but kept old by the watcher for another file's fault.
---@field held_back? table<resource.File, integer> Those whose new versions read it and failed, and
---the serial of the version that the watcher kept for each.
---@field is_watched? boolean
---@field ticket? integer Its load in the pool.
---@field priority? number
---@field is_awaited? boolean Whether a read wants that load, whatever jobs do.
---@field waiters? table<fun(file: resource.File), true> The jobs that want it.
---@field dependents? table<resource.File, true> The files whose loaders read it.
---@field loaded_dependents integer
---@field pins integer
---@field warm? resource.Queue Its warm proxies.
---@field resting? resource.Queue The nodes of proxies that were cooled lately.
---@field is_seen? boolean Whether reads may go ahead without being recorded.
---@field is_read? boolean Whether it was read since its last sample began.
---@field is_used? boolean Whether it was read since its last sample ended.
---@field last_used number
---@field sampled_at? number When it joined the queue for sampling, if it is there.
---@field idle_rank? integer Its place among the files that may be evicted.

---@param manager resource.Manager
---@param name string
---@return resource.File
local function file_named(manager, name)
  local file = manager.files[name]
  if not file then
    ---@diagnostic disable-next-line: missing-fields
    file = { manager = manager, name = name, pins = 0, loaded_dependents = 0, last_used = 0 }
    file.cold = new_cold(file)
    file.root = nodes.new_root(file)
    manager.files[name] = file
  end
  return file
end

---@param manager resource.Manager
---@param path string
---@param relative_to? string The name of the file that holds the path.
---@return resource.Proxy?, string?
function files.find(manager, path, relative_to)
  local file = manager.files[path]
  if file then
    return file.root
  end
  local name, keys = core.parse_path(path, relative_to)
  if not name then
    return nil, keys
  end
  file = file_named(manager, name)
  local proxy = file.root
  for position = 1, keys and #keys or 0 do
    proxy = nodes.child(proxy, keys[position], file.cold)
  end
  return proxy
end

---The proxy that an argument is, or whose path it is.
---@param manager resource.Manager
---@param caller string
---@param x any
---@param relative_to? string
---@return resource.Proxy
function files.proxy(manager, caller, x, relative_to)
  if type(x) == "string" then
    return (errors.check(files.find(manager, x, relative_to)))
  elseif not is_proxy(x) then
    errors.raise("%s: expected a proxy or a path, not %s", caller, errors.show(x))
  end
  return x
end

---The file of a proxy or a path, which must be this manager's, and that proxy.
---@param manager resource.Manager
---@param caller string
---@param x any
---@return resource.File, resource.Proxy
function files.of(manager, caller, x)
  local proxy = files.proxy(manager, caller, x)
  local file = nodes.file_of(proxy)
  if file.manager ~= manager then
    errors.raise("%s: %s belongs to another manager", caller, nodes.path_of(proxy))
  end
  return file, proxy
end

---The proxies of an argument that is one proxy or path, or a list of them.
---@param manager resource.Manager
---@param caller string
---@param x any
---@return resource.Proxy[]
function files.list_of(manager, caller, x)
  local given, proxies = type(x) == "table" and not is_proxy(x) and x or { x }, {}
  local count = 0
  for key in next, given do
    if type(key) ~= "number" then
      errors.raise("%s: expected a list, not a table with the key %s", caller, errors.show(key))
    end
    count = count + 1
  end
  for position = 1, x == nil and 1 or count do
    proxies[position] = select(2, files.of(manager, caller, given[position]))
  end
  return proxies
end

---@param file resource.File
---@return "unloaded"|"loading"|"loaded"|"failed", string?
function files.status(file)
  if file.source then
    return "loaded"
  elseif file.ticket or file.is_building then
    return "loading"
  elseif file.version then
    return "failed", file.version.message
  end
  return "unloaded"
end

---Keeps the record alive while it has any state. Otherwise only proxies do.
---@param file resource.File
function files.retain(file)
  file.manager.active[file] = (file.version or file.ticket or file.pins > 0) and true or nil
end

return files
