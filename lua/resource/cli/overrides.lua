-- A variant's overrides, from words such as `stats.hp=50`.

local codec = require "resource.codec"
local core = require "resource.native"
local data = require "resource.tools.data"
local errors = require "resource.errors"
local files = require "resource.files"
local iteration = require "resource.iteration"
local patch_keys = require "resource.patch.keys"
local proxies = require "resource.proxies"
local spelling = require "resource.prefab.spelling"
local tables = require "resource.tables"
local usage = require "resource.cli.usage"

---@class resource.Overrides
---@field manager resource.Manager
---@field base table The flattened prefab that they change.
---@field written table
local Overrides = {}
Overrides.__index = Overrides

---@param manager resource.Manager
---@param base table
---@return resource.Overrides
function Overrides.new(manager, base)
  return setmetatable({ manager = manager, base = base, written = {} }, Overrides)
end

---@param path string
---@return any[]?, string?
local function parse_keys(path)
  local name, keys = core.parse_path("PATH:" .. path)
  if not name then
    return nil, keys:gsub("^PATH:", "")
  end
  return keys, "the path is empty"
end

---A quoted key may hold `=`, so this takes the first one that ends a path.
---@param word string
---@return any[] keys, string text
local function split(word)
  local cause = "expected path=value" ---@type string?
  for equals in word:gmatch("()=") do
    local keys
    keys, cause = parse_keys(word:sub(1, equals - 1))
    if keys then
      return keys, word:sub(equals + 1)
    end
  end
  usage.refuse("%s: %s", errors.show(word), cause)
  return {}, ""
end

---The table of overrides that holds the last of `keys`, and the base's table at that place.
---@param keys any[]
---@return table, table
function Overrides:reach(keys)
  local written, level = self.written, self.base
  for position = 1, #keys - 1 do
    local key = spelling.existing(level, keys[position])
    local below = level[patch_keys.existing(level, key)]
    written[key] = written[key] == nil and {} or written[key]
    if not proxies.is_plain(written[key]) then
      usage.refuse("%s is inside a value that is given too", core.format_path(nil, keys))
    end
    written = written[key]
    level = proxies.is_proxy(below) and tables.first_level(below)
      or proxies.is_plain(below) and below
      or {}
  end
  return written, level
end

---Quotes are optional around a string, and a bare name stands for a reference where one is now.
---@param text string
---@param old any
---@return any
function Overrides:read(text, old)
  local is_literal = text:find("^%s*[\"'{[]") or text == "null"
  if not is_literal and type(old) == "string" then
    return text
  elseif not is_literal and proxies.is_proxy(old) then
    return errors.check(files.find(self.manager, text))
  end
  local is_json, value = data.attempt(codec.decode, self.manager, text, "json")
  if is_json then
    return value
  elseif text:find("^%-?[1-9]%d*$") then
    errors.raise((value:gsub("^decode: ", "")))
  elseif old == nil and text:find("^0%d+$") then
    return text
  end
  local is_lua, other = data.attempt(codec.decode, self.manager, "return " .. text, "lua")
  if is_lua and other ~= nil and not text:find("^[^{\"']*[,;]") then
    return other
  elseif is_literal then
    local is_like_lua = text:find('^%s*{%s*[^%s"]')
    local _, cause =
      core.parse(is_like_lua and "return " .. text or text, is_like_lua and "lua" or "json")
    usage.refuse("%s is neither JSON nor Lua data: %s", text, cause or value)
  elseif type(old) == "number" or type(old) == "boolean" then
    errors.raise("%s is not a %s; quote it to make it a string", errors.show(text), type(old))
  end
  return text
end

---@param holder table
---@param key any
---@param value any
---@param keys any[]
local function put(holder, key, value, keys)
  if holder[key] ~= nil then
    usage.refuse("%s is given twice", core.format_path(nil, keys))
  end
  tables.put(holder, key, value)
end

---@param word string
function Overrides:change(word)
  local keys, text = split(word)
  local written, level = self:reach(keys)
  local key = spelling.existing(level, keys[#keys])
  put(written, key, self:read(text, level[patch_keys.existing(level, key)]), keys)
end

---@param word string
function Overrides:set(word)
  local keys, text = split(word)
  local written, level = self:reach(keys)
  local key = next(spelling.set(level, { [keys[#keys]] = true }) or { [keys[#keys]] = true })
  written["$set"] = written["$set"] or {}
  put(written["$set"], key, self:read(text, nil), keys)
end

---@param path string
function Overrides:remove(path)
  local keys, cause = parse_keys(path)
  if not keys then
    return usage.refuse("--remove %s: %s", errors.show(path), cause)
  end
  local written = self:reach(keys)
  written["$remove"] = written["$remove"] or {}
  table.insert(written["$remove"], keys[#keys])
end

---A value as it would be given, on one line.
---@param value any
---@return string
local function spell(value)
  if proxies.is_proxy(value) then
    return proxies.path(value)
  end
  local is_written, text = data.attempt(codec.encode, value, "json")
  return is_written and (text:gsub("\n%s*", "")) or "..."
end

---Adds to `dropped` the overrides of `old` that `new` does not give again, as the command's words.
---@param old table
---@param new any
---@param trail any[]
---@param dropped string[]
---@param option? string The one that gives the entries of `old`.
local function list_dropped(old, new, trail, dropped, option)
  new = proxies.is_plain(new) and new or {}
  local function add(key, value)
    trail[#trail + 1] = key
    local text = value ~= nil and "=" .. spell(value) or ""
    dropped[#dropped + 1] = (option or "") .. core.format_path(nil, trail) .. text
    trail[#trail] = nil
  end
  local is_given = {}
  for key, value in next, new do
    is_given[tostring(option == "--remove " and value or key)] = true
  end
  for _, key in ipairs(iteration.keys(old)) do
    local value = old[key]
    if option == "--remove " then
      if not is_given[tostring(value)] then
        add(value)
      end
    elseif not option and (key == "$set" or key == "$remove") and proxies.is_plain(value) then
      list_dropped(value, new[key], trail, dropped, "--" .. key:sub(2) .. " ")
    elseif not option and proxies.is_plain(value) and value[1] == nil and not value["$prefab"] then
      trail[#trail + 1] = key
      list_dropped(value, new[key], trail, dropped)
      trail[#trail] = nil
    elseif not is_given[tostring(key)] then
      add(key, value)
    end
  end
end

---The words for the overrides of the variant `old` that the variant `new` lacks.
---@param old table
---@param new table
---@return string[]
function Overrides.dropped(old, new)
  local dropped = {}
  list_dropped(old, new, {}, dropped)
  return dropped
end

return Overrides
