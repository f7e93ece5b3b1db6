-- `register`: checks a type, and notes which names it is for.

local arguments = require "resource.arguments"
local calls = require "resource.calls"
local core = require "resource.native"
local errors = require "resource.errors"
local files = require "resource.files"
local pooling = require "resource.pooling"
local types = require "resource.types"

local registry = {}

---@param value any
---@return boolean
local function is_column_list(value)
  local columns = arguments.TABLE.accepts(value) and arguments.entries(value) or {}
  return arguments.STRINGS.accepts(columns) and #columns > 0
end

registry.COLUMN_TYPE = arguments.one_of(core.COLUMN_TYPES)

---The options that a project file may give too.
registry.DATA_RULES = {
  syntax = arguments.one_of(core.SYNTAXES),
  null = arguments.NULL,
  markers = arguments.BOOLEAN,
  sheet = arguments.STRING,
  header = arguments.COUNT,
  skip = arguments.COUNT,
  types = arguments.TABLE,
  key = arguments.rule("a column's name or a list of them", function(value)
    return type(value) == "string" or is_column_list(value)
  end),
  encoding = arguments.STRING,
  delimiter = arguments.STRING,
  decimal = arguments.STRING,
  columns = arguments.TABLE,
  sheets = arguments.TABLE,
}

local SYNTAXES = arguments.entries(core.SYNTAXES)
SYNTAXES[#SYNTAXES + 1] = "script"

registry.RULES = {
  syntax = arguments.one_of(SYNTAXES),
  env = arguments.TABLE,
  build = arguments.FUNCTION,
  load = arguments.FUNCTION,
  unload = arguments.FUNCTION,
  mode = arguments.one_of({ "block", "async" }),
  placeholder = arguments.rule("a table or a path", function(value)
    return type(value) == "string" or arguments.TABLE.accepts(value)
  end),
  size = arguments.FUNCTION,
  in_use = arguments.FUNCTION,
  reads = arguments.BOOLEAN,
}
for option, rule in next, registry.DATA_RULES do
  registry.RULES[option] = registry.RULES[option] or rule
end

---@param tree table
---@return table
local function as_it_is(tree)
  return tree
end

---What the native half needs of `spec`; or `nil`, a cause, and the keys that lead to it.
---@param spec table
---@return resource.ReadOptions?, string?, any[]?
function registry.read_options(spec)
  if spec.syntax == "script" then
    return types.RAW
  end
  return core.read_options(spec)
end

---@param caller string
---@param given resource.TypeSpec
---@return resource.Type
local function checked_spec(caller, given)
  arguments.check(caller, "the spec", given, arguments.TABLE)
  local spec = arguments.options(caller, given, registry.RULES)
  spec.types = spec.types and arguments.entries(spec.types)
  for column, kind in next, spec.types or {} do
    arguments.check(caller, "a key of types", column, arguments.STRING)
    arguments.check(
      caller,
      "the type of column " .. errors.show(column),
      kind,
      registry.COLUMN_TYPE
    )
  end
  spec.key = type(spec.key) == "string" and { spec.key } or spec.key and arguments.entries(spec.key)
  for _, field in ipairs({ "columns", "sheets" }) do
    spec[field] = spec[field] and require("resource.tables").copy(spec[field])
  end
  local options, cause = registry.read_options(spec)
  spec.options = options or errors.raise("%s: %s", caller, cause)
  if spec.syntax == "script" then
    spec.evaluate = require "resource.script"
  elseif spec.env then
    errors.raise('%s: env is only for syntax = "script"', caller)
  end
  if spec.unload or spec.size or spec.in_use then
    spec.load = spec.load or as_it_is
  end
  return spec
end

---@param self resource.Registry
---@param pattern string In lower case.
---@param spec resource.Type
local function add(self, pattern, spec)
  if pattern:find("[/*?]") then
    local key = pattern:find("/") and "/" .. pattern:gsub("^%.?/+", "") or pattern
    local matches = require("resource.globs").matcher({ pattern })
    table.insert(self.globs, 1, { key = key, matches = matches })
    self.specs[key] = spec
  else
    self.specs[pattern:gsub("^%.", "")] = spec
    if pattern:find("^[^.]+%.") then
      self.specs["**/" .. pattern] = spec
    end
  end
end

---@param manager resource.Manager
---@param pattern string
---@param given resource.TypeSpec
function registry.register(manager, pattern, given)
  arguments.check("register", "the type", pattern, arguments.STRING)
  local caller = "register " .. errors.show(pattern)
  if not pattern:find("^[^\\:]*[^\\:.]$") or pattern:find("^%.%.") then
    local message = '%s: a type is the end of a file\'s name, such as "png", a whole name or a glob'
    errors.raise(message, caller)
  end
  local spec = checked_spec(caller, given)
  if type(spec.placeholder) == "string" then
    spec.placeholder = files.proxy(manager, caller, spec.placeholder --[[@as string]])
  end
  add(manager.types.registry, pattern:lower(), spec)
  types.forget(manager)
  calls.change(manager, pooling.restart_all)
end

---What `register` alone says of a file.
---@param self resource.Registry
---@param name string
---@param in_project? boolean
---@return resource.Type
function registry.find(self, name, in_project)
  local all, lower = self.specs, name:lower()
  local whole = all["/" .. lower] or all["**/" .. lower:match("[^/]*$")]
  if whole then
    return whole
  end
  for _, glob in ipairs(self.globs) do
    if glob.matches(lower) then
      return all[glob.key]
    end
  end
  local suffix = lower:match("%.([^/]*)$")
  while suffix do
    local stem, extension = suffix:match("^(.*)%.([^.]*)$")
    local spec = all[suffix] or all[stem] and core.syntax_of(extension, in_project) and all[stem]
    if spec then
      return spec
    end
    suffix = suffix:match("%.(.*)$")
  end
  return types.UNREGISTERED
end

---Has the hooks of this one file's type get its bytes, whatever its syntax.
---@param file resource.File
function registry.read_as_raw(file)
  local known = file.manager.types
  local spec = arguments.entries(registry.find(known.registry, file.name))
  spec.syntax, spec.options = "raw", types.RAW
  known.registry.specs["/" .. file.name:lower()] = spec
  types.forget(file.manager)
end

return registry
