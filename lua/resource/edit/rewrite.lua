-- What a file must say so that it means a changed tree. It keeps all that it can of what it says.
--
-- Each function takes a table as it is `written`, what that means (`old`), and what it is to mean
-- (`new`). The two differ at and below a `$prefab`, where what is written are overrides.

local access = require "resource.access"
local core = require "resource.native"
local definitions = require "resource.prefab.definitions"
local entities = require "resource.entities"
local errors = require "resource.errors"
local files = require "resource.files"
local iteration = require "resource.iteration"
local jobs = require "resource.patch.jobs"
local keys = require "resource.patch.keys"
local operators = require "resource.patch.operators"
local proxies = require "resource.proxies"
local resolver = require "resource.prefab.resolver"
local spelling = require "resource.prefab.spelling"
local steps = require "resource.edit.steps"
local tables = require "resource.tables"
local variants = require "resource.prefab.variants"

local is_plain, is_proxy, PREFAB = proxies.is_plain, proxies.is_proxy, definitions.KEY

---@class resource.Rewriter
---@field resolver resource.Resolver
---@field name string The file's.
---@field is_merged table<table, true> The levels that changes went into, rather than replaced.

local whole, overrides

---A new value as it is written, with each entity in it as a child.
---@param self resource.Rewriter
---@param value any
---@return any
local function fresh(self, value)
  if entities[value] then
    return variants.of(self.resolver.manager, value)
  elseif not is_plain(value) then
    return value
  end
  local written = tables.shallow_copy(value)
  for key, own in next, value do
    written[key] = fresh(self, own)
  end
  return written
end

---@param old any
---@param new any
---@return boolean
local function is_same_table(old, new)
  return is_plain(old) and is_plain(new) and entities[old] == entities[new]
end

---@param level any
---@return table
local function level_of(level)
  return is_proxy(level) and tables.first_level(level) or is_plain(level) and level or {}
end

---How `holder` spells the key that `level` has, if it has it.
---@param holder table
---@param level table
---@param key any
---@return any
local function spelt(holder, level, key)
  return holder[key] ~= nil and key or spelling.existing(level, key)
end

---@param self resource.Rewriter
---@param written any
---@param old any
---@param new any
---@return any
local function value_for(self, written, old, new)
  if is_proxy(written) and self.is_merged[new] then
    local message = "%s: the changes reach into its reference to %s; edit that instead"
    errors.raise(message, self.name, proxies.path(written))
  end
  return is_same_table(old, new) and whole(self, written, old, new) or fresh(self, new)
end

---Whether an override stands for its value alone, rather than for changes to `inherited`.
---@param own any
---@param inherited any
---@return boolean
local function is_whole(own, inherited)
  if not is_plain(own) or own[PREFAB] ~= nil or rawequal(inherited, core.null) then
    return own ~= nil
  end
  local is_array = keys.is_list(own) and not (entities[inherited] and next(own) == nil)
  return is_array and keys.is_list(level_of(inherited))
end

---Whether `value` can override `inherited` without `$set`.
---@param value any
---@param inherited any
---@return boolean
local function can_override(value, inherited)
  if inherited == nil or rawequal(inherited, core.null) or rawequal(value, core.null) then
    return inherited ~= nil
  end
  local is_table = is_plain(inherited) or is_proxy(inherited)
  if is_plain(value) and value[PREFAB] == nil then
    return is_plain(inherited)
      and keys.is_list(inherited)
      and keys.is_list(value)
      and not entities[inherited]
  end
  return is_table ~= (jobs.IS_SCALAR[type(value)] == true)
end

---Whether positions in the list `new` are still those of its base.
---@param own? table Its overrides.
---@param old table
---@param new table
---@return boolean
local function keeps_positions(own, old, new)
  local is_list = not entities[old] and old[1] ~= nil and keys.is_list(old)
  return not is_list or #old == #new and keys.is_list(new) and not (own and operators.any_in(own))
end

---The override of one entry that `$set` does not give.
---@param self resource.Rewriter
---@param written any
---@param inherited any
---@param old any
---@param new any
---@return any override, boolean needs_set
local function override_for(self, written, inherited, old, new)
  local is_reached_into = is_same_table(old, new) or is_proxy(old) and self.is_merged[new]
  local value
  if is_whole(written, inherited) then
    value = value_for(self, written, old, new)
  elseif is_reached_into and keeps_positions(written, level_of(old), new) then
    value = overrides(self, written or {}, level_of(inherited), level_of(old), new)
    -- Over a list, an empty table would empty it.
    return next(value) ~= nil and value or nil, false
  else
    value = fresh(self, new)
  end
  if is_plain(value) and next(value) == nil and is_plain(old) and old[1] ~= nil then
    tables.mark_array(value)
  end
  return value, not can_override(value, inherited)
end

---@param self resource.Rewriter
---@param written table
---@param base table The level that it overrides.
---@param old table
---@param new table
---@return table
function overrides(self, written, base, old, new)
  local result = tables.shallow_copy(written)
  local set, removed = tables.shallow_copy(written["$set"] or {}), {}
  for _, key in ipairs(written["$remove"] or {}) do
    removed[#removed + 1] = new[keys.existing(base, key)] == nil and key or nil
  end
  for _, key in ipairs(iteration.keys(old)) do
    if new[key] == nil then
      result[spelt(result, old, key)], set[spelt(set, old, key)] = nil, nil
      removed[#removed + 1] = base[key] ~= nil and spelling.existing(base, key) or nil
    end
  end
  for key, value in next, new do
    local set_name = spelt(set, new, key)
    if not steps.are_equal(old[key], value) then
      if set[set_name] ~= nil or operators.is_one(key) then
        local was = set[set_name] ~= nil and old[key] or nil
        tables.move(set, set_name, value_for(self, set[set_name], was, value), new, key)
      else
        local name = spelt(result, new, key)
        local own, needs_set = override_for(self, result[name], base[key], old[key], value)
        result[name] = nil
        tables.move(needs_set and set or result, name, own, new, key)
      end
    end
  end
  result["$set"], result["$remove"] =
    next(set) ~= nil and set or nil, removed[1] ~= nil and removed or nil
  return result
end

---@param self resource.Rewriter
---@param written table
---@param old table
---@param new table
---@return table
function whole(self, written, old, new)
  if written[PREFAB] ~= nil then
    local named = files.proxy(self.resolver.manager, "edit", written[PREFAB], self.name)
    local base = resolver.resolve(self.resolver, (access.require(named))).tree
    return overrides(self, written, base, old, new)
  end
  local result = {}
  for key, from in next, steps.origins(old, new) do
    if steps.are_equal(old[from], new[key]) then
      tables.move(result, key, written[from], written, from)
    else
      tables.move(result, key, value_for(self, written[from], old[from], new[key]), new, key)
    end
  end
  return result
end

return whole
