-- The source of a file whose data is in the binary format, mapped or in memory.

local compat = require "resource.compat"
local copy_stored = require "resource.proxy.copying"
local core = require "resource.native"
local errors = require "resource.errors"
local metatables = require "resource.proxy.metatables"
local nodes = require "resource.proxy.nodes"
local references = require "resource.proxy.references"
local shapes = require "resource.proxy.shapes"
local warming = require "resource.proxy.warming"
local wide = require "resource.proxy.wide"

local new_metatable, LENGTHS = metatables.new, metatables.LENGTHS

---Where a file's proxies get their values. `at` is whatever a source needs to find a table.
---@class resource.Source
---@field root any
---The warm metatable, and the proxy's own node and `at` if it has a node. Without `at`, a source
---may still answer, from the parent's.
---@field fill fun(self, proxy: resource.Proxy, at: any): table?, resource.Node?, any
---What is at `key`: the `at` of a table, a referenced proxy, `true` for any other value, `false`
---for none, or `nil` and why it cannot be read.
---@field step fun(self, at: any, key: any): any, string?
---@field some_keys fun(self, at: any, most: integer): any[]
---@field copy fun(self, proxy: resource.Proxy, at: any): table
---The proxies that a subtree refers to, and the paths that it names.
---@field links fun(self, at: any): any[]
---@field release fun(self)

---@class resource.StoredSource: resource.Source
---@field store resource.Store
---@field shapes table
---@field leaves table Described in `fill.rs`.
---@field resolve fun(path: string, holder: table?): resource.Proxy?, string?
---@field file resource.File
---@field size integer
---@field is_built boolean
---@field is_released? boolean
local Stored = {}
Stored.__index = Stored

-- Blobs smaller than this are left to the collector's own pace.
local LARGE_LOAN = 64 * 1024

local WEAK = { __mode = "v" }

---@param store resource.Store
---@param file resource.File
---@param find_proxy fun(path: string): resource.Proxy?, string?
---@return resource.StoredSource?, string?
function Stored.new(store, file, find_proxy)
  local root, size, is_built = core.describe(store)
  if not root then
    return nil, size
  end
  local function resolve(path, holder)
    local proxy, cause = find_proxy(path)
    if proxy and holder then
      references.mark(holder, proxy)
    end
    return proxy, cause and "bad $ref: " .. cause
  end
  local source = {
    store = store,
    shapes = shapes.new(),
    leaves = setmetatable({}, WEAK),
    resolve = resolve,
    file = file,
    root = root,
    size = size,
    is_built = is_built,
  }
  return setmetatable(source, Stored), nil
end

---Calls `core.fill` or `core.fill_range`, which may warm more proxies than the one that was read.
---@param fill function
---@param proxy resource.Proxy
---@param at integer?
---@param cache? table
---@param position? integer
---@param count? integer
---@return any, any, any
function Stored:run(fill, proxy, at, cache, position, count)
  local file = self.file
  -- Reads through a proxy that is warmed in the middle of a sample would be missed.
  local warm = file.is_seen and (file.warm or warming.queue_of(file))
  -- stylua: ignore
  local first, second, third = fill(
    self.store, self.shapes, self.resolve, file.cold, new_metatable, LENGTHS, self.leaves, warm,
    proxy, at, cache, position, count
  )
  if warm and warm ~= file.warm then
    -- A finalizer has sampled or unloaded the file meanwhile.
    warming.abandon(file, warm)
  end
  return first, second, third
end

function Stored:fill(proxy, at)
  local meta, node, own_at = self:run(core.fill, proxy, at)
  if meta then
    return meta, node, own_at
  elseif at then
    return wide(self, proxy, at), core.own_node(proxy), at
  end
  return nil
end

function Stored:step(at, key)
  local found, cause = core.step(self.store, at, key)
  if type(found) == "string" then
    return self.resolve(found)
  end
  return found, cause
end

function Stored:some_keys(at, most)
  return core.keys(self.store, at, 1, most) or {}
end

function Stored:copy(proxy, at)
  local copy, cause, trail = copy_stored(self.store, self.shapes, self.resolve, at)
  if not copy then
    errors.raise("%s: %s", nodes.path_of(proxy, compat.unpack(trail or {})), cause)
  end
  return copy
end

function Stored:links(at)
  return errors.check(core.links(self.store, at))
end

function Stored:release()
  self.is_released = true
  local lent = core.release(self.store)
  -- The collector sees a blob as a few bytes. Unprompted, it would let dead pixels pile up.
  if lent >= LARGE_LOAN then
    compat.charge_collector(math.floor(lent / 4))
  end
end

return Stored
