-- cjson is not built for these systems, so a spec that calls it is pending.

local running = require "running"
assert(package.loaded.busted, "cjson is not built for this system")

return setmetatable({}, {
  __index = function()
    return function()
      running.skip "cjson is not built for this system"
    end
  end,
})
