-- An object's properties as overrides of its prefab.

local core = require "resource.native"
local errors = require "resource.errors"
local files = require "resource.files"
local iteration = require "resource.iteration"
local keys = require "resource.patch.keys"
local proxies = require "resource.proxies"
local spelling = require "resource.prefab.spelling"
local tables = require "resource.tables"

local is_plain, is_proxy = proxies.is_plain, proxies.is_proxy

local properties = {}

---@class resource.Property
---@field name string
---@field value any
---@field is_path? boolean Whether it is a file or a list of files, from the folder of the map.
---@field dot? string What parts the keys in its name, if not a dot.

local BOOLEANS = { ["true"] = true, ["false"] = false }

---The keys of `level` that a property's name spells. A key may itself hold the `dot`.
---@param level table
---@param name string
---@param dot string
---@return any[]? trail
---@return any old_or_hint The value that they lead to; without any, the name that was likely meant.
local function find(level, name, dot)
  local key = keys.existing(level, name)
  if level[key] ~= nil then
    return { spelling.existing(level, key) }, level[key]
  end
  local meant
  for at in name:gmatch("()%" .. dot) do
    local first = name:sub(1, at - 1)
    key = keys.existing(level, first)
    local below = is_proxy(level[key]) and tables.first_level(level[key]) or level[key]
    if is_plain(below) then
      local trail, found = find(below, name:sub(at + 1), dot)
      if trail then
        table.insert(trail, 1, spelling.existing(level, key))
        return trail, found
      end
      meant = meant or found and first .. dot .. found
    end
  end
  local words = {}
  for _, own in ipairs(iteration.keys(level)) do
    words[#words + 1] = type(own) == "string" and own or nil
    -- The start may have been left out.
    local is_below = type(own) == "string" and is_plain(level[own]) and level[own][name] ~= nil
    meant = meant or is_below and own .. dot .. name or nil
  end
  local first, rest = name:match("^(.-)(%" .. dot .. ".*)$")
  local near = first and core.nearest(first, words)
  return nil, meant or core.nearest(name, words) or near and near ~= first and near .. rest or nil
end

---A property's value, as the kind of thing that it replaces.
---@param stage resource.Stage
---@param placed resource.Placed
---@param property resource.Property
---@param value any Its own, or an item of that.
---@param old any
---@return any
local function convert(stage, placed, property, value, old)
  if is_plain(value) and value[1] ~= nil then
    local list, items = {}, is_proxy(old) and tables.first_level(old) or is_plain(old) and old or {}
    for position, item in ipairs(value) do
      local like = items[math.min(position, #items)]
      tables.put(list, position, convert(stage, placed, property, item, like))
    end
    return list
  elseif type(value) ~= "string" then
    return value
  elseif value == "" then
    return is_proxy(old) and old or value
  elseif property.is_path then
    local is_absolute = value:find("^[/\\]") or value:find("^%a:")
    value = errors.check(core.parse_path(is_absolute and value or "./" .. value, placed.file))
  end
  if is_proxy(old) then
    local proxy = files.proxy(stage.manager, "scene", value, placed.file)
    stage.follow(proxy)
    return proxy
  elseif type(old) == "boolean" and BOOLEANS[value] ~= nil then
    return BOOLEANS[value]
  end
  -- Text is the type that a new property has in Tiled.
  return type(old) == "number" and value:find("^%-?%d+%.?%d*$") and tonumber(value) or value
end

---@param stage resource.Stage
---@param placed resource.Placed
---@param base resource.Resolved
---@param property resource.Property
---@param overrides table
---@return string? warning
local function add(stage, placed, base, property, overrides)
  local trail, old = find(base.tree, property.name, property.dot or ".")
  if not trail then
    local hint = old and "; did you mean " .. errors.show(old) .. "?" or ""
    return errors.raise("%s has no such key%s", proxies.path(base.proxy), hint)
  end
  local value, last = convert(stage, placed, property, property.value, old), table.remove(trail)
  -- A list replaces the old one, where an override would merge into it.
  trail[#trail + 1] = is_plain(value) and "$set" or nil
  for _, key in ipairs(trail) do
    if is_proxy(overrides[key]) then
      errors.raise("it reaches into %s, which another property replaces", errors.show(key))
    end
    overrides[key] = is_plain(overrides[key]) and overrides[key] or {}
    overrides = overrides[key]
  end
  tables.put(overrides, last, value)
  local is_open = old == false or rawequal(old, core.null) or is_proxy(old) or is_plain(old)
  if not is_open and type(old) ~= type(value) then
    return ("%s replaces the %s %s"):format(errors.show(value), type(old), errors.show(old))
  end
  return nil
end

---@param stage resource.Stage
---@param placed resource.Placed
---@param base resource.Resolved
---@return table
function properties.overrides(stage, placed, base)
  local overrides = {}
  for _, property in ipairs(placed.properties) do
    local is_added, message = core.protect(add, stage, placed, base, property, overrides)
    if message then
      local place = ("%s: the property %s: "):format(placed.label, errors.show(property.name))
      local report = is_added and stage.warn or stage.fail
      report(place .. errors.without_blame(message))
    end
  end
  return overrides
end

return properties
