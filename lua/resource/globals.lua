-- Teaches the global functions about proxies, where this Lua's own do not know them.

local compat = require "resource.compat"
local errors = require "resource.errors"
local iteration = require "resource.iteration"
local loops = require "resource.loops"
local proxies = require "resource.proxies"

local is_proxy, type = proxies.is_proxy, type

---The replacements, so that none is wrapped twice.
local is_installed = setmetatable({}, { __mode = "k" })

---Passes on what `pcall` gave. Left alone, Lua would blame this file for the caller's mistake.
---@param name string
---@param is_ok boolean
---@param ... any
---@return any ...
local function blame_caller(name, is_ok, ...)
  if is_ok then
    return ...
  elseif type((...)) ~= "string" then
    error((...), 0)
  end
  return errors.raise(((...):gsub("^(bad argument #%d+ to )'%?'", "%1'" .. name .. "'")))
end

---Makes `owner[name]` hand proxies to `for_proxy`. Only userdata proxies need this.
---@param owner table
---@param name string
---@param for_proxy function
---@param is_unary? boolean
local function wrap(owner, name, for_proxy, is_unary)
  local original = rawget(owner, name)
  if not original or is_installed[original] then
    return
  end
  local function variadic(value, ...)
    if type(value) == "userdata" and is_proxy(value) then
      return for_proxy(value, ...)
    elseif compat.jit then
      -- There a tail call of a C function leaves no frame behind for its errors to blame.
      return original(value, ...)
    end
    return blame_caller(name, pcall(original, value, ...))
  end
  local function unary(value)
    if type(value) == "table" then
      return original(value)
    end
    return variadic(value)
  end
  owner[name] = is_unary and unary or variadic
  is_installed[owner[name]] = true
end

local plain_concat = table.concat

---@param proxy resource.Proxy
---@param separator? string
---@param first? integer
---@param last? integer
---@return string
local function concat(proxy, separator, first, last)
  first = first and iteration.position("concat", first) or 1
  last = last and iteration.position("concat", last) or #proxy
  local slice = iteration.slice(proxy, first, last)
  return blame_caller("concat", pcall(plain_concat, slice, separator or "", first, last))
end

return function()
  if not compat.HONOURS_PAIRS then
    wrap(_G, "pairs", loops.pairs, true)
  end
  if not compat.HONOURS_IPAIRS then
    wrap(_G, "ipairs", loops.ipairs, true)
  end
  if not compat.LISTS_MAY_BE_PROXIES then
    wrap(_G, "unpack", iteration.unpack)
    wrap(table, "unpack", iteration.unpack)
    wrap(table, "concat", concat)
  end
end
