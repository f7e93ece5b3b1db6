-- Turns a prefab as it is written into the tree that it means, with no `$prefab` left in it.
--
-- The trees share whatever they do not override, so none may be changed. In them a child is a
-- table that `entities` knows, and every proxy is a reference.

local access = require "resource.access"
local core = require "resource.native"
local definitions = require "resource.prefab.definitions"
local entities = require "resource.entities"
local errors = require "resource.errors"
local expand = require "resource.expand"
local files = require "resource.files"
local holders = require "resource.prefab.holders"
local jobs = require "resource.patch.jobs"
local limits = require "resource.prefab.limits"
local locating = require "resource.locating"
local proxies = require "resource.proxies"
local shortcuts = require "resource.patch.shortcuts"
local tables = require "resource.tables"
local versions = require "resource.versions"

local resolver = {}

---@class resource.Resolved
---@field proxy resource.Proxy
---@field tree table
---@field base? resource.Resolved If it is a variant.
---@field uses resource.Resolved[] Every prefab that it names.

---@class resource.Size What a tree would be with nothing shared.
---@field height integer
---@field entities number
---@field values number In the tables that each instance has of its own.

---Resolves each prefab once. It is only good until the data changes, or it has raised.
---@class resource.Resolver
---@field manager resource.Manager
---@field done table<resource.Proxy, resource.Resolved>
---@field chain resource.Proxy[] The prefabs that are being resolved, outermost first.
---@field sizes table<table, resource.Size>
---@field meter? resource.Meter Counts what is copied for the outermost prefab.

local KEY, MAX_DEPTH = definitions.KEY, jobs.MAX_DEPTH
local getmetatable, next, type = getmetatable, next, type

---@param manager resource.Manager
---@return resource.Resolver
function resolver.new(manager)
  return { manager = manager, done = {}, chain = {}, sizes = {} }
end

---@param sizes table<table, resource.Size>
---@param tree table
---@return resource.Size
local function measure(sizes, tree)
  local size = sizes[tree]
  if size then
    return size
  end
  local height, children, below, own = 0, 0, 0, 0
  for _, value in next, tree do
    own = own + 1
    local inner = sizes[value] or proxies.is_plain(value) and measure(sizes, value)
    if inner then
      height = inner.height > height and inner.height or height
      children, below = children + inner.entities, below + inner.values
    end
  end
  if children > 0 then
    holders[tree] = true
  end
  local count = children + (entities[tree] and 1 or 0)
  size = { height = height + 1, entities = count, values = count > 0 and below + own or 0 }
  sizes[tree] = size
  return size
end

---@param proxy resource.Proxy
local function refuse_depth(proxy)
  errors.raise("%s: prefabs nest deeper than the limit of %d", proxies.path(proxy), MAX_DEPTH)
end

---@param self resource.Resolver
---@param resolved resource.Resolved
local function check_size(self, resolved)
  local size, path = measure(self.sizes, resolved.tree), proxies.path(self.chain[1])
  limits.check_entities(path, size.entities)
  if size.height > MAX_DEPTH then
    refuse_depth(self.chain[1])
  end
  limits.check_values(path, size.values)
end

---@param chain resource.Proxy[]
---@param proxy resource.Proxy
local function refuse_cycle(chain, proxy)
  local paths = {}
  for _, other in ipairs(chain) do
    if paths[1] or rawequal(other, proxy) then
      paths[#paths + 1] = proxies.path(other)
    end
  end
  if paths[1] then
    local message = "%s: a cycle of prefabs: %s -> %s"
    errors.raise(message, proxies.path(chain[1]), table.concat(paths, " -> "), paths[1])
  end
end

---`level`, with a child in place of each definition. What holds none is shared.
---@param job resource.Merge Its trail leads to `level`.
---@param level table
---@return table
local function with_children(job, level)
  if level[KEY] ~= nil then
    return job.make_child(job, level)
  end
  local result, trail, depth = level, job.trail, #job.trail + 1
  for key, value in next, level do
    if type(value) == "table" then
      trail[depth] = key
      local target = getmetatable(value) and expand.target_of(value)
      local own = target or not getmetatable(value) and with_children(job, value)
      if own and not rawequal(own, value) then
        result = result == level and tables.shallow_copy(level) or result
        if target then
          tables.put(result, key, target)
        end
        result[key] = own
      end
    end
  end
  trail[depth] = nil
  return result
end

---The `make_child` for the definitions in one prefab.
---
---Most only give new numbers and strings. Such a child has the size of its base, and is kept for
---as long as that stays the same, so a reload of one base leaves a scene's other children alone.
---@param self resource.Resolver
---@param resolved resource.Resolved
---@param depth integer How deep the root of its file would lie in the outermost prefab.
---@return fun(job: resource.Merge, definition: table): table
local function child_maker(self, resolved, depth)
  local version, written = core.file_of(resolved.proxy).version or {}, resolved.tree
  local children, made_from = versions.cache(version, "children"), versions.cache(version, "bases")
  local bases, sizes = {}, self.sizes
  return function(job, definition)
    local base = bases[definition[KEY]]
    if not base then
      local named = definitions.base_of(self.manager, job, definition)
      base = resolver.resolve(self, named, depth + #job.trail)
      bases[definition[KEY]], resolved.uses[#resolved.uses + 1] = base, base
    end
    resolved.base = definition == written and base or resolved.base
    local tree = base.tree
    local child = made_from[definition] == tree and children[definition] or nil
    if not child then
      child = shortcuts.on_base(tree, definition, job.on_copy, true)
      if not child then
        return definitions.override(job, base.proxy, tree, definition)
      end
      children[definition], made_from[definition] = child, tree
    end
    if not holders[tree] then
      sizes[child] = sizes[tree]
    end
    return child
  end
end

---@param self resource.Resolver
---@param proxy resource.Proxy Its path leads through no reference.
---@param depth? integer How deep it lies in the outermost prefab.
---@return resource.Resolved
function resolver.resolve(self, proxy, depth)
  if self.done[proxy] then
    return self.done[proxy]
  end
  local chain = self.chain
  refuse_cycle(chain, proxy)
  depth = depth or 0
  if depth >= MAX_DEPTH or #chain >= MAX_DEPTH then
    refuse_depth(chain[1])
  end
  self.meter = chain[1] and self.meter or limits.meter(proxies.path(proxy))
  chain[#chain + 1] = proxy

  local job, written = definitions.read(proxy)
  local resolved = { proxy = proxy, tree = written, uses = {} }
  job.on_copy, job.make_child = self.meter, child_maker(self, resolved, depth - #job.trail)
  resolved.tree = with_children(job, written)
  entities[resolved.tree] = proxies.path(proxy)
  check_size(self, resolved)

  chain[#chain], self.done[proxy] = nil, resolved
  return resolved
end

---The data of the view `?resolved`. Each prefab has its own, so that a file's other prefabs cost it
---nothing and cannot break it.
---@param manager resource.Manager
---@param path string
---@return table|resource.Proxy
function resolver.make_view(manager, path)
  local proxy = files.proxy(manager, "instantiate", path)
  access.require(core.file_of(proxy).root)
  -- Deleting a prefab must not stop its file from reloading. Its instances raise, as proxies do.
  if locating.status(proxy) == "missing" then
    return proxy
  end
  return resolver.resolve(resolver.new(manager), (access.require(proxy))).tree
end

return resolver
