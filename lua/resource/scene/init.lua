-- `scene`: a map's objects as the children of a prefab. `docs/editors.md` has the rules.

local access = require "resource.access"
local arguments = require "resource.arguments"
local core = require "resource.native"
local definitions = require "resource.prefab.definitions"
local errors = require "resource.errors"
local files = require "resource.files"
local jobs = require "resource.patch.jobs"
local ldtk = require "resource.scene.ldtk"
local merge = require "resource.patch.merge"
local properties = require "resource.scene.properties"
local proxies = require "resource.proxies"
local resolver = require "resource.prefab.resolver"
local storing = require "resource.patch.storing"
local tables = require "resource.tables"
local tiled = require "resource.scene.tiled"
local types = require "resource.types"

local scene = {}

---@alias resource.ScenePrefabs
---| string # A path, in which `{class}` stands for the class.
---| table<string, resource.Target|false> # By class.
---| fun(class: string): resource.Target|false|nil

---@class resource.SceneOptions
---@field prefabs? resource.ScenePrefabs By default, what the project file says for the map.
---@field place? fun(object: resource.MapObject): table? Gives overrides, in place of `position`.

---An object or an entity as its editor stores it, with these fields in either case.
---@class resource.MapObject
---@field id integer|string
---@field class string
---@field layer string The name of its layer.
---@field x number In pixels, with the offsets of its layers.
---@field y number
---@field [string] any

---@class resource.Placed An object, as either editor's reader gives it.
---@field object resource.MapObject
---@field file string The name of the file that holds it.
---@field label string What messages call it.
---@field properties resource.Property[]

---@class resource.Stage What the objects of one scene share.
---@field manager resource.Manager
---@field resolver resource.Resolver
---@field prefabs? resource.ScenePrefabs
---@field place? fun(object: resource.MapObject): table?
---@field bases table<string, resource.Resolved|string|false> By class; or why it has none.
---@field fail fun(message: string) If it returns, the other properties and objects are still read.
---@field warn fun(message: string)
---@field follow fun(proxy: resource.Proxy) Is given each reference that a property makes.

local RULES = {
  place = arguments.FUNCTION,
  prefabs = arguments.rule('a path with "{class}" in it, a table or a function', function(value)
    return type(value) == "string" or type(value) == "function" or arguments.TABLE.accepts(value)
  end),
}

local function ignore() end

---@param stage resource.Stage
---@param placed resource.Placed
---@return resource.Resolved|false
local function find_base(stage, placed)
  local prefabs, class = stage.prefabs, placed.object.class
  local named ---@type any
  if type(prefabs) == "string" then
    named = prefabs:gsub("{class}", { ["{class}"] = class })
  elseif type(prefabs) == "function" then
    named = prefabs(class) or false
  elseif prefabs then
    named = prefabs[class]
    if named == nil then
      local known = core.list_keys(arguments.entries(prefabs))
      errors.raise("the option prefabs lacks it%s", errors.suggest(class, known))
    end
  else
    errors.raise('give scene or the project file a pattern such as prefabs = "{class}.prefab"')
  end
  if not named then
    return false
  end
  local proxy = files.proxy(stage.manager, "prefabs", named, placed.file)
  stage.resolver.chain = {}
  return resolver.resolve(stage.resolver, (access.require(proxy)))
end

---@param base table
---@param object resource.MapObject
---@return table overrides
local function default_place(base, object)
  local old, x, y = base.position, object.x, object.y
  old = proxies.is_proxy(old) and tables.first_level(old) or old
  if proxies.is_plain(old) and old.x ~= nil and old.y ~= nil then
    return { position = { x = x, y = y } }
  elseif proxies.is_plain(old) and old[2] ~= nil then
    return { position = { x, y } }
  end
  return { ["$set"] = { position = { x = x, y = y } } }
end

---Lays `more` over `overrides`, and keeps none of its tables that it would have to change.
---@param overrides table
---@param more table
local function add_overrides(overrides, more)
  for key, value in next, more do
    if
      storing.is_data(value)
      and storing.is_data(overrides[key])
      and not value[definitions.KEY]
    then
      add_overrides(overrides[key], value)
    else
      tables.move(overrides, key, value, more, key)
    end
  end
