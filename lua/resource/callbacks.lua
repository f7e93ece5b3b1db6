-- The Lua functions that the native half puts in the metatables of proxies, or calls.

local access = require "resource.access"
local compat = require "resource.compat"
local core = require "resource.native"
local defer = require "resource.defer"
local forward = require "resource.forward"
local loops = require "resource.loops"
local proxies = require "resource.proxies"
local types = require "resource.types"

local errors = defer "resource.errors"
local faults = defer "resource.faults"
local iteration = defer "resource.iteration"
local placeholders = defer "resource.placeholders"

local later, warm = forward.to, core.warm

---@class resource.Callbacks
local callbacks = {
  refuse = proxies.refuse,
  describe = proxies.path,
  wide_pairs = later "wide_pairs",
  pairs_for_table = later "iteration:ordered_pairs",
  mark_reference = later "references:mark",
  resolve = later "references:resolve",
  fail = later "faults:raise_for_key",
  list_pairs = loops.list_pairs,
  pairs_for_keys = loops.keyed_pairs,
  pairs_key = loops.PAIRS,
  ipairs = compat.PROXY_TYPE ~= "table" and compat.HONOURS_PAIRS and loops.ipairs,
}

---@param file resource.File
---@return boolean is_open, (table|resource.Proxy)? placeholder
local function open_or_stand_in(file)
  local spec = types.of(file)
  return ((spec.mode or spec.placeholder) and placeholders.open or access.demand)(file)
end

---The proxy to read, past any references. It is warm, unless a placeholder's table comes with it.
---@param start resource.Proxy
---@return resource.Proxy, (table|resource.Proxy)?
local function reach(start)
  if warm(start) then
    return start
  end
  -- Rows are live tables, and none is ever made from a placeholder.
  local open = rawequal(core.subject(start), start) and open_or_stand_in or access.demand
  local is_warm, proxy, kind, detail, more = access.follow(warm, start, open)
  if kind == "closed" and detail then
    return proxy, placeholders.at(detail, proxy)
  end
  return is_warm and proxy or errors.raise(faults.describe(proxy, kind, detail, more))
end

---The `__index` of cold proxies.
---@param start resource.Proxy
---@param key any
---@return any
function callbacks.index(start, key)
  local proxy, stand_in = reach(start)
  if not stand_in then
    return proxy[key]
  end
  local value = stand_in[key]
  -- Subtrees are the file's own proxies, so that they switch when its data arrives.
  return placeholders.is_subtree(value) and core.child(proxy, key) or value
end

---@param start resource.Proxy
---@return integer
function callbacks.len(start)
  local proxy, stand_in = reach(start)
  return stand_in and iteration.len(stand_in) or #proxy
end

---@type resource.Pairs
function callbacks.pairs(start)
  local proxy, stand_in = reach(start)
  return (stand_in and iteration.ordered_pairs(stand_in) or loops.pairs)(proxy)
end

---The metatable of each proxy's metatable, for fields that would double the size of those.
callbacks.extras = {
  __index = {
    -- Without it, serpent would write a proxy's path in place of its data.
    __serialize = later "tables:copy_proxy",
  },
}

---The `__len` for each length. Short ones are shared.
---@type table<integer, fun(): integer>
callbacks.lengths = setmetatable({}, {
  __index = function(lengths, length)
    local function len()
      return length
    end
    lengths[length] = length <= 64 and len or nil
    return len
  end,
})

---@param keys any[]?
---@return function|false
function callbacks.constructor_for(keys)
  return compat.jit and keys and require("resource.constructors").for_keys(keys) or false
end

---Counts the collector's cycles.
local cycle = 0

---Whether `update` has been called lately, and so will let go of the rows that are not read.
---@param file resource.File
---@return boolean
local function keeps_rows(file)
  local last = file.manager.last_collection
  if last.cycle ~= cycle then
    last.cycle, last.is_sampled = cycle, last.now ~= file.manager.usages.now
    last.now = file.manager.usages.now
  end
  return last.is_sampled
end

function callbacks.after_collection()
  cycle = cycle + 1
  core.tidy(keeps_rows)
end

return callbacks
