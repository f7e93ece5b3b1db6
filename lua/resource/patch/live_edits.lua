-- `live_edits`: copies of stored levels follow a reload, in the entries that the game has left.

local access = require "resource.access"
local core = require "resource.native"
local keys = require "resource.patch.keys"
local proxies = require "resource.proxies"
local tables = require "resource.tables"

local live_edits = {}

---Whether any manager has the option. `patch` belongs to none.
live_edits.is_on = false

---What a copy was made from.
---@class resource.Original
---@field file resource.File The copy follows its reloads.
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
  local file = original.file
  local own = file.manager.live_edits
  if own then
    own.copies[file] = own.copies[file] or setmetatable({}, WEAK)
    own.copies[file][copy], originals[copy] = true, original
  end
end

---@param shared table|resource.Proxy
---@return resource.Original?
local function original_of(shared)
  local proxy = proxies.is_proxy(shared) and shared or proxies.of_live(shared)
  return proxy
    and {
      file = select(2, access.require(proxy)),
      entries = tables.first_level(shared),
      again = function()
        return assert(original_of(shared))
      end,
    }
end

---@param copy table
---@param shared table|resource.Proxy A proxy or a live table.
function live_edits.track_copy(copy, shared)
  local is_found, original = core.protect(original_of, shared)
  if is_found and original then
    live_edits.track(copy, original)
  end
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
    tables.move(copy, key, new.entries[key], new.entries)
  end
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
    -- Positions mean something else in a list that the game has made longer or shorter.
    if new and not (keys.is_list(old.entries) and (keys.sequence(copy) or -1) ~= #old.entries) then
      for key in next, tables.assign(tables.shallow_copy(old.entries), new.entries) do
        follow_entry(copy, key, old, new)
      end
      self.copies[file][copy] = nil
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