end

---@param stage resource.Stage
---@param placed resource.Placed
---@param base resource.Resolved
---@return table
local function child_for(stage, placed, base)
  local child = properties.overrides(stage, placed, base)
  local place = stage.place
  local more = place and place(placed.object)
    or not place and default_place(base.tree, placed.object)
  if more then
    add_overrides(child, select(2, jobs.begin(placed.label, "the result of place", more)))
  end
  -- `instantiate` would find the same faults, but could not say which object has them.
  local job = { caller = placed.label, trail = {}, base = base.proxy, base_depth = 0 }
  job.make_child = definitions.child_maker(stage.manager, function(named)
    return resolver.resolve(stage.resolver, named).tree
  end)
  function job.report(message)
    stage.fail(errors.without_blame(message))
  end
  merge.into(job, base.tree, child)
  child[definitions.KEY] = proxies.path(base.proxy)
  return child
end

---@param stage resource.Stage
---@param objects resource.Placed[]
---@return table[]
local function children_for(stage, objects)
  local children = {}
  for _, placed in ipairs(objects) do
    local class = placed.object.class
    if stage.bases[class] == nil then
      local is_found, base = core.protect(find_base, stage, placed)
      stage.bases[class] = not is_found and errors.without_blame(base) or base
    end
    local base = stage.bases[class]
    if type(base) == "string" then
      stage.fail(
        ("%s: the class %s has no prefab: %s"):format(placed.label, errors.show(class), base)
      )
    elseif base then
      children[#children + 1] = child_for(stage, placed, base)
    end
  end
  return children
end

---What the project file gives as `prefabs` for a file.
---@param file resource.File
---@return string?
function scene.pattern_for(file)
  return types.of(file).prefabs
end

---@param manager resource.Manager
---@param x resource.Target
---@param options? resource.SceneOptions
---@return { children: table[] }
function scene.make(manager, x, options)
  options = arguments.options("scene", options, RULES)
  local file, proxy = files.of(manager, "scene", x)
  local level = tables.first_level(proxy)
  local objects = tiled.objects(proxy, level) or ldtk.objects(proxy, level)
  if not objects then
    local hint = level.bytes and '; add a project file, or register its syntax as "tiled" or "ldtk"'
      or ldtk.levels(level)[1] and "; name one, as in " .. proxies.path(ldtk.levels(level)[1])
    local message = "scene: %s is not a map or a layer of Tiled, nor a level of LDtk%s"
    return errors.raise(message, proxies.path(proxy), hint or "")
  end
  local holder = objects[1] and files.of(manager, "scene", objects[1].file) or file
  ---@type resource.Stage
  local stage = {
    manager = manager,
    resolver = resolver.new(manager),
    prefabs = options.prefabs or scene.pattern_for(holder) or scene.pattern_for(file),
    place = options.place,
    bases = {},
    fail = errors.raise,
    warn = ignore,
    follow = ignore,
  }
  return { children = children_for(stage, objects) }
end

---Reports every fault that `scene` would find in a file to which the project file gives `prefabs`.
---@param file resource.File
---@param checker { resolver: resource.Resolver, fail: function, warn: function, follow: function }
function scene.check(file, checker)
  local stage = arguments.entries(checker) --[[@as resource.Stage]]
  stage.manager, stage.prefabs, stage.bases = file.manager, scene.pattern_for(file), {}
  local root = tables.first_level(file.root)
  children_for(stage, tiled.objects(file.root, root) or ldtk.objects(file.root, root) or {})
  for _, level in ipairs(ldtk.levels(root)) do
    -- An outside level may have its own pattern, or a fault that is reported as a reference's.
    local outside = level.level and core.file_of(level.level)
    if not outside or not scene.pattern_for(outside) and access.demand(outside) then
      children_for(stage, ldtk.objects(level, tables.first_level(level)) or {})
    end
  end
end

return scene
