-- Copies one table many times. A constructor makes it at its final size, where a loop would grow
-- it five times on the way to 20 keys.

local compat = require "resource.compat"

compat.interpret_next()

local constructors = {}

-- Beyond this a constructor gains little, and would meet the compiler's limits.
local MAX_KEYS = 200

---By source, since many prefabs have the same components.
---@type table<string, function>
local compiled = setmetatable({}, { __mode = "v" })

---A function that returns copies of `template`, if one can be made.
---@param template table
---@return (fun(): table)?
function constructors.compile(template)
  local keys, values, fields = {}, {}, {}
  for key, value in next, template do
    local position = #keys + 1
    if position > MAX_KEYS then
      return nil
    end
    keys[position], values[position] = key, value
    -- Nothing from a file goes into the source but keys that are plain words, in quotes.
    local is_word = type(key) == "string" and key:find("^[A-Za-z0-9_]+$")
    local index = is_word and '"' .. key .. '"' or "k[" .. position .. "]"
    fields[position] = ("[%s]=v[%d]"):format(index, position)
  end
  local source = "local k,v=... return function() return {" .. table.concat(fields, ",") .. "} end"
  local bind = compiled[source] or compat.load and compat.load(source, "=(prefab)")
  compiled[source] = bind
  return bind and bind(keys, values)
end

return constructors
