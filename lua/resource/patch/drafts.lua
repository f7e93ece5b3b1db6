-- Holds back writes to runtime tables until a whole patch is known to be good.
--
-- A draft has the changed entries, and reads the others from its table. One without a metatable
-- has every entry, so what it lacks is removed.

local core = require "resource.native"
local references = require "resource.references"
local tables = require "resource.tables"

local drafts = {}

---@alias resource.Drafts table<table, table> The draft of each table.

---@param all resource.Drafts
---@param original table
---@return table draft
function drafts.open(all, original)
  -- What an object inherits is shared with others, so it does not count among its keys.
  all[original] = all[original]
    or getmetatable(original) and tables.shallow_copy(original)
    or setmetatable({}, { __index = original })
  return all[original]
end

---Gives a draft every entry, so that it can be walked. Any other level has them already.
---@param level table
---@return table level
function drafts.complete(level)
  local meta = getmetatable(level)
  if meta then
    setmetatable(level, nil)
    references.carry(meta.__index, level)
    for key, value in next, meta.__index do
      if rawequal(level[key], nil) then
        level[key] = value
      end
    end
  end
  return level
end

---Completes a draft whose table has `proxy` already, as a child or as a reference: storing it again
---must tell the two apart. Any other is left, as its table may be large.
---@param level table
---@param proxy resource.Proxy
---@return table level
function drafts.ready_for(level, proxy)
  local meta, own_key = getmetatable(level), select(2, core.parent_of(proxy))
  local has_it = meta and (rawequal(level[own_key], proxy) or references.has(meta.__index, proxy))
  return has_it and drafts.complete(level) or level
end

---@param all resource.Drafts
function drafts.commit(all)
  for original, draft in next, all do
    if not getmetatable(draft) then
      for key in next, original do
        original[key] = draft[key]
      end
    end
    tables.assign(original, draft)
  end
end

return drafts
