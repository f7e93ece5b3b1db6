-- What an instance of a prefab is made of, worked out once for each version of its data.

local access = require "resource.access"
local calls = require "resource.calls"
local copying = require "resource.prefab.copying"
local core = require "resource.native"
local definitions = require "resource.prefab.definitions"
local entities = require "resource.entities"
local files = require "resource.files"
local holders = require "resource.prefab.holders"
local jobs = require "resource.patch.jobs"
local limits = require "resource.prefab.limits"
local live_edits = require "resource.patch.live_edits"
local locating = require "resource.locating"
local proxies = require "resource.proxies"
local tables = require "resource.tables"
local versions = require "resource.versions"
local views = require "resource.views"

local plans = {}

-- A template that is copied this often is worth a constructor.
local HOT = 8

local is_plain, is_proxy, IS_SCALAR = proxies.is_plain, proxies.is_proxy, jobs.IS_SCALAR

---One table that each instance has of its own. For `instantiate` those are the entities and the
---tables on the way to a child, and for `spawn` they are all.
---@class resource.Level
---@field template table Its entries, with `false` where an inner level goes.
---@field uses integer Until it has `copy`.
---@field copy? fun(): table
---@field inner? table<any, resource.Level>
---@field origin? string|true The path of its prefab, if it is an entity.
---@field count integer The entities in it, itself included.
---@field original? resource.Original

---@class resource.Plan: resource.Level
---@field proxy resource.Proxy The prefab.
---@field is_owned boolean Whether it is for `spawn`.
---@field file resource.File The prefab's file, or its view.
---@field version resource.Version The plan is good while the file has this.

---@class resource.Layout
---@field is_owned boolean Whether it is for `spawn`.
---@field meter resource.Meter

---@param layout resource.Layout
---@param tree table
---@param shared resource.Proxy What serves the subtrees of `tree`.
---@param resolved resource.Proxy Where the view has `tree`; a child's subtrees come from there.
---@return resource.Level
local function lay_out(layout, tree, shared, resolved)
  local is_owned, origin = layout.is_owned, entities[tree]
  local has_inner = is_owned or holders[tree]
  local template, size, has_objects
  if has_inner then
    template, size = (is_owned and tables.shallow_copy or core.copy_level)(tree)
  else
    template, size, has_objects = core.share_level(shared, tree)
  end
  local level = { template = template, origin = origin, count = origin and 1 or 0, uses = 0 }
  layout.meter(template, size)
  if not (has_inner or has_objects) then
    return level
  end
  for key, value in next, tree do
    -- An override that reaches into a reference leaves proxies of the rest of that data.
    if is_owned and is_proxy(value) and not tables.is_reference(tree, value, key) then
      value = tables.copy_proxy(value)
    end
    local is_subtree = is_plain(value) and IS_SCALAR[type(key)]
    if is_subtree and (is_owned or entities[value] or holders[value]) then
      local below = is_owned and resolved or core.child(resolved, key)
      local own = (is_owned or entities[value]) and below or core.child(shared, key)
      local inner = lay_out(layout, value, own, below)
      level.inner = level.inner or {}
      level.inner[key], level.count, template[key] = inner, level.count + inner.count, false
    elseif is_subtree then
      template[key] = core.child(shared, key)
    elseif not is_owned and is_proxy(value) and not copying.fault_of(value) then
      tables.mark_reference(template, key, shared)
    end
  end
  return level
end

---@param manager resource.Manager
---@param x resource.Proxy
---@param is_owned boolean
---@return resource.Plan
local function make(manager, x, is_owned)
  local proxy, file = access.require(x)
  local tree, shared = select(2, definitions.read(proxy)), proxy
  if definitions.any_in(tree) then
    file = files.of(manager, "instantiate", views.name_for(proxy, "?resolved"))
    locating.load(file.root)
    tree, shared = file.data, tree[definitions.KEY] ~= nil and file.root or proxy
  else
    entities[tree] = proxies.path(proxy)
  end
  local layout = { is_owned = is_owned, meter = limits.meter(tostring(proxy)) }
  local plan = lay_out(layout, tree, shared, file.root) --[[@as resource.Plan]]
  plan.proxy, plan.is_owned, plan.file, plan.version = proxy, is_owned, file, file.version
  versions.cache(plan.version, "plans")[plan] = true
  return plan
end

---@param plan resource.Plan?
---@return resource.Plan?
local function if_current(plan)
  if not plan then
    return nil
  end
  local file = plan.file
  if file.version == plan.version and not core.is_open(file.root) then
    access.require(file.root)
  end
  return file.version == plan.version and plan or nil
end

---The plan of a prefab, which is loaded if need be. It counts as a read.
---@param manager resource.Manager
---@param x resource.Target
---@param is_owned boolean
---@return resource.Plan
function plans.of(manager, x, is_owned)
  local cache = manager.prefabs.plans[is_owned]
  local plan = if_current(cache[x])
  if plan then
    return plan
  end
  local _, proxy = files.of(manager, is_owned and "spawn" or "instantiate", x)
  local target = access.require(proxy)
  plan = if_current(cache[target]) or calls.run(manager, make, manager, target, is_owned)
  cache[plan.proxy] = plan
  -- Where a reference leads may change without the plan's own file changing.
  if rawequal(plan.proxy, proxy) then
    cache[x] = plan
  end
  return plan
end

---Makes the tables of one instance. No hook runs.
---@param level resource.Level
---@param made? table<table, true> Is given each entity.
---@param meter? fun(level: table) Is given each table.
---@return table
local function stamp(level, made, meter)
  local own = level.copy and level.copy()
  if not own then
    own, level.uses = tables.shallow_copy(level.template), level.uses + 1
    if level.uses == HOT then
      level.copy = tables.copier_for(level.template)
    end
  end
  if meter then
    meter(own)
  end
  if level.inner then
    for key, inner in next, level.inner do
      own[key] = stamp(inner, made, meter)
    end
  end
  if level.origin then
    entities[own] = level.origin
    if made then
      made[own] = true
    end
  end
  if level.original then
    live_edits.track(own, level.original)
  end
  return own
end

---Says what each level of a plan is, for `live_edits`.
---@param level resource.Level
---@param file resource.File
---@param current fun(): resource.Level The same level of the current plan.
local function describe(level, file, current)
  local is_made = {}
  for key, inner in next, level.inner or {} do
    is_made[key] = inner.count == 0
    describe(inner, file, function()
      local successor = current().inner[key]
      -- A child of another prefab may have taken its place.
      assert(successor.origin == inner.origin)
      return successor
    end)
  end
  level.original = {
    files = { file },
    entries = level.template,
    is_made = is_made,
    again = function()
      return current().original
    end,
    make = function(key)
      return stamp(level.inner[key])
    end,
  }
end

---@param plan resource.Plan
---@return resource.Plan plan
local function described(plan)
  if not plan.original then
    local manager, proxy, is_owned = plan.file.manager, plan.proxy, plan.is_owned
    describe(plan, plan.file, function()
      return described(plans.of(manager, proxy, is_owned))
    end)
  end
  return plan
end

---Makes the tables of one instance. No hook runs.
---@param plan resource.Plan
---@param made? table<table, true> Is given each entity.
---@param meter? fun(level: table) Is given each table.
---@return table
function plans.stamp(plan, made, meter)
  return stamp(plan.file.manager.live_edits and described(plan) or plan, made, meter)
end

return plans
