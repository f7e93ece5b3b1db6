-- Compiles functions that make tables. A constructor makes one at its final size, where a loop
-- would grow it five times on the way to 20 keys, and LuaJIT copies it from a template.

local compat = require "resource.compat"

local constructors = {}

-- Beyond this a constructor gains little, and would meet the compiler's limits.
local MAX_KEYS = 200

---By source, since many tables have the same keys.
---@type table<string, function>
local compiled = setmetatable({}, { __mode = "v" })

---@param keys any[]
---@param value string How the source names the value at a position.
---@param head string The source before the table, in which `k` is `keys`.
---@param is_interpreted? boolean Whether LuaJIT should leave it, as the caller is native code.
---@return function?
local function compile(keys, value, head, is_interpreted)
  local fields, listed = {}, 0
  for position, key in ipairs(keys) do
    -- Nothing from a file goes into the source but keys that are plain words, in quotes.
    local is_word = type(key) == "string" and key:find("^[A-Za-z0-9_]+$")
    local field = (is_word and '["%s"]=' or "[k[%s]]="):format(is_word and key or position)
    listed = listed + (listed == position - 1 and rawequal(key, position) and 1 or 0)
    fields[position] = (listed == position and "" or field) .. value:format(position)
  end
  local source = head .. " return {" .. table.concat(fields, ",") .. "} end"
  local chunk = compiled[source] or compat.load and compat.load(source, "=[resource]")
  if chunk and is_interpreted then
    -- It refuses within a finalizer, and then this costs only a trace.
    pcall(compat.jit.off, chunk, true)
  end
  compiled[source] = chunk
  return chunk
end

---A function that makes a table from the values of `keys`, if one can be made.
---@param keys any[]
---@return function?
function constructors.for_keys(keys)
  local parameters = {}
  for position = 1, #keys do
    parameters[position] = "v" .. position
  end
  local head = "local k=... return function(" .. table.concat(parameters, ",") .. ")"
  local chunk = compile(keys, "v%d", head, true)
  return chunk and chunk(keys)
end

---A function that returns copies of `template`, if one can be made.
---@param template table
---@return (fun(): table)?
function constructors.for_template(template)
  local keys, values = {}, {}
  for key, value in next, template do
    keys[#keys + 1], values[#keys + 1] = key, value
  end
  local chunk = #keys <= MAX_KEYS and compile(keys, "v[%d]", "local k,v=... return function()")
  return chunk and chunk(keys, values) or nil
end

return constructors
