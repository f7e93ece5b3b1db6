-- The values that have been changed in one entity or file, until they are saved or reverted.
-- It has no reference to the entity, which the game must be free to drop.

local core = require "resource.native"
local proxies = require "resource.proxies"

---@class resource.DraftChange
---@field keys any[]
---@field was any
---@field value any

---@class resource.Draft
---@field api resource
---@field path? string Where it is saved.
---@field stored? table|resource.Proxy What that holds.
---@field put fun(keys: any[], value: any) Changes the running game.
---@field changes table<string, resource.DraftChange> By `Draft.id_of` their keys.
local Draft = {}
Draft.__index = Draft

---@param api resource
---@param path? string
---@param put fun(keys: any[], value: any)
---@return resource.Draft
function Draft.new(api, path, put)
  return setmetatable({ api = api, path = path, put = put, changes = {} }, Draft)
end

---@param keys any[]
---@return string
function Draft.id_of(keys)
  local parts = {}
  for position, key in ipairs(keys) do
    parts[position] = type(key) == "string" and ("%q"):format(key) or tostring(key)
  end
  return table.concat(parts, ".")
end

---@param value any
---@return boolean
function Draft.is_editable(value)
  return type(value) == "number" or type(value) == "string" or type(value) == "boolean"
end

---The value that saving one at `keys` would replace. What only the game has set has none.
---@param keys any[]
---@return any
function Draft:stored_at(keys)
  local value = self.stored ---@type any
  for _, key in ipairs(keys) do
    -- A prefab is plain tables, in which a proxy is a reference to another file.
    if
      not (proxies.is_plain(value) or proxies.is_proxy(self.stored) and proxies.is_proxy(value))
    then
      return nil
    end
    value = value[key]
  end
  if Draft.is_editable(value) or value == core.null then
    return value
  end
  return nil
end

---@param keys any[]
---@param was any
---@param value any
function Draft:set(keys, was, value)
  local id = Draft.id_of(keys)
  local change = self.changes[id] or { keys = keys, was = was }
  self.put(keys, value)
  change.value = value
  self.changes[id] = value ~= change.was and change or nil
end

function Draft:revert()
  for id, change in next, self.changes do
    self.changes[id] = nil
    self.put(change.keys, change.was)
  end
end

---The changes that have a place in the file, and the number of the others.
---@return resource.DraftChange[], integer
function Draft:savable()
  local found, others = {}, 0
  for _, change in next, self.changes do
    if self:stored_at(change.keys) ~= nil then
      found[#found + 1] = change
    else
      others = others + 1
    end
  end
  return found, others
end

---Raises if the file cannot be changed, and then keeps the changes.
function Draft:save()
  local savable, tree = self:savable(), {}
  for _, change in ipairs(savable) do
    local level, keys = tree, change.keys
    for position = 1, #keys - 1 do
      level[keys[position]] = level[keys[position]] or {}
      level = level[keys[position]]
    end
    level[keys[#keys]] = change.value
  end
  local is_saved, message = self.api.edit(self.path, tree)
  if not is_saved and message then
    error(message, 0)
  end
  for _, change in ipairs(savable) do
    self.changes[Draft.id_of(change.keys)] = nil
  end
end

return Draft
