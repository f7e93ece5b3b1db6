-- Entities from prefabs, and prefabs from entities. `docs/prefabs.md` has the rules.

local access = require "resource.access"
local arguments = require "resource.arguments"
local components = require "resource.prefab.components"
local core = require "resource.native"
local definitions = require "resource.prefab.definitions"
local entities = require "resource.entities"
local errors = require "resource.errors"
local files = require "resource.files"
local jobs = require "resource.patch.jobs"
local limits = require "resource.prefab.limits"
local live_edits = require "resource.patch.live_edits"
local locating = require "resource.locating"
local merge = require "resource.patch.merge"
local plans = require "resource.prefab.plans"
local proxies = require "resource.proxies"
local resolver = require "resource.prefab.resolver"
local shortcuts = require "resource.patch.shortcuts"
local storing = require "resource.patch.storing"
local tables = require "resource.tables"
local variants = require "resource.prefab.variants"

local is_plain = proxies.is_plain

local prefab = {}

local WEAK = { __mode = "v" }

---@class resource.ToPrefabOptions
---@field as? resource.Target What the result will be saved as, so that it never inherits from that.

local TO_PREFAB_RULES = {
  as = arguments.rule("a path or a proxy", function(value)
    return type(value) == "string" or proxies.is_proxy(value)
  end),
}

---@param manager resource.Manager
---@return resource.Prefabs
local function state_of(manager)
  if not manager.prefabs then
    local state = components.new_state(manager)
    state.plans = { [false] = setmetatable({}, WEAK), [true] = setmetatable({}, WEAK) }
    manager.prefabs = manager.prefabs or state
  end
  return manager.prefabs
end

---Replaces each subtree that `level` shares with a copy. Other entities, which were given as
---values, are left.
---@param level table
---@param made table<table, true>
local function take_ownership(level, made)
  for key, value in next, level do
    local is_proxy = proxies.is_proxy(value)
    if storing.is_shared(value) and not (is_proxy and tables.is_reference(level, value, key)) then
      level[key] = is_proxy and tables.copy_proxy(value) or tables.deep_copy(value, "spawn")
      if live_edits.is_on then
        live_edits.track_tree(level[key], value)
      end
    elseif made[value] or storing.is_data(value) then
      take_ownership(value, made)
    end
  end
end

---Whether `own` has just what `stored` has, all the way down.
---@param own any
---@param stored any
---@return boolean
local function is_as_stored(own, stored)
  if not is_plain(stored) then
    return core.same(own, stored)
  end
  for key, value in next, type(own) == "table" and stored or {} do
    if not is_as_stored(rawget(own, key), value) then
      return false
    end
  end
  return type(own) == "table" and #core.list_keys(own) == #core.list_keys(stored)
end

---Makes an entity's tables from a table, or with overrides of any kind.
---@param manager resource.Manager
---@param x resource.Target|table
---@param overrides any
---@param is_owned boolean
---@return table entity, table<table, true>? made The entities in it, if there are several.
local function assemble(manager, x, overrides, is_owned)
  local caller = is_owned and "spawn" or "instantiate"
  local count, made, meter, base = 0, {}, limits.meter(caller), nil

  ---@param target resource.Target
  ---@return table, resource.Proxy
  local function stamp(target)
    local plan = plans.of(manager, target, is_owned)
    count = count + plan.count
    limits.check_entities(caller, count)
    return plans.stamp(plan, made, meter), plan.proxy
  end

  ---@param job resource.Merge
  ---@return resource.Merge
  local function equip(job)
    job.drafts, job.on_copy, job.base, job.base_depth = {}, meter, base, #job.trail
    job.make_child, job.is_owned = definitions.child_maker(manager, stamp), is_owned
    return job
  end

  local entity
  if is_plain(x) or core.is_live(x) then
    local job, written = jobs.begin(caller, "the prefab", x)
    entity = storing.adopt(equip(job), written)
    merge.commit(job)
    if not entities[entity] then
      entities[entity], count = true, count + 1
    end
  else
    entity, base = stamp(x)
  end
  if overrides ~= nil then
    local job, changes = jobs.begin(caller, "the overrides", overrides)
    if changes[definitions.KEY] ~= nil then
      local cause = '"$prefab" can replace a child, but not the entity itself'
      errors.raise("%s: %s", jobs.place(job), cause)
    end
    merge.into(equip(job), entity, changes)
    merge.commit(job)
  end
  if is_owned then
    take_ownership(entity, made)
  end
  return entity, count > 1 and made or nil
