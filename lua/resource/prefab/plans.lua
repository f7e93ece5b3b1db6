-- What an instance of a prefab is made of, worked out once for each version of its data.

local access = require "resource.life.access"
local compat = require "resource.compat"
local constructors = require "resource.prefab.constructors"
local copying = require "resource.prefab.copying"
local definitions = require "resource.prefab.definitions"
local entities = require "resource.prefab.entities"
local files = require "resource.files"
local metatables = require "resource.proxy.metatables"
local nodes = require "resource.proxy.nodes"
local references = require "resource.proxy.references"
local values = require "resource.values"
local views = require "resource.prefab.views"

compat.interpret_next()

local plans = {}

---One table that each instance has of its own: an entity, or a table on the way to a child.
---@class resource.Level
---@field template table Its entries, with `false` where an inner level goes.
---@field inner? table<any, resource.Level>
---@field origin? string|true The path of its prefab, if it is an entity.
---@field count integer The entities in it, itself included.
---@field has_references? boolean
---@field uses integer
---@field construct? fun(): table

---@class resource.Plan: resource.Level
---@field proxy resource.Proxy The prefab.
---@field file resource.File The prefab's file, or its view.
---@field version resource.Version The plan is good while the file has this.

-- A level that is made this often is worth a constructor.
local HOT = 8

---@param parent resource.Proxy
---@param key any
---@return resource.Proxy
local function child_of(parent, key)
  return nodes.child(parent, key, nodes.file_of(parent).cold)
end

---@param known table<table, boolean>
---@param tree table
---@return boolean
local function has_entity(known, tree)
  if known[tree] == nil then
    local is_found = entities[tree] ~= nil
    for _, value in next, tree do
      is_found = is_found or metatables.is_plain(value) and has_entity(known, value)
    end
    known[tree] = is_found
  end
  return known[tree]
end

---@param tree table
---@param shared resource.Proxy What serves the subtrees of `tree`.
---@param resolved resource.Proxy Where the view has `tree`; a child's subtrees come from there.
---@param known table<table, boolean>
---@return resource.Level
local function lay_out(tree, shared, resolved, known)
  local template, origin = {}, entities[tree]
  local level = { template = template, origin = origin, count = origin and 1 or 0, uses = 0 }
  for key, value in next, tree do
    if metatables.is_proxy(value) and not copying.fault_of(value) then
      references.mark(template, value)
      level.has_references = true
    elseif metatables.is_plain(value) and has_entity(known, value) then
      local below = child_of(resolved, key)
      local inner = lay_out(value, entities[value] and below or child_of(shared, key), below, known)
      level.inner = level.inner or {}
      level.inner[key], level.count, value = inner, level.count + inner.count, false
    elseif metatables.is_plain(value) then
      value = child_of(shared, key)
    end
    template[key] = value
  end
  return level
end

---@param manager resource.Manager
---@param proxy resource.Proxy
---@param file resource.File
---@return resource.Plan
local function make(manager, proxy, file)
  local tree, shared = select(2, definitions.read(proxy)), proxy
  if definitions.any_in(tree) then
    file = views.load(manager, proxy)
    shared = tree[definitions.KEY] ~= nil and file.root or proxy
    tree = file.version.loaded --[[@as table]]
  else
    entities[tree] = nodes.path_of(proxy)
  end
  local plan = lay_out(tree, shared, file.root, {}) --[[@as resource.Plan]]
  local version = file.version --[[@as resource.Version]]
  plan.proxy, plan.file, plan.version = proxy, file, version
  version.plans = version.plans or {}
  version.plans[plan] = true
  return plan
end

---@param plan resource.Plan?
---@return resource.Plan?
local function if_current(plan)
  if not plan then
    return nil
  end
  local file = plan.file
  if not file.is_seen and file.version == plan.version then
    access.require(file.root)
  end
  return file.version == plan.version and plan or nil
end

---The plan of a prefab, which is loaded if need be. It counts as a read.
---@param manager resource.Manager
---@param x resource.Target
---@return resource.Plan
function plans.of(manager, x)
  local cache = manager.prefabs.plans
  local plan = if_current(cache[x])
  if plan then
    return plan
  end
  local _, proxy = files.of(manager, "instantiate", x)
  local target, file = access.require(proxy)
  plan = if_current(cache[target]) or make(manager, target, file)
  cache[target] = plan
  -- Where a reference leads may change without the plan's own file changing.
  if rawequal(target, proxy) then
    cache[x] = plan
  end
  return plan
end

---Makes the tables of one instance. No hook runs.
---@param level resource.Level
---@param made? table<table, true> Is given each entity.
---@param meter? fun(level: table) Is given each table.
---@return table
function plans.stamp(level, made, meter)
  local construct = level.construct
  local own
  if construct then
    own = construct()
    if level.has_references then
      references.carry(level.template, own)
    end
  else
    own = values.shallow_copy(level.template)
    level.uses = level.uses + 1
    level.construct = level.uses == HOT and constructors.compile(level.template) or nil
  end
  if meter then
    meter(own)
  end
  if level.inner then
    for key, inner in next, level.inner do
      own[key] = plans.stamp(inner, made, meter)
    end
  end
  if level.origin then
    entities[own] = level.origin
    if made then
      made[own] = true
    end
  end
  return own
end

return plans
