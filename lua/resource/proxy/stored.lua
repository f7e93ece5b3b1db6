-- The source of a file whose data is in the binary format, mapped or in memory.

local compat = require "resource.compat"
local core = require "resource.native"
local errors = require "resource.errors"
local metatables = require "resource.proxy.metatables"
local nodes = require "resource.proxy.nodes"
local references = require "resource.proxy.references"
local wide = require "resource.proxy.wide"

local fill, new_metatable, LENGTHS = core.fill, metatables.new, metatables.LENGTHS
local list_pairs = metatables.list_pairs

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
---@field key_lists table<integer, any[]>
---@field resolve fun(path: string, holder: table?): resource.Proxy?, string?
---@field cold table
---@field size integer
---@field is_built boolean
---@field is_released? boolean
local Stored = {}
Stored.__index = Stored

-- Blobs smaller than this are left to the collector's own pace.
local LARGE_LOAN = 64 * 1024

---@param store resource.Store
---@param cold table
---@param find_proxy fun(path: string): resource.Proxy?, string?
---@return resource.StoredSource?, string?
function Stored.new(store, cold, find_proxy)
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
    key_lists = {},
    resolve = resolve,
    cold = cold,
    root = root,
    size = size,
    is_built = is_built,
  }
  return setmetatable(source, Stored), nil
end

---@param length integer
---@param keys any[]|{ pairs: resource.Pairs? }
---@return resource.Pairs
local function add_pairs(length, keys)
  keys.pairs = metatables.keyed_pairs(length, function()
    return keys
  end)
  return keys.pairs
end

function Stored:fill(proxy, at)
  local cache, length, keys, node, own_at =
    fill(self.store, self.key_lists, false, self.cold, proxy, at)
  if cache then
    local pairs = not keys and list_pairs or keys.pairs or add_pairs(length, keys)
    return new_metatable(cache, LENGTHS[length], pairs), node, own_at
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
  local copy, cause, trail = core.copy(self.store, self.key_lists, self.resolve, at)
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
