-- Game data as trees of read-only proxies that load, stream and reload by themselves.
-- This file is the API at a glance; `docs/api.md` is its reference.

local access = require "resource.life.access"
local arguments = require "resource.arguments"
local codec = require "resource.codec"
local colons = require "resource.colons"
local core = require "resource.native"
local events = require "resource.life.events"
local eviction = require "resource.life.eviction"
local expand = require "resource.proxy.expand"
local files = require "resource.files"
local install = require "resource.install"
local iteration = require "resource.iteration"
local jobs = require "resource.life.jobs"
local loading = require "resource.life.loading"
local managers = require "resource.manager"
local metatables = require "resource.proxy.metatables"
local mounts = require "resource.mounts"
local nodes = require "resource.proxy.nodes"
local patch = require "resource.patch"
local prefab = require "resource.prefab"
local reloading = require "resource.life.reloading"
local types = require "resource.types"
local values = require "resource.values"
local views = require "resource.prefab.views"
local watching = require "resource.life.watching"

---A proxy, or the path of one: `"name"` or `"name:key.key"`.
---@alias resource.Target resource.Proxy|string

---The files that `unload` and `reload` act on.
---@param proxies resource.Proxy[]
---@return resource.File[]
local function files_behind(proxies)
  local found = {}
  for _, proxy in ipairs(proxies) do
    for _, file in ipairs(access.files_on_path(proxy)) do
      found[#found + 1] = views.subject(file)
    end
  end
  return found
end

---Makes an independent manager, with the same functions as the module.
---@param settings? resource.Options
---@return resource
local function new(settings)
  local manager = managers.new(settings)
  prefab.attach(manager)

  ---@class resource
  local resource = { new = new, _VERSION = core.VERSION }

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

  ---The sorted names of all files below `dir`, over all mounts.
  ---@param dir? string
  ---@return string[]
  function resource.list(dir)
    return mounts.list(manager, dir)
  end

  ---Says how files whose names end in `.suffix` are read and made ready for use.
  ---@param suffix string
  ---@param spec resource.TypeSpec
  function resource.register(suffix, spec)
    types.register(manager, suffix, spec)
    loading.restart_all(manager)
  end

  ---The proxy for a path. Never does IO.
  ---@param path resource.Target
  ---@param relative_to? resource.Target The file in which `./`, `../` and `:` start.
  ---@return resource.Proxy
  function resource.proxy(path, relative_to)
    local base = relative_to ~= nil and nodes.file_of(files.proxy(manager, "proxy", relative_to))
    return files.proxy(manager, "proxy", path, base and base.name or nil)
  end

  -- A file's life ---------------------------------------------------------------------------------

  ---Loads nothing, and is not a use. The message comes with `"missing"` and `"failed"`.
  ---@param x any
  ---@return resource.Status, string? message
  function resource.status(x)
    if type(x) == "string" or metatables.is_proxy(x) then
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
    return proxy
  end

  ---Drops the file's data, pinned or not, its dependents' first. A read loads it again.
  ---@param x resource.Target
  function resource.unload(x)
    loading.unload(files_behind({ select(2, files.of(manager, "unload", x)) }))
    events.flush(manager)
  end

  ---Gives the files and their dependents new versions, or keeps all the old ones and says why.
  ---@param x resource.Target|resource.Target[]
  ---@return true?, string? message
  function resource.reload(x)
    local asked = files_behind(files.list_of(manager, "reload", x))
    local is_reloaded, message = reloading.run(manager, asked, { is_atomic = true })
    events.flush(manager)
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
    return jobs.request(manager, x, options)
  end

  ---Once a frame: finishes loads, reloads watched files, samples use and evicts.
  ---@param dt? number Seconds since the last call; by a monotonic clock when absent.
  function resource.update(dt)
    managers.update(manager, dt)
  end

  ---Keeps the file from eviction until as many calls of `unpin`.
  ---@param x resource.Target
  function resource.pin(x)
    eviction.pin(files.of(manager, "pin", x))
  end

  ---@param x resource.Target
  function resource.unpin(x)
    eviction.unpin(files.of(manager, "unpin", x))
  end

  ---Has `update` reload files that change.
  ---@param is_enabled? boolean `true` when absent.
  function resource.watch(is_enabled)
    is_enabled = is_enabled == nil or is_enabled
    arguments.check("watch", "the argument", is_enabled, arguments.BOOLEAN)
    watching.set(manager, is_enabled)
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
    return managers.stats(manager)
  end

  ---Cancels every load, joins the threads and unloads everything.
  function resource.close()
    managers.close(manager)
  end

  -- Values ----------------------------------------------------------------------------------------

  ---A changed copy of a proxy, or a runtime table changed in place. All or nothing.
  resource.patch = patch

  ---Fresh plain tables, all the way down. References stay proxies.
  resource.copy = values.copy

  ---Like `copy`, but shared until the data changes, and not to be modified.
  ---@param x resource.Target|table A runtime table is copied each time.
  ---@return table
  function resource.plain(x)
    if metatables.is_plain(x) then
      return values.copy(x)
    end
    return values.plain(files.proxy(manager, "plain", x))
  end

  ---Bytes in the binary format, or in `"json"` or `"lua"`.
  resource.encode = codec.encode

  ---Plain tables from bytes.
  ---@param bytes string|resource.Blob
  ---@param syntax? resource.Syntax|number Binary when absent or a number.
  ---@return any
  function resource.decode(bytes, syntax)
    return codec.decode(manager, bytes, syntax)
  end

  ---Writes a file in the syntax of its extension, else binary, and never leaves it half written.
  resource.save = codec.save

  ---Has `encode` and `save` write a reference to a subtree, where they would write its data.
  ---@param x resource.Target
  ---@return resource.Ref
  function resource.ref(x)
    return expand.ref(files.proxy(manager, "ref", x))
  end

  resource.blob = codec.blob

  ---Marks a table as a handle, by giving it an empty metatable.
  resource.opaque = values.opaque

  ---JSON's null: the same value as `cjson.null`.
  resource.null = core.null

  -- Prefabs ---------------------------------------------------------------------------------------

  ---A new entity, whose components are proxies that all instances share until they are patched.
  ---@param x resource.Target|table
  ---@param overrides? table|resource.Proxy Changes, as for `patch`.
  ---@return table entity
  function resource.instantiate(x, overrides)
    return prefab.instantiate(manager, x, overrides)
  end

  ---Binds the components named `key` to the engine.
  ---@param key string
  ---@param hooks resource.ComponentHooks
  function resource.component(key, hooks)
    prefab.component(manager, key, hooks)
  end

  ---Deletes an entity's components and its children's, in reverse order, once.
  resource.destroy = prefab.destroy

  ---The path of the prefab that an entity came from.
  resource.prefab_of = prefab.prefab_of

  ---A variant that rebuilds the entity, with only what differs from its prefab, ready for `save`.
  ---@param entity table
  ---@param options? resource.ToPrefabOptions
  ---@return table
  function resource.to_prefab(entity, options)
    return prefab.to_prefab(manager, entity, options)
  end

  -- Tools, which are loaded on first use ----------------------------------------------------------

  ---Converts a file to a binary file, or a folder to a folder or a `.zip`, where it has changed.
  ---If any file is bad, the target stays as it was and every problem is returned.
  ---@param source string
  ---@param target string
  ---@param options? resource.PackOptions
  ---@return resource.PackReport?, string? message, string[]? problems
  function resource.pack(source, target, options)
    return require("resource.pack")(manager, source, target, options)
  end

  ---Finds every damaged file, dangling reference, cycle and stale override in the mounts.
  ---@param options? resource.CheckOptions
  ---@return true?, string? message, string[]? findings
  function resource.check(options)
    return require("resource.check").run(manager, options)
  end

  -- Tables and proxies alike ----------------------------------------------------------------------

  resource.pairs = iteration.pairs
  resource.ipairs = iteration.ipairs
  resource.next = iteration.next
  resource.len = iteration.len
  resource.unpack = iteration.unpack
  resource.is_proxy = metatables.is_proxy

  ---Makes `pairs`, `ipairs`, `unpack` and `table.concat` accept proxies where they do not.
  resource.install = install

  colons.refuse(resource)
  return resource
end

return new()
