-- What live tables should show, by the documented rules. It holds none of the real ones.

local shadow = {}
shadow.__index = shadow

local SUBTREE = {}

local function level_of(tree)
  local level = {}
  for key, value in pairs(tree) do
    level[key] = type(value) == "table" and SUBTREE or value
  end
  return level
end

--- `stored(name)` gives the tree that a file has now.
function shadow.new(stored)
  return setmetatable({ stored = stored, nodes = {} }, shadow)
end

function shadow:tree_at(name, keys)
  local tree = self.stored(name)
  for _, key in ipairs(keys) do
    tree = type(tree) == "table" and tree[key]
  end
  return type(tree) == "table" and tree or nil
end

function shadow.path(name, keys)
  return keys[1] and name .. ":" .. table.concat(keys, ".") or name
end

function shadow.below(keys, key)
  local longer = {}
  for position, own in ipairs(keys) do
    longer[position] = own
  end
  longer[#longer + 1] = key
  return longer
end

--- The node that stands for the live table of a path that exists.
function shadow:get(name, keys)
  local path = shadow.path(name, keys)
  if not self.nodes[path] then
    local node = { name = name, keys = keys, entries = {}, base = {} }
    self.nodes[path] = node
    self:update(node)
  end
  return self.nodes[path]
end

function shadow:update(node)
  local tree = self:tree_at(node.name, node.keys)
  local level = tree and level_of(tree) or node.base
  for key, value in pairs(level) do
    if node.base[key] ~= value then
      node.entries[key] = value == SUBTREE and self:get(node.name, shadow.below(node.keys, key))
        or value
    end
  end
  for key in pairs(node.base) do
    if level[key] == nil then
      node.entries[key] = nil
    end
  end
  node.base = level
end

--- After any change of what is stored.
function shadow:reload()
  local all = {}
  for _, node in pairs(self.nodes) do
    all[#all + 1] = node
  end
  for _, node in ipairs(all) do
    self:update(node)
  end
end

function shadow:unload()
  self.nodes = {}
end

function shadow:is_live(node)
  return node.name ~= nil and self.nodes[shadow.path(node.name, node.keys)] == node
end

--- Checks each `{ real, node }` of `held`, and that tables and nodes pair off one to one. Then it
--- forgets the other nodes, and returns whether the game had written to any of those.
function shadow:check(held)
  local node_of, real_of = {}, {}
  local function compare(real, node, path)
    assert(type(real) == "table" and getmetatable(real) == nil, path .. ": no plain table")
    assert((node_of[real] or node) == node, path .. ": one table for two paths")
    assert(rawequal(real_of[node] or real, real), path .. ": two tables for one path")
    node_of[real], real_of[node] = node, real
    for key, value in pairs(node.entries) do
      if type(value) == "table" then
        compare(real[key], value, path .. "." .. key)
      elseif real[key] ~= value then
        error(("%s.%s: %s, not %s"):format(path, key, tostring(real[key]), tostring(value)))
      end
    end
    for key in pairs(real) do
      assert(node.entries[key] ~= nil, path .. ": has the key " .. key)
    end
  end
  for _, own in ipairs(held) do
    compare(own.real, own.node, shadow.path(own.node.name or "a copy", own.node.keys or {}))
  end
  local has_lost_writes = false
  for path, node in pairs(self.nodes) do
    if not real_of[node] then
      self.nodes[path], has_lost_writes = nil, has_lost_writes or node.is_written
    end
  end
  return has_lost_writes
end

return shadow
