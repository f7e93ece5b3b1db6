-- How proxies are linked, so that each path has one proxy for as long as anyone holds it.
--
-- A proxy holds its key and one node: its own if it has one, else its parent's. It gets its own
-- when it first has children or is cooled. Links to parents are strong. A child is found in its
-- parent's cache, or else in the parent's weak `kids`.

local compat = require "resource.compat"
local core = require "resource.native"

local new_proxy, node_of, own_node = core.new_proxy, core.node_of, core.own_node
local parent_of = core.parent_of

local nodes = {}

---A read-only stand-in for one subtree of one file.
---@alias resource.Proxy table<any, any>

---@class resource.Node
---@field [integer] any The slots below.
---@field kids? table<any, resource.Proxy> The children that may not be in the cache.
---@field fresh? boolean While it rests: whether it was read since the last sweep.
---@field is_shrinking? boolean Whether the collector will look at `kids` again.
---@field file? resource.File Only in a root.

-- The native half uses these slots too. `AT` is where the file's source has the table, and `META`
-- the warm metatable. Both are dropped whenever the file's data changes.
local PROXY, PARENT, AT, META = 1, 2, 3, 4
nodes.PROXY, nodes.AT, nodes.META = PROXY, AT, META

local WEAK = { __mode = "v" }

-- A table never shrinks by itself, so a registry larger than this is rebuilt as it empties.
local LARGE = 256

---@param file resource.File
---@return resource.Proxy
function nodes.new_root(file)
  local node = { file = file }
  node[PROXY] = new_proxy(node, true, file.cold)
  return node[PROXY]
end

---@param proxy resource.Proxy
---@return resource.File
function nodes.file_of(proxy)
  local node = node_of(proxy)
  while not node.file do
    node = node[PARENT]
  end
  return node.file
end

---The keys that lead from the file's root to `proxy`.
---@param proxy resource.Proxy
---@return any[]
function nodes.keys_of(proxy)
  local keys = {}
  local parent, key = parent_of(proxy)
  while parent do
    keys[#keys + 1] = key
    parent, key = parent_of(parent[PROXY])
  end
  for low = 1, math.floor(#keys / 2) do
    local high = #keys + 1 - low
    keys[low], keys[high] = keys[high], keys[low]
  end
  return keys
end

---The canonical path of `proxy`, or of what the further keys lead to.
---@param proxy resource.Proxy
---@param ... any
---@return string
function nodes.path_of(proxy, ...)
  local keys = nodes.keys_of(proxy)
  for _, key in ipairs({ ... }) do
    keys[#keys + 1] = key
  end
  return core.format_path(nodes.file_of(proxy).name, keys)
end

---Whether the proxy `child` is what `parent` has at `key`, rather than a reference found there.
---@param child resource.Proxy
---@param parent resource.Proxy
---@param key any
---@return boolean
function nodes.is_child(child, parent, key)
  local node, own_key = parent_of(child)
  return node ~= nil and rawequal(node[PROXY], parent) and own_key == key
end

---The child for a cache that is being filled.
---@param parent resource.Proxy
---@param key any
---@param cold table
---@return resource.Proxy
function nodes.child_for_cache(parent, key, cold)
  local node = own_node(parent)
  return node.kids and node.kids[key] or new_proxy(node, key, cold)
end

---@param parent resource.Proxy
---@param key any
---@param cold table The metatable of the file's cold proxies.
---@return resource.Proxy
function nodes.child(parent, key, cold)
  local node = own_node(parent)
  local child = node.kids and node.kids[key]
  if child then
    return child
  end
  child = node[META] and rawget(node[META].__index, key)
  local meta = getmetatable(child)
  local is_proxy = type(meta) == "table" and rawget(meta, "__newindex") == cold.__newindex
  if is_proxy and nodes.is_child(child, parent, key) then
    return child
  end
  child = new_proxy(node, key, cold)
  node.kids = node.kids or setmetatable({}, WEAK)
  node.kids[key] = child
  return child
end

---@param node resource.Node
---@param capacity integer
local function shrink_after_collection(node, capacity)
  compat.after_collection(function()
    local count = 0
    for _ in next, node.kids do
      count = count + 1
    end
    if count <= capacity / 2 then
      local kids = setmetatable({}, WEAK)
      for key, child in next, node.kids do
        kids[key] = child
      end
      node.kids, capacity = kids, count
    end
    if capacity > LARGE then
      shrink_after_collection(node, capacity)
    else
      node.is_shrinking = nil
    end
  end)
end
compat.interpret_next(shrink_after_collection)

---Forgets what a cold proxy has read. Its children live on only while others hold them.
---@param node resource.Node
function nodes.retire(node)
  local meta = node[META]
  node[META], node[AT] = nil, nil
  if node.fresh ~= nil then
    node.fresh = nil
  end
  if not meta then
    return
  end
  local cache = meta.__index
  local children, capacity = core.keep_children(cache, node)
  if children == 0 then
    return
  end
  setmetatable(cache, WEAK)
  if node.kids then
    for key, child in next, node.kids do
      cache[key] = child
    end
  end
  node.kids = cache
  if capacity > LARGE and not node.is_shrinking then
    node.is_shrinking = true
    shrink_after_collection(node, capacity)
  end
end
compat.interpret_next(nodes.retire)

return nodes
