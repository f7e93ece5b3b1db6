-- Digests of what shapes an output, apart from the files in the source.

local core = require "resource.tools.native"
local errors = require "resource.errors"
local expand = require "resource.expand"
local iteration = require "resource.iteration"
local proxies = require "resource.proxies"

local recipes = {}

local read_file = core.read_file

---Of the files' contents, not of their paths, so that it is the same on every machine.
---@param os_paths? string[]
---@return string
function recipes.of_files(os_paths)
  local digests = {}
  for position, path in ipairs(os_paths or {}) do
    digests[position] = core.digest(read_file(path) or errors.raise("%s: cannot be read", path))
  end
  return table.concat(digests)
end

---Of the file that defines `hook`, as that is the same on every Lua and has its local helpers.
---@param hook function
---@return string
local function of_code(hook)
  local info = debug and debug.getinfo(hook, "S")
  local text = info and info.source:sub(1, 1) == "@" and read_file(info.source:sub(2))
  if text then
    return ("%s %d %d"):format(core.digest(text), info.linedefined, info.lastlinedefined)
  end
  return core.digest(select(2, pcall(string.dump, hook)))
end

-- How far `of_env` looks into tables.
local ENV_DEPTH = 4

---Of a script's `env`, which may hold anything.
---@param value any
---@param depth integer
---@param seen table<any, string>
---@return string
local function of_env(value, depth, seen)
  local kind = type(value)
  if kind == "string" or kind == "number" or kind == "boolean" then
    return ("%s %s"):format(kind, kind == "number" and ("%.17g"):format(value) or tostring(value))
  elseif not seen[value] and kind == "function" then
    seen[value] = of_code(value)
  elseif
    not seen[value]
    and kind == "table"
    and depth <= ENV_DEPTH
    and value ~= package.loaded._G
  then
    seen[value] = kind
    local parts, metatable = {}, getmetatable(value)
    for _, key in ipairs(proxies.is_proxy(value) and {} or iteration.keys(value)) do
      parts[#parts + 1] = of_env(key, depth + 1, seen)
        .. of_env(rawget(value, key), depth + 1, seen)
    end
    parts[#parts + 1] = metatable and not proxies.is_proxy(value) and of_env(metatable, depth, seen)
      or nil
    seen[value] = core.digest(table.concat(parts, "\0"))
  end
  return seen[value] or kind
end

local NOT_IN_RECIPE = {
  options = true,
  evaluate = true,
  env = true,
  reads = true,
  mode = true,
  placeholder = true,
  unload = true,
  size = true,
  in_use = true,
}

---@param manager resource.Manager
---@param spec resource.Type
---@param with_load boolean Whether a `build` reads such a file, and so sees what `load` makes.
---@return string
function recipes.of_type(manager, spec, with_load)
  local fields = { null = manager.config.null == "drop" and "drop" or nil }
  fields.env = spec.env and of_env(spec.env, 1, {})
  for field, value in next, spec do
    if not NOT_IN_RECIPE[field] and (with_load or field ~= "load") then
      fields[field] = type(value) == "function" and of_code(value) or value
    end
  end
  return core.digest(errors.check(core.encode(fields, expand.to_reference, "binary")))
end

return recipes
