-- `defer "resource.errors"` stands in for that module, and loads it when a field is first read.
-- `require "resource"` compiles only what a read needs, so those modules name the rest this way.

---@type table<string, table>
local stand_ins = {}

---@param name string
---@return any
return function(name)
  stand_ins[name] = stand_ins[name]
    or setmetatable({}, {
      __index = function(stand_in, key)
        stand_in[key] = require(name)[key]
        return rawget(stand_in, key)
      end,
    })
  return stand_ins[name]
end
