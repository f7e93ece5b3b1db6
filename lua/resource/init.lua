-- Game data as tables that load, stream and reload by themselves.
-- This file is the API at a glance; `docs/api.md` is its reference.

local require = require "resource.modules"

local access = require "resource.access"
local arguments = require "resource.arguments"
local calls = require "resource.calls"
local colons = require "resource.colons"
local core = require "resource.native"
local events = require "resource.events"
local files = require "resource.files"
local iteration = require "resource.iteration"
local loading = require "resource.loading"
local managers = require "resource.manager"
local mounts = require "resource.mounts"
local proxies = require "resource.proxies"
local usage = require "resource.usage"

---A proxy, or the path of one: `"name"` or `"name:key.key"`.
---@alias resource.Target resource.Proxy|string

---@class resource.InstallOptions
---@field require? string|string[] Globs of the modules that `require` should serve with `get`.

local INSTALL_RULES = {
  require = arguments.rule("a glob or a list of them", function(value)
    return type(value) == "string" or arguments.STRINGS.accepts(value)
  end),
}

local OPAQUE = {}

---The files that `unload` and `reload` act on.
---@param list resource.Proxy[]
---@return resource.File[]
local function files_behind(list)
  local found = {}
  for _, proxy in ipairs(list) do
    for _, file in ipairs(access.files_on_path(proxy)) do
      found[#found + 1] = files.subject(file)
    end
  end
  return found
end

---Makes an independent manager, with the same functions as the module.
---@param settings? resource.Options
---@return resource
local function new(settings)
  local manager = managers.new(settings)

  ---@class resource
  local resource = { new = new, _VERSION = core.VERSION }

  -- Reading ---------------------------------------------------------------------------------------

  ---Ordinary tables, which a reload updates in place. Blocks.
  ---@param x resource.Target
  ---@return table
  function resource.get(x)
    -- A live table that only a finalizer's object holds has lost its path.
    if type(x) == "table" and core.is_live(x) and not core.place_of(x) then
      return x
    end
    return (access.call(core.table, files.proxy(manager, "get", x)))
  end

  ---A proxy that opens at once at any size, and whose rows are ordinary tables, as from `get`.
  ---@param x resource.Target
  ---@return resource.Proxy
  function resource.rows(x)
    return core.rows(files.proxy(manager, "rows", x))
  end

  ---A live map from each value of `field` among the rows of `x` to the list of their keys.
  ---@param x resource.Target
  ---@param field string|number|boolean
  ---@return table<any, any[]>
  function resource.index(x, field)
    return require("resource.index").get(manager, x, field)
  end

  ---The read-only proxy for a path. Never does IO.
  ---@param path resource.Target
  ---@param relative_to? resource.Target The file in which `./`, `../` and `:` start.
  ---@return resource.Proxy
  function resource.proxy(path, relative_to)
    local base = relative_to ~= nil and core.file_of(files.proxy(manager, "proxy", relative_to))
    return files.proxy(manager, "proxy", path, base and base.name or nil)
  end

  -- Files -----------------------------------------------------------------------------------------

  ---Adds a folder, a zip or a table of functions. Later mounts shadow earlier ones.
  ---@param source string|resource.TableMount
  ---@param options? resource.MountOptions
  function resource.mount(source, options)
    mounts.mount(manager, source, options)
  end

  ---@param source string|resource.TableMount
  function resource.unmount(source)
    mounts.unmount(manager, source)
  end

  ---Moves every snapshot on and reloads what changed, or changes nothing and says why.
  ---@return string[]? names, string? message
  function resource.refresh()
    return require("resource.refresh").run(manager)
  end

  ---The sorted names of all files below `dir`, over all mounts.
  ---@param dir? string
  ---@return string[]
  function resource.list(dir)
    return mounts.list(manager, dir)
  end

  ---Says how files are read and made ready for use. It outranks the project file.
  ---@param pattern string A suffix such as `"png"`, a whole name, or a glob.
  ---@param spec resource.TypeSpec
  function resource.register(pattern, spec)
    require("resource.registry").register(manager, pattern, spec)
    calls.change(manager, loading.restart_all)
  end

  -- A file's life ---------------------------------------------------------------------------------

  ---Loads nothing, and is not a use. The message comes with `"missing"` and `"failed"`.
  ---@param x any
  ---@return resource.Status, string? message
  function resource.status(x)
    if type(x) == "string" or proxies.is_proxy(x) then
      return access.status(files.proxy(manager, "status", x))
    end
    return "runtime"
  end

  ---Loads now, blocking whatever the mode, or raises. A failed file is tried again.
  ---@param x resource.Target
  ---@return resource.Proxy
  function resource.load(x)
    local proxy = files.proxy(manager, "load", x)
    access.load(proxy)
    return proxies.is_proxy(x) and x --[[@as resource.Proxy]] or proxy
  end

  ---Drops the file's data, pinned or not, its dependents' first. A read loads it again.
  ---@param x resource.Target
  function resource.unload(x)
    loading.ask_to_unload(manager, files_behind({ select(2, files.of(manager, "unload", x)) }))
  end

  ---Gives the files and their dependents new versions, or keeps all the old ones and says why.
  ---@param x resource.Target|resource.Target[]
  ---@return true?, string? message
  function resource.reload(x)
    local asked = files_behind(files.list_of(manager, "reload", x))
    local is_edited = require("resource.project.edits").for_reload(manager, asked)
    local reload = is_edited and require("resource.refresh").reload
      or require("resource.reload").ask
    local is_reloaded, message = reload(manager, asked)
    if not is_reloaded then
      return nil, message
    end
    return true
  end

  ---Loads in the background, with all that the files refer to.
  ---@param x resource.Target|resource.Target[]
  ---@param options? resource.RequestOptions
  ---@return resource.Job
  function resource.request(x, options)
    return require("resource.request")(manager, x, options)
  end

  ---Once a frame: finishes loads, reloads watched files, samples use and evicts.
  ---@param dt? number Seconds since the last call; by a monotonic clock when absent.
  function resource.update(dt)
    require("resource.frame")(manager, dt)
  end

  ---Keeps the file from eviction until as many calls of `unpin`.
  ---@param x resource.Target
  function resource.pin(x)
    calls.hold(manager, usage.pin, 1, files.of(manager, "pin", x))
  end

  ---@param x resource.Target
  function resource.unpin(x)
    calls.hold(manager, usage.pin, -1, files.of(manager, "unpin", x))
  end

  ---Has `update` reload files that change.
  ---@param is_enabled? boolean `true` when absent.
  function resource.watch(is_enabled)
    is_enabled = is_enabled == nil or is_enabled
    arguments.check("watch", "the argument", is_enabled, arguments.BOOLEAN)
    calls.change(manager, require("resource.watcher").set, is_enabled)
  end

  ---@param event resource.Event
  ---@param listener resource.Listener
  ---@return fun() off
  function resource.on(event, listener)
    return events.on(manager, event, listener)
  end

  ---@param options resource.Options
  function resource.configure(options)
    managers.configure(manager, "configure", options)
  end

  ---@return resource.Stats
  function resource.stats()
    return require("resource.stats")(manager)
  end

  ---Cancels every load, joins the threads and unloads everything.
  function resource.close()
    managers.close(manager)
  end

  -- Values ----------------------------------------------------------------------------------------

  ---A changed copy of a proxy or a live table, or another table changed in place. All or nothing.
  ---@param value table|resource.Proxy
  ---@param changes table|resource.Proxy
  ---@return table
  function resource.patch(value, changes)
    return require("resource.patch")(value, changes)
  end

  ---Fresh plain tables, all the way down. References stay proxies.
  ---@param value any
  ---@return any
  function resource.copy(value)
    return require("resource.tables").copy(value)
  end

  ---Like `copy`, but shared until the data changes, and not to be modified.
  ---@param x resource.Target|table A runtime table is copied each time.
  ---@return table
  function resource.plain(x)
    local tables = require "resource.tables"
    return proxies.is_plain(x) and tables.copy(x) or tables.plain(files.proxy(manager, "plain", x))
  end

  ---Bytes in the binary format, or in `"json"` or `"lua"`.
  ---@param value any
  ---@param syntax? "binary"|"json"|"lua"
  ---@param options? { keys?: "text" } Has JSON write number keys as text.
  ---@return string
  function resource.encode(value, syntax, options)
    return require("resource.codec").encode(value, syntax, options)
  end

  ---Plain tables from bytes.
  ---@param bytes string|resource.Blob
  ---@param syntax? resource.Syntax|number Binary when absent or a number.
  ---@param options? { markers?: boolean } `false` reads `$ref` and `$blob` as plain keys.
  ---@return any
  function resource.decode(bytes, syntax, options)
    return require("resource.codec").decode(manager, bytes, syntax, options)
  end

  ---Writes a file in the syntax of its extension, else binary, and never leaves it half written.
  ---@param os_path string
  ---@param value table|resource.Proxy
  function resource.save(os_path, value)
    require("resource.codec").save(os_path, value)
  end

  ---Has `encode` and `save` write a reference to a subtree, where they would write its data.
  ---@param x resource.Target
  ---@return resource.Ref
  function resource.ref(x)
    return require("resource.expand").ref(files.proxy(manager, "ref", x))
  end

  ---Bytes that are shared rather than copied.
  ---@param bytes string
  ---@return resource.Blob
  function resource.blob(bytes)
    arguments.check("blob", "the bytes", bytes, arguments.STRING)
    return core.blob(bytes)
  end

  ---Marks a table as a handle, by giving it an empty metatable.
  ---@generic T: table
  ---@param handle T
  ---@return T
  function resource.opaque(handle)
    arguments.check("opaque", "the handle", handle, arguments.TABLE)
    return proxies.is_plain(handle) and setmetatable(handle, OPAQUE) or handle
  end

  ---JSON's null: the same value as `cjson.null`.
  resource.null = core.null

  -- Prefabs ---------------------------------------------------------------------------------------

  ---A new entity, whose components are ordinary tables of its own.
  ---@param x resource.Target|table
  ---@param overrides? table|resource.Proxy Changes, as for `patch`.
  ---@return table entity
  function resource.spawn(x, overrides)
    return require("resource.prefab").instantiate(manager, x, overrides, true)
  end

  ---A new entity, whose components are proxies that all instances share until they are patched.
  ---@param x resource.Target|table
  ---@param overrides? table|resource.Proxy Changes, as for `patch`.
  ---@return table entity
  function resource.instantiate(x, overrides)
    return require("resource.prefab").instantiate(manager, x, overrides, false)
  end

  ---Binds the components named `key` to the engine.
  ---@param key string
  ---@param hooks resource.ComponentHooks
  function resource.component(key, hooks)
    require("resource.prefab").component(manager, key, hooks)
  end

  ---Deletes an entity's components and its children's, in reverse order, once.
  ---@param entity table
  function resource.destroy(entity)
    require("resource.prefab").destroy(entity)
  end

  ---The path of the prefab that an entity came from.
  ---@param entity any
  ---@return string? path `nil` for an entity made from a table with no `$prefab`, or for no entity.
  function resource.prefab_of(entity)
    local origin = require("resource.entities")[entity]
    return type(origin) == "string" and origin or nil
  end

  ---A variant that rebuilds the entity, with only what differs from its prefab, ready for `save`.
  ---@param entity table
  ---@param options? resource.ToPrefabOptions
  ---@return table
  function resource.to_prefab(entity, options)
    return require("resource.prefab").to_prefab(manager, entity, options)
  end

  -- Tools -----------------------------------------------------------------------------------------

  ---Converts a file to a binary file, or a folder to a folder or a `.zip`, where it has changed.
  ---If any file is bad, the target stays as it was and every problem is returned.
  ---@param source string
  ---@param target string
  ---@param options? resource.PackOptions
  ---@return resource.PackReport?, string? message, string[]? problems
  function resource.pack(source, target, options)
    return require("resource.tools.pack")(manager, source, target, options)
  end

  ---Finds every damaged file, dangling reference, cycle and stale override in the mounts.
  ---@param options? resource.CheckOptions
  ---@return true?, string? message, string[]? findings
  function resource.check(options)
    return require("resource.tools.check").run(manager, options)
  end

  -- Tables and proxies alike ----------------------------------------------------------------------

  resource.pairs = iteration.pairs
  resource.ipairs = iteration.ipairs
  resource.next = iteration.next
  resource.len = iteration.len
  resource.unpack = iteration.unpack
  resource.is_proxy = proxies.is_proxy

  ---Makes `pairs`, `ipairs`, `unpack` and `table.concat` accept proxies where they do not.
  ---@param options? resource.InstallOptions
  function resource.install(options)
    local globs = arguments.options("install", options, INSTALL_RULES).require
    require("resource.globals")()
    if globs then
      require("resource.searcher")(manager, type(globs) == "string" and { globs } or globs)
    end
  end

  colons.refuse(resource)
  return resource
end

return new()
