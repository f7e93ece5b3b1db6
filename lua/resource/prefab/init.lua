-- Entities from prefabs, and prefabs from entities. `docs/prefabs.md` has the rules.

local access = require "resource.life.access"
local arguments = require "resource.arguments"
local components = require "resource.prefab.components"
local deep_copy = require "resource.proxy.deep_copy"
local definitions = require "resource.prefab.definitions"
local drafts = require "resource.patch.drafts"
local entities = require "resource.prefab.entities"
local errors = require "resource.errors"
local files = require "resource.files"
local jobs = require "resource.patch.jobs"
local limits = require "resource.prefab.limits"
local merge = require "resource.patch.merge"
local metatables = require "resource.proxy.metatables"
local nodes = require "resource.proxy.nodes"
local plans = require "resource.prefab.plans"
local resolver = require "resource.prefab.resolver"
local shortcuts = require "resource.patch.shortcuts"
local storing = require "resource.patch.storing"
local variants = require "resource.prefab.variants"
local views = require "resource.prefab.views"

local is_plain = metatables.is_plain

local prefab = {}

---A manager's state for prefabs.
---@class resource.Prefabs
---@field plans table<resource.Target, resource.Plan> Weak; each is kept by its file's version.
---@field components resource.Component[] In the order of registration.
---@field lives table<table, resource.Life> By entity, weakly.
---@field nesting integer How many calls of `instantiate` are running hooks.

---@class resource.ToPrefabOptions
---@field as? resource.Target What the result will be saved as, so that it never inherits from that.

local TO_PREFAB_RULES = {
  as = arguments.rule("a path or a proxy", function(value)
    return type(value) == "string" or metatables.is_proxy(value)
  end),
}

---@param manager resource.Manager
function prefab.attach(manager)
  manager.prefabs = {
    plans = setmetatable({}, { __mode = "v" }),
    components = {},
    lives = setmetatable({}, { __mode = "k" }),
    nesting = 0,
  }
  views.attach(manager)
end

---Makes an entity's tables from a table, or with overrides of any kind.
---@param manager resource.Manager
---@param x resource.Target|table
---@param overrides any
---@param made table<table, true>
---@return table entity, integer count
local function assemble(manager, x, overrides, made)
  local count, meter = 0, limits.meter("instantiate")

  ---@param target resource.Target
  ---@return table, resource.Proxy
  local function stamp(target)
    local plan = plans.of(manager, target)
    count = count + plan.count
    limits.check_entities("instantiate", count)
    return plans.stamp(plan, made, meter), plan.proxy
  end

  ---@param job resource.Merge
  ---@param definition table
  ---@return table
  local function spawn(job, definition)
    local entity, base = stamp(definitions.base_of(manager, job, definition))
    return definitions.override(job, definition, base, entity)
  end

  local entity, base
  if not is_plain(x) then
    entity, base = stamp(x)
  else
    local job = { caller = "instantiate", trail = {}, drafts = {}, spawn = spawn, on_copy = meter }
    entity = storing.adopt(job, x --[[@as table]])
    drafts.commit(job.drafts)
    if not entities[entity] then
      entities[entity], count = true, count + 1
    end
  end
  if overrides ~= nil then
    local job, changes = jobs.begin("instantiate", "the overrides", overrides)
    if changes[definitions.KEY] ~= nil then
      local cause = '"$prefab" can replace a child, but not the entity itself'
      errors.raise("%s: %s", jobs.place(job), cause)
    end
    job.drafts, job.spawn, job.base, job.base_depth = {}, spawn, base, #job.trail
    job.on_copy = meter
    merge.into(job, entity, changes)
    drafts.commit(job.drafts)
  end
  return entity, count
end

---@param manager resource.Manager
---@param x resource.Target|table
---@param overrides? table|resource.Proxy
---@return table
function prefab.instantiate(manager, x, overrides)
  local has_hooks = manager.prefabs.components[1] ~= nil
  local entity, count, made
  if entities[x] then
    errors.raise("instantiate: this is an entity, not a prefab; to_prefab makes one of it")
  elseif not is_plain(x) and (overrides == nil or is_plain(overrides)) then
    local plan = plans.of(manager, x)
    count = plan.count
    made = has_hooks and count > 1 and {} or nil
    entity = plans.stamp(plan, made)
    if overrides then
      entity = shortcuts.in_place(entity, overrides)
    end
  end
  if not entity then
    made = {}
    entity, count = assemble(manager, x, overrides, made)
  end
  if has_hooks then
    components.build(manager, entity, count > 1 and made or nil)
  end
  return entity
end

prefab.component = components.register

---@param caller string
---@param value any
local function expect_entity(caller, value)
  if not entities[value] then
    local what = metatables.is_proxy(value) and nodes.path_of(value) or errors.show(value)
    errors.raise("%s: expected an entity that instantiate made, not %s", caller, what)
  end
end

---@param entity table
function prefab.destroy(entity)
  expect_entity("destroy", entity)
  components.destroy(entity)
end

---@param entity any
---@return string? path `nil` for an entity made from a table with no `$prefab`, or for no entity.
function prefab.prefab_of(entity)
  local origin = entities[entity]
  return type(origin) == "string" and origin or nil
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
  return deep_copy(resolved.tree, nodes.path_of(proxy))
end

return prefab
