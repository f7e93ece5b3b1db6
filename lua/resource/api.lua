-- The API at a glance; `docs/api.md` is its reference.

local core = require "resource.native"
local forwarders = require "resource.forward"
local loops = require "resource.loops"
local managers = require "resource.manager"
local proxies = require "resource.proxies"

---A proxy, or the path of one: `"name"` or `"name:key.key"`.
---@alias resource.Target resource.Proxy|string

---@alias resource.OneOrMore resource.Target|resource.Target[]

---@alias resource.Bytes string|resource.Blob

---@class resource.InstallOptions
---@field require? string|string[] Globs of the modules that `require` should serve with `get`.

---@param settings? resource.Options
---@return resource
return function(settings)
  ---@class resource
  local resource = { _VERSION = core.VERSION }
  local bind, forward = forwarders.for_api(resource, managers.new(settings))

  ---Makes an independent manager, with the same functions as the module.
  ---@type fun(settings?: resource.Options): resource
  resource.new = forward "api"

  -- Reading ---------------------------------------------------------------------------------------

  ---Ordinary tables, which a reload updates in place. Blocks.
  ---@type fun(x: resource.Target): table
  resource.get = bind "access:get"

  ---A proxy that opens at once at any size, and whose rows are ordinary tables, as from `get`.
  ---@type fun(x: resource.Target): resource.Proxy
  resource.rows = bind "access:rows"

  ---A live map from each value of `field` among the rows of `x` to the list of their keys.
  ---@type fun(x: resource.Target, field: string|number|boolean): table<any, any[]>
  resource.index = bind "index:get"

  ---The read-only proxy for a path. Never does IO.
  ---`relative_to`: The file in which `./`, `../` and `:` start.
  ---@type fun(path: resource.Target, relative_to?: resource.Target): resource.Proxy
  resource.proxy = bind "access:proxy"

  -- Files -----------------------------------------------------------------------------------------

  ---Adds a folder, a zip or a table of functions. Later mounts shadow earlier ones.
  ---@type fun(source: string|resource.TableMount, options?: resource.MountOptions)
  resource.mount = bind "mounts:mount"

  ---@type fun(source: string|resource.TableMount)
  resource.unmount = bind "mounts:unmount"

  ---Moves every snapshot on and reloads what changed, or changes nothing and says why.
  ---@type fun(): string[]?, string?
  resource.refresh = bind "refresh:run"

  ---The sorted names of all files below `dir`, over all mounts.
  ---@type fun(dir?: string): string[]
  resource.list = bind "mounts:list"

  ---Says how files are read and made ready for use. It outranks the project file.
  ---`pattern`: A suffix such as `"png"`, a whole name, or a glob.
  ---@type fun(pattern: string, spec: resource.TypeSpec)
  resource.register = bind "registry:register"

  -- A file's life ---------------------------------------------------------------------------------

  ---Loads nothing, and is not a use. The message comes with `"missing"` and `"failed"`.
  ---@type fun(x: any): resource.Status, string?
  resource.status = bind "controls:status"

  ---Loads now, blocking whatever the mode, or raises. A failed file is tried again.
  ---@type fun(x: resource.Target): resource.Proxy
  resource.load = bind "controls:load"

  ---Drops the file's data, pinned or not, its dependents' first. A read loads it again.
  ---@type fun(x: resource.Target)
  resource.unload = bind "controls:unload"

  ---Gives the files and their dependents new versions, or keeps all the old ones and says why.
  ---@type fun(x: resource.OneOrMore): true?, string?
  resource.reload = bind "controls:reload"

  ---Loads in the background, with all that the files refer to.
  ---@type fun(x: resource.OneOrMore, options?: resource.RequestOptions): resource.Job
  resource.request = bind "request"

  ---Once a frame: finishes loads, reloads watched files, samples use and evicts.
  ---`dt`: Seconds since the last call; by a monotonic clock when absent.
  ---@type fun(dt?: number)
  resource.update = bind "frame"

  ---Keeps the file from eviction until as many calls of `unpin`.
  ---@type fun(x: resource.Target)
  resource.pin = bind "controls:pin"

  ---@type fun(x: resource.Target)
  resource.unpin = bind "controls:unpin"

  ---Has `update` reload files that change.
  ---`is_enabled`: `true` when absent.
  ---@type fun(is_enabled?: boolean)
  resource.watch = bind "controls:watch"

  ---@type fun(event: resource.Event, listener: resource.Listener): fun()
  resource.on = bind "listeners:on"

  ---@type fun(options: resource.Options)
  resource.configure = bind "settings:configure"

  ---@type fun(): resource.Stats
  resource.stats = bind "stats"

  ---Cancels every load, joins the threads and unloads everything.
  ---@type fun()
  resource.close = bind "manager:close"

  -- Values ----------------------------------------------------------------------------------------

  ---A changed copy of a proxy or a live table, or another table changed in place. All or nothing.
  ---@type fun(value: table|resource.Proxy, changes: table|resource.Proxy): table
  resource.patch = forward "patch"

  ---Fresh plain tables, all the way down. References stay proxies.
  ---@type fun(value: any): any
  resource.copy = forward "tables:copy"

  ---Like `copy`, but shared until the data changes, and not to be modified.
  ---`x`: A runtime table is copied each time.
  ---@type fun(x: resource.Target|table): table
  resource.plain = bind "values:plain"

  ---Bytes in the binary format, or in `"json"` or `"lua"`.
  ---`options`: `{ keys = "text" }` has JSON write number keys as text.
  ---@type fun(value: any, syntax?: "binary"|"json"|"lua", options?: { keys?: "text" }): string
  resource.encode = forward "codec:encode"

  ---Plain tables from bytes.
  ---`syntax`: Binary when absent or a number.
  ---`options`: `{ markers = false }` reads `$ref` and `$blob` as plain keys.
  ---@type fun(bytes: resource.Bytes, syntax?: resource.Syntax|number, options?: table): any
  resource.decode = bind "codec:decode"

  ---Writes a file in the syntax of its extension, else binary, and never leaves it half written.
  ---@type fun(os_path: string, value: table|resource.Proxy)
  resource.save = forward "codec:save"

  ---Has `encode` and `save` write a reference to a subtree, where they would write its data.
  ---@type fun(x: resource.Target): resource.Ref
  resource.ref = bind "values:ref"

  ---Bytes that are shared rather than copied.
  ---@type fun(bytes: string): resource.Blob
  resource.blob = forward "values:blob"

  ---Marks a table as a handle, by giving it an empty metatable.
  ---@type fun(handle: table): table
  resource.opaque = forward "values:opaque"

  ---JSON's null: the same value as `cjson.null`.
  resource.null = core.null

  -- Prefabs ---------------------------------------------------------------------------------------

  ---A new entity, whose components are ordinary tables of its own.
  ---`overrides`: Changes, as for `patch`.
  ---@type fun(x: resource.Target|table, overrides?: table|resource.Proxy): table
  resource.spawn = bind "prefab:spawn"

  ---A new entity, whose components are proxies that all instances share until they are patched.
  ---`overrides`: Changes, as for `patch`.
  ---@type fun(x: resource.Target|table, overrides?: table|resource.Proxy): table
  resource.instantiate = bind "prefab:instantiate"

  ---A prefab whose `children` are the objects of a Tiled map, or the entities of an LDtk level.
  ---@type fun(x: resource.Target, options?: resource.SceneOptions): { children: table[] }
  resource.scene = bind "scene:make"

  ---Binds the components named `key` to the engine.
  ---@type fun(key: string, hooks: resource.ComponentHooks)
  resource.component = bind "prefab:component"

  ---Deletes an entity's components and its children's, in reverse order, once.
  ---@type fun(entity: table)
  resource.destroy = forward "prefab:destroy"

  ---The path of the prefab that an entity came from.
  ---`nil` for an entity made from a table with no `$prefab`, or for no entity.
  ---@type fun(entity: any): string?
  resource.prefab_of = forward "values:prefab_of"

  ---A variant that rebuilds the entity, with only what differs from its prefab, ready for `save`.
  ---@type fun(entity: table, options?: resource.ToPrefabOptions): table
  resource.to_prefab = bind "prefab:to_prefab"

  -- Tools -----------------------------------------------------------------------------------------

  ---Makes changes, as for `patch`, in a JSON or TOML source itself, and reloads it. Its comments
  ---and layout stay. If it raises, the file is as it was.
  ---@type fun(x: resource.Target, changes: table|resource.Proxy): true
  resource.edit = bind "edit:run"

  ---Converts a file to a binary file, or a folder to a folder or a `.zip`, where it has changed.
  ---If any file is bad, the target stays as it was and it returns `nil`, a message and
  ---the list of problems.
  ---@type fun(from: string, to: string, how?: resource.PackOptions): resource.PackReport?, ...
  resource.pack = bind "tools.pack"

  ---Finds every damaged file, dangling reference, cycle and stale override in the mounts.
  ---@type fun(options?: resource.CheckOptions): true?, string?, string[]?
  resource.check = bind "tools.check:run"

  -- Tables and proxies alike ----------------------------------------------------------------------

  -- Loops call these two at every turn, so their usual cases are not forwarded.
  ---@type fun(value: table|resource.Proxy): resource.Step, table|resource.Proxy, nil
  resource.pairs = loops.pairs_or(forward "iteration:pairs")
  ---@type fun(value: any): boolean
  resource.is_proxy = proxies.is_proxy_or(forward "proxies:is_proxy")
  ---@type fun(value: table|resource.Proxy): resource.Step, table|resource.Proxy, integer
  resource.ipairs = forward "iteration:ipairs"
  ---@type fun(value: table|resource.Proxy, key?: any): any, any
  resource.next = forward "iteration:next"
  ---@type fun(value: table|resource.Proxy): integer
  resource.len = forward "iteration:len"
  ---@type fun(value: table|resource.Proxy, first?: integer, last?: integer): ...
  resource.unpack = forward "iteration:unpack"

  ---Makes `pairs`, `ipairs`, `unpack` and `table.concat` accept proxies where they do not.
  ---@type fun(options?: resource.InstallOptions)
  resource.install = bind "controls:install"

  return resource
end
