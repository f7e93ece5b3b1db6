-- The shape that some values have in common.

local core = require "resource.native"
local iteration = require "resource.iteration"
local proxies = require "resource.proxies"

local shapes = {}

---@class resource.Shape
---@field scalars table<string, true> LuaCATS types.
---@field references resource.Proxy[] Some of the references among the values.
---@field has_tables? boolean
---@field fields table<string, resource.Shape>
---@field is_optional? boolean For a field: whether some table lacks it.
---@field items? resource.Shape Of the values under keys that are no strings.
---@field item_key? "integer"|"number"|"boolean"
---@field is_list? boolean Whether those keys are 1 to n in every table.
---@field entries? resource.Shape Of the values under string keys, if those are ids, not fields.

-- A table with more string keys than this is a map, and no class lists them.
local MOST_FIELDS = 256

-- Fewer tables than this that look alike may do so by chance.
local FEWEST_ENTRIES = 3

local MOST_REFERENCES = 64

---@param value any
---@return string
function shapes.scalar_type(value)
  if type(value) == "number" then
    -- A Lua without integers has lost the difference.
    local is_integer = math.type and math.type(value) == "integer"
      or not math.type and value % 1 == 0
    return is_integer and "integer" or "number"
  end
  return core.is_blob(value) and "resource.Blob"
    or rawequal(value, core.null) and "lightuserdata"
    or type(value)
end

---Whether the values are records of one kind: on average, each has a good part of all their keys.
---@param values any[]
---@return boolean
local function are_alike(values)
  local is_seen, distinct, total = {}, 0, 0
  for _, value in ipairs(values) do
    if not proxies.is_plain(value) then
      return false
    end
    for key in next, value do
      key = type(key) == "string" and key or 1
      distinct, total =
        distinct + (is_seen[key] and 0 or 1), total + (is_seen[key] ~= value and 1 or 0)
      is_seen[key] = value
    end
  end
  return total >= distinct * math.min(#values * 0.6, 3)
end

---@class resource.Contents What some tables hold.
---@field keys string[]
---@field by_key table<string, any[]>
---@field named any[] All values under string keys.
---@field items any[] All others.

---@param shape resource.Shape
---@param tables table[]
---@return resource.Contents
local function gather(shape, tables)
  local by_key, named, items = {}, {}, {}
  shape.is_list = true
  for _, own in ipairs(tables) do
    local before = #items
    for key, value in next, own do
      if type(key) == "string" then
        by_key[key] = by_key[key] or {}
        table.insert(by_key[key], value)
        named[#named + 1] = value
      else
        items[#items + 1] = value
        local kind = shapes.scalar_type(key) --[[@as "integer"]]
        shape.item_key = shape.item_key ~= "integer" and shape.item_key or kind
      end
    end
    for position = 1, #items - before do
      shape.is_list = shape.is_list and own[position] ~= nil
    end
  end
  return { keys = iteration.keys(by_key), by_key = by_key, named = named, items = items }
end

---@param values any[] Plain tables, with proxies only as references.
---@param id_levels? integer How many levels are known to be keyed by ids. The next is a record.
---@return resource.Shape
function shapes.of(values, id_levels)
  local shape, tables = { scalars = {}, references = {}, fields = {} }, {}
  for _, value in ipairs(values) do
    if proxies.is_proxy(value) then
      shape.references[math.min(#shape.references + 1, MOST_REFERENCES)] = value
    elseif type(value) == "table" then
      tables[#tables + 1] = value
    else
      shape.scalars[shapes.scalar_type(value)] = true
    end
  end
  shape.has_tables = tables[1] ~= nil
  local contents = gather(shape, tables)
  local below = id_levels and id_levels > 0 and id_levels - 1 or nil
  local count = #contents.keys
  -- Fields come again in each table, and ids seldom do.
  local may_be_ids = count >= FEWEST_ENTRIES and (#tables == 1 or #contents.named < count * 1.5)
  local is_map = below ~= nil
    or not id_levels and (count > MOST_FIELDS or may_be_ids and are_alike(contents.named))
  shape.items = contents.items[1] ~= nil and shapes.of(contents.items, below) or nil
  shape.entries = is_map and count > 0 and shapes.of(contents.named, below) or nil
  for _, key in ipairs(is_map and (#tables > 1 or count > MOST_FIELDS) and {} or contents.keys) do
    local field = shape.entries or shapes.of(contents.by_key[key])
    field.is_optional = not is_map and #contents.by_key[key] < #tables
    shape.fields[key] = field
  end
  return shape
end

---The shape of what `keys` lead to.
---@param shape resource.Shape?
---@param keys any[]
---@return resource.Shape?
function shapes.descend(shape, keys)
  for _, key in ipairs(keys) do
    shape = shape
      and (type(key) == "string" and (shape.fields[key] or shape.entries) or shape.items)
  end
  return shape
end

return shapes
