-- Copies runtime tables all the way down.

local compat = require "resource.compat"
local core = require "resource.native"
local errors = require "resource.errors"
local metatables = require "resource.proxy.metatables"
local references = require "resource.proxy.references"

compat.interpret_next()

local is_plain, is_proxy = metatables.is_plain, metatables.is_proxy

local MAX_DEPTH = 200

-- A table that is reached twice is copied twice, so that the copies can be changed apart.
local MAX_REPEATED_ENTRIES = 2 ^ 23

---@param root table
---@param place string What messages call `root`.
---@param copy_proxy? fun(proxy: resource.Proxy, holder: table): table Without it, every proxy is a
---reference.
---@param replace? fun(inner: table, trail: any[], depth: integer): table? May give what stands for
---a table below the root, in place of its copy. The first `depth` keys of `trail` lead to it.
---@return table
return function(root, place, copy_proxy, replace)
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
    local result, entries = {}, 1
    for key, value in next, original do
      if is_plain(value) then
        trail[depth] = key
        value = replace and replace(value, trail, depth) or copy(value, depth + 1)
      elseif is_proxy(value) then
        if copy_proxy and not references.is_one(original, value) then
          value = copy_proxy(value, result)
        else
          references.mark(result, value)
        end
      elseif replace and type(value) == "table" then
        trail[depth] = key
        value = replace(value, trail, depth) or value
        if is_proxy(value) then
          references.mark(result, value)
        end
      end
      result[key], entries = value, entries + 1
    end
    is_open[original] = false
    if was_open == false then
      repeated = repeated + entries
      if repeated > MAX_REPEATED_ENTRIES then
        local message = "%s: shared subtrees expand beyond the limit of %d values"
        errors.raise(message, place, MAX_REPEATED_ENTRIES)
      end
    end
    return result
  end

  return copy(root, 1)
end
