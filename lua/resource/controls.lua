-- What the game may ask about a file's life, and `install`.

local arguments = require "resource.arguments"
local calls = require "resource.calls"
local files = require "resource.files"
local locating = require "resource.locating"
local pins = require "resource.pins"
local proxies = require "resource.proxies"
local targets = require "resource.targets"

local controls = {}

local INSTALL_RULES = {
  require = arguments.rule("a glob or a list of them", function(value)
    return type(value) == "string" or arguments.STRINGS.accepts(value)
  end),
}

---The files that `unload` and `reload` act on.
---@param list resource.Proxy[]
---@return resource.File[]
local function files_behind(list)
  local found = {}
  for _, proxy in ipairs(list) do
    for _, file in ipairs(locating.files_on_path(proxy)) do
      found[#found + 1] = targets.subject(file)
    end
  end
  return found
end

---@param manager resource.Manager
---@param x any
---@return resource.Status, string?
function controls.status(manager, x)
  if type(x) == "string" or proxies.is_proxy(x) then
    return locating.status(files.proxy(manager, "status", x))
  end
  return "runtime"
end

---@param manager resource.Manager
---@param x resource.Target
---@return resource.Proxy
function controls.load(manager, x)
  local proxy = files.proxy(manager, "load", x)
  locating.load(proxy)
  return proxies.is_proxy(x) and x --[[@as resource.Proxy]] or proxy
end

---@param manager resource.Manager
---@param x resource.Target
function controls.unload(manager, x)
  local asked = files_behind({ select(2, files.of(manager, "unload", x)) })
  require("resource.unloading").ask(manager, asked)
end

---@param manager resource.Manager
---@param x resource.Target|resource.Target[]
---@return true?, string?
function controls.reload(manager, x)
  local asked = files_behind(targets.list_of(manager, "reload", x))
  if manager.composed then
    require("resource.origins").add_takers(manager, asked)
  end
  local is_edited = require("resource.project.edits").for_reload(manager, asked)
  local reload = is_edited and require("resource.refresh").reload or require("resource.reload").ask
  local is_reloaded, message = reload(manager, asked)
  if not is_reloaded then
    return nil, message
  end
  return true
end

---@param manager resource.Manager
---@param x resource.Target
function controls.pin(manager, x)
  calls.hold(manager, pins.add, 1, files.of(manager, "pin", x))
end

---@param manager resource.Manager
---@param x resource.Target
function controls.unpin(manager, x)
  calls.hold(manager, pins.add, -1, files.of(manager, "unpin", x))
end

---@param manager resource.Manager
---@param is_enabled? boolean
function controls.watch(manager, is_enabled)
  is_enabled = is_enabled == nil or is_enabled
  arguments.check("watch", "the argument", is_enabled, arguments.BOOLEAN)
  calls.change(manager, require("resource.watcher").set, is_enabled)
end

---@param manager resource.Manager
---@param options? resource.InstallOptions
function controls.install(manager, options)
  local globs = arguments.options("install", options, INSTALL_RULES).require
  require("resource.globals")()
  if globs then
    require("resource.searcher")(manager, type(globs) == "string" and { globs } or globs)
  end
end

return controls
