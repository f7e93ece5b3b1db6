-- `live_edits`: copies of stored levels follow a reload, in the entries that the game has left.

local access = require "resource.access"
local core = require "resource.native"
local keys = require "resource.patch.keys"
local locating = require "resource.locating"
local proxies = require "resource.proxies"
local references = require "resource.references"
local tables = require "resource.tables"

local live_edits = {}

---Whether any manager has the option. `patch` belongs to none.
live_edits.is_on = false

---What a copy was made from.
---@class resource.Original
---@field files resource.File[] The copy follows their reloads.
---@field entries table
---@field again fun(): resource.Original The same, from the current data. It may raise.
---@field is_made? table<any, boolean> The keys at which each copy has a table of its own: `true`
---where `make` can give one, and `false` where that holds an entity, which a reload leaves.
---@field make? fun(key: any): table

---@class resource.LiveEdits One manager's.
---@field copies table<resource.File, table<table, true>> Weakly, both.
local LiveEdits = {}
LiveEdits.__index = LiveEdits

local WEAK, NONE = { __mode = "k" }, {}

---@type table<resource.Manager, true>
local managers = setmetatable({}, WEAK)

---@type table<table, resource.Original>
local originals = setmetatable({}, WEAK)

---@type table<table, table<any, true>>
local overridden = setmetatable({}, WEAK)

---@param manager resource.Manager
---@param is_enabled boolean
function live_edits.set(manager, is_enabled)
  manager.live_edits = is_enabled and setmetatable({ copies = setmetatable({}, WEAK) }, LiveEdits)
    or nil
  managers[manager] = is_enabled or nil
  live_edits.is_on = next(managers) ~= nil
end

---@param copy table
---@param original resource.Original
function live_edits.track(copy, original)
  for _, file in ipairs(original.files) do
    local own = file.manager.live_edits
    if own then
      own.copies[file] = own.copies[file] or setmetatable({}, WEAK)
      own.copies[file][copy], originals[copy] = true, original
    end
  end
end

---@param shared table|resource.Proxy
---@param is_owned? boolean Whether the copy is for `spawn`, and has its own copy of each subtree.
---@return resource.Original?
local function original_of(shared, is_owned)
  local proxy = proxies.is_proxy(shared) and shared or proxies.of_live(shared)
  if not proxy then
    return nil
  end
  access.require(proxy)
  local entries, is_made = tables.first_level(shared), {}
  for key, value in next, is_owned and entries or NONE do
    local is_child = proxies.is_proxy(value) and not references.is_one(entries, value, key)
    is_made[key] = is_child or core.is_live(value) or nil
  end
  return {
    files = locating.files_on_path(proxy),
    entries = entries,
    is_made = is_made,
    again = function()
      return assert(original_of(shared, is_owned))
    end,
    make = function(key)
      return live_edits.track_tree(tables.copy(entries[key]), entries[key])
    end,
  }
end

---@param copy table
---@param shared table|resource.Proxy A proxy or a live table.
---@param is_owned? boolean Whether the copy is for `spawn`.
function live_edits.track_copy(copy, shared, is_owned)
  local is_found, original = core.protect(original_of, shared, is_owned)
  if is_found and original then
    live_edits.track(copy, original)
  end
end

---As `track_copy`, for a copy of every level.
---@param copy table
---@param shared table|resource.Proxy
---@return table copy
function live_edits.track_tree(copy, shared)
  live_edits.track_copy(copy, shared, true)
  local original = originals[copy]
  for key in next, original and original.is_made or NONE do
    if proxies.is_plain(copy[key]) then
      live_edits.track_tree(copy[key], original.entries[key])
    end
  end
  return copy
end

---An entry that was given its own value stays, even if that is the stored one.
---@param level table
---@param changes table
function live_edits.note_overrides(level, changes)
  if originals[level] then
    local own, added = overridden[level] or {}, changes["$set"]
    overridden[level] = own
    for _, written in ipairs({ changes, proxies.is_plain(added) and added or nil }) do
      for key in next, written do
        own[keys.existing(level, key)] = true
      end
    end
    for _, key in ipairs(proxies.is_plain(changes["$remove"]) and changes["$remove"] or NONE) do
      own[key] = true
    end
  end
end

---@param copy table
---@param key any
---@param old resource.Original
---@param new resource.Original
local function follow_entry(copy, key, old, new)
  local was_made, is_made = (old.is_made or NONE)[key], (new.is_made or NONE)[key]
  local value = rawget(copy, key)
  local is_untouched = was_made and originals[value]
    or was_made == nil and core.same(value, old.entries[key])
  if not is_untouched or (overridden[copy] or NONE)[key] or is_made == false then
    return
  elseif is_made and not was_made then
    rawset(copy, key, new.make(key))
  elseif not is_made then
    rawset(copy, key, new.entries[key])
  end
end

---@param copy table
---@param old resource.Original
---@param new resource.Original
---@return boolean has_followed
local function follow_level(copy, old, new)
  local length = keys.is_list(old.entries) and #old.entries
  -- Positions mean something else in a list that the game has made longer or shorter.
  if length and keys.sequence(copy) ~= length then
    return false
  end
  local others = tables.assign(tables.shallow_copy(old.entries), new.entries)
  -- From the end, so that an element which stays leaves no hole before it.
  for position = length or 0, 1, -1 do
    others[position] = nil
    if new.entries[position] ~= nil or rawget(copy, position + 1) == nil then
      follow_entry(copy, position, old, new)
    end
  end
  -- No reload adds a child entity, so what comes after one would follow a hole.
  for position = (length or #new.entries) + 1, #new.entries do
    others[position] = nil
    if position == 1 or rawget(copy, position - 1) ~= nil then
      follow_entry(copy, position, old, new)
    end
  end
  for key in next, others do
    follow_entry(copy, key, old, new)
  end
  references.carry(new.entries, copy)
  return true
end

---Brings the copies of a file's levels up to date. One whose path is gone keeps its contents.
---@param file resource.File
function LiveEdits:follow(file)
  local successors = {}
  for _, copy in ipairs(file.data and core.list_keys(self.copies[file]) or NONE) do
    local old = originals[copy]
    if successors[old] == nil then
      local is_found, new = core.protect(old.again)
      successors[old] = is_found and new
    end
    local new = successors[old]
    if new and follow_level(copy, old, new) then
      for _, followed in ipairs(old.files) do
        self.copies[followed][copy] = nil
      end
      live_edits.track(copy, new)
    end
  end
end

---Whether any copy follows the file, which would not be watched if it were evicted.
---@param file resource.File
---@return boolean
function LiveEdits:is_followed(file)
  return next(self.copies[file] or NONE) ~= nil
end

return live_edits
