-- Turns stored data into plain tables.
--
-- All that a copy makes stays alive, so the collector would only mark it again at each doubling of
-- the heap. Once a copy is a good part of the heap, the collector waits for its end. A copy that is
-- small beside the heap pays its share as ever, so garbage cannot pile up.

local compat = require "resource.compat"
local core = require "resource.native"

-- About the heap that one unit of a copy's weight takes, in kilobytes.
local UNIT = 32 / 1024
local GOOD_PART = 1 / 4

local is_holding = false

---@param weight number
local function on_growth(weight)
  if compat.is_collecting() and weight * UNIT >= GOOD_PART * collectgarbage "count" then
    is_holding = true
    collectgarbage "stop"
  end
end

---@param store resource.Store
---@param shapes table
---@param resolve fun(path: string, holder: table?): resource.Proxy?, string?
---@param at? integer The root when absent.
---@return any copy, string? cause, any[]? trail
return function(store, shapes, resolve, at)
  local is_done, copy, cause, trail = pcall(core.copy, store, shapes, resolve, on_growth, at)
  if is_holding then
    is_holding = false
    collectgarbage "restart"
  end
  if not is_done then
    error(copy, 0)
  end
  return copy, cause, trail
end
