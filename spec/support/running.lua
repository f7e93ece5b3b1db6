-- The spec that is running. `helper.lua` fills this in.

local running = {}

--- Ends the spec as pending.
function running.skip(reason)
  running.pending(reason)
end

return running
