-- Copies runtime tables and proxies, and moves their entries, so that references stay references.

local access = require "resource.access"
local compat = require "resource.compat"
local constructors = require "resource.constructors"
local core = require "resource.native"
local errors = require "resource.errors"
local loops = require "resource.loops"
local proxies = require "resource.proxies"
local references = require "resource.references"
local versions = require "resource.versions"

local is_plain, is_proxy = proxies.is_plain, proxies.is_proxy
local carry, copy_level, entries, next = references.carry, core.copy_level, core.entries, next

---The tables that a source wrote as `[]`, so that JSON gets them back as that.
---@type table<table, true>
local arrays = core.arrays()

local tables = { is_reference = references.is_one }

local MAX_DEPTH = 200

-- A table that is reached twice is copied twice, so that the copies can be changed apart.
local MAX_REPEATED_ENTRIES = 2 ^ 23

---Sets an entry. If the value is a proxy, it is a reference.
---@param holder table
---@param key any
---@param value any
function tables.put(holder, key, value)
  if is_proxy(value) then
    references.admit(holder, key, value, true)
  end
  holder[key] = value
end

---Sets an entry to a value that was found in `origin` at the key `from`.
---@param holder table
---@param key any
---@param value any
---@param origin table
---@param from any
function tables.move(holder, key, value, origin, from)
  if is_proxy(value) then
    references.admit(holder, key, value, references.is_one(origin, value, from))
  end
  holder[key] = value
end

---Has JSON write `list` as `[]` for as long as it is empty.
---@param list table
function tables.mark_array(list)
  arrays[list] = true
end

---Gives `target` every entry of `original`.
---@param target table
---@param original table
---@return table target
function tables.assign(target, original)
  for key, value in next, original do
    rawset(target, key, value)
  end
  carry(original, target)
  return target
end

---Gives `copy` what is known of `original` beside its entries.
---@param original table
---@param copy table
---@return table copy
local function with_marks(original, copy)
  carry(original, copy)
  if arrays[original] then
    arrays[copy] = true
  end
  return copy
end

---@param original table
---@return table, integer size
local function shallow_copy(original)
  local level, size = copy_level(original)
  return with_marks(original, level), size
end
tables.shallow_copy = shallow_copy

---A function that makes shallow copies of `template` faster, if one can be made.
---@param template table It must not change.
---@return (fun(): table)?
function tables.copier_for(template)
  local construct = constructors.for_template(template)
  return construct
      and (references.has_any(template) or arrays[template])
      and function()
        return with_marks(template, construct())
      end
    or construct
end

---Makes a reference of the proxy at `key`.
---@param level table
---@param key any
---@param parent resource.Proxy Its children are in `level` too.
function tables.mark_reference(level, key, parent)
  if rawequal(core.parent_of(level[key]), parent) then
    references.mark(level, level[key], key)
  else
    references.mark(level, level[key])
  end
end

---A runtime table with the first level of a proxy, or of a table. Its subtrees are still shared.
---@param value table|resource.Proxy
---@return table
function tables.first_level(value)
  if not is_proxy(value) then
    return (shallow_copy(value))
  end
  local level = entries(value)
  if level and next(level) ~= nil then
    return level
  end
  local _, target = access.call(core.warm, core.subject(value))
  level = entries(target)
  if not level then
    level = {}
    for key, own in loops.pairs(target) do
      level[key] = own
      if is_proxy(own) and not proxies.is_child(own, target, key) then
        tables.mark_reference(level, key, target)
      end
    end
  end
  -- Only `copy` knows `[]` from `{}`.
  return next(level) == nil and tables.copy_proxy(target) or level
end

---Copies runtime tables all the way down.
---@param root table
---@param place string What messages call `root`.
---@param copy_proxy? fun(proxy: resource.Proxy): table Without it, every proxy is a reference.
---@param replace? fun(inner: table, trail: any[], depth: integer): table? May give what stands for
---a table below the root, in place of its copy. The first `depth` keys of `trail` lead to it.
---@return table
function tables.deep_copy(root, place, copy_proxy, replace)
  local is_open, trail, repeated = {}, {}, 0

  ---@param original table
  ---@param depth integer
  ---@return table
  local function copy(original, depth)
    local was_open = is_open[original]
    if was_open then
      local keys = core.format_path(nil, { compat.unpack(trail, 1, depth - 1) })
      errors.raise("%s: at %s: the table is cyclic: it contains itself", place, keys)
    elseif depth > MAX_DEPTH then
      errors.raise("%s: tables nest deeper than the limit of %d", place, MAX_DEPTH)
    end
    is_open[original] = true
    local result, count = {}, 1
    carry(original, result)
    for key, value in next, original do
      if is_proxy(value) then
        if not copy_proxy then
          tables.put(result, key, value)
        elseif references.is_one(original, value, key) then
          result[key] = value
        else
          tables.move(result, key, copy_proxy(value), original, key)
        end
      elseif type(value) == "table" then
        trail[depth] = key
        local other = replace and replace(value, trail, depth)
        tables.put(result, key, other or is_plain(value) and copy(value, depth + 1) or value)
      else
        result[key] = value
      end
      count = count + 1
    end
    is_open[original] = false
    if count == 1 and arrays[original] then
      arrays[result] = true
    end
    repeated = repeated + (was_open == false and count or 0)
    if repeated > MAX_REPEATED_ENTRIES then
      local message = "%s: shared subtrees expand beyond the limit of %d values"
      errors.raise(message, place, MAX_REPEATED_ENTRIES)
    end
    return result
  end

  return copy(root, 1)
end

---`core.copy`, for a loader's tables too.
---@type resource.Operation
function tables.try_copy(proxy)
  local copy, kind, detail, more = core.copy(proxy)
  if kind == true then
    return tables.deep_copy(copy, proxies.path(proxy))
  end
  return copy, kind, detail, more
end

---@param proxy resource.Proxy
---@return table
function tables.copy_proxy(proxy)
  return (access.call(tables.try_copy, proxy))
end

---@param value any
---@return any
function tables.copy(value)
  if is_proxy(value) then
    return tables.copy_proxy(value)
  end
  return is_plain(value) and tables.deep_copy(value, "copy", tables.copy_proxy) or value
end

---A copy that is shared until the data changes.
---@param proxy resource.Proxy
---@return table
function tables.plain(proxy)
  local target, file = access.require(proxy)
  local made = versions.cache(file.version or {}, "plain")
  made[target] = made[target] or tables.copy_proxy(target)
  return made[target]
end

return tables