end

---`instantiate`, or with `is_owned`, `spawn`.
---@param manager resource.Manager
---@param x resource.Target|table
---@param overrides? table|resource.Proxy
---@param is_owned boolean
---@return table
local function make(manager, x, overrides, is_owned)
  local state = manager.prefabs or state_of(manager)
  local has_hooks = state.components[1] ~= nil
  local has_shortcut = overrides == nil or storing.is_data(overrides) and not manager.live_edits
  local entity, made
  -- A live table stands for its path, unless the game has written to it.
  local proxy = type(x) == "table" and proxies.of_live(x)
  x = proxy
      and locating.status(proxy) == "loaded"
      and is_as_stored(x, tables.plain(proxy))
      and proxy
    or x
  if entities[x] then
    local message = "%s: this is an entity, not a prefab; to_prefab makes one of it"
    errors.raise(message, is_owned and "spawn" or "instantiate")
  elseif has_shortcut and (type(x) ~= "table" or proxies.is_proxy(x)) then
    local plan = plans.of(manager, x, is_owned)
    made = (has_hooks or state.observer) and plan.count > 1 and {} or nil
    entity = plans.stamp(plan, made)
    if overrides then
      entity = shortcuts.in_place(entity, overrides, is_owned)
    end
  end
  if not entity then
    entity, made = assemble(manager, x, overrides, is_owned)
  end
  if state.observer then
    state.observer(entity, made)
  end
  if has_hooks then
    components.build(manager, entity, made)
  end
  return entity
end

---Has `observer` told of each new entity, and of the set of those made with it, if any.
---@param manager resource.Manager
---@param observer fun(entity: table, made: table<table, true>?)
function prefab.observe(manager, observer)
  state_of(manager).observer = observer
end

---@param manager resource.Manager
---@param x resource.Target|table
---@param overrides? table|resource.Proxy
---@return table
function prefab.spawn(manager, x, overrides)
  return make(manager, x, overrides, true)
end

---@param manager resource.Manager
---@param x resource.Target|table
---@param overrides? table|resource.Proxy
---@return table
function prefab.instantiate(manager, x, overrides)
  return make(manager, x, overrides, false)
end

---@param manager resource.Manager
---@param key string
---@param hooks resource.ComponentHooks
function prefab.component(manager, key, hooks)
  components.register(state_of(manager), key, hooks)
end

---@param caller string
---@param value any
local function expect_entity(caller, value)
  if not entities[value] then
    local what = proxies.is_proxy(value) and proxies.path(value) or errors.show(value)
    errors.raise("%s: expected an entity that instantiate made, not %s", caller, what)
  end
end

---@param entity table
function prefab.destroy(entity)
  expect_entity("destroy", entity)
  components.destroy(entity)
end

---@param manager resource.Manager
---@param entity table
---@param options? resource.ToPrefabOptions
---@return table
function prefab.to_prefab(manager, entity, options)
  expect_entity("to_prefab", entity)
  local as = arguments.options("to_prefab", options, TO_PREFAB_RULES).as
  return variants.of(manager, entity, as and select(2, files.of(manager, "to_prefab", as)))
end

---A prefab as fresh plain tables, with its bases and children merged in. No hook runs, and
---references stay proxies.
---@param manager resource.Manager
---@param proxy resource.Proxy
---@return table
function prefab.flatten(manager, proxy)
  local resolved = resolver.resolve(resolver.new(manager), (access.require(proxy)))
  return tables.deep_copy(resolved.tree, proxies.path(proxy))
end

return prefab
