-- Decides a file's type: what `register` says of it, over what the project files say.

local arguments = require "resource.arguments"
local core = require "resource.native"
local errors = require "resource.errors"
local files = require "resource.files"
local views = require "resource.views"

local types = {}

---How files of one type are read and made ready for use.
---@class resource.TypeSpec
---@field syntax? resource.Syntax By the file's extension when absent.
---@field build? fun(tree: table, name: string): table Data to data; `pack` runs it ahead of time.
---@field load? fun(tree: table, name: string): table Data to runtime: makes the handles.
---@field unload? fun(loaded: table, name: string) Called once for each successful `load`.
---@field mode? "block"|"async" # What a read does while the file is not in memory.
---@field placeholder? table|string What is read meanwhile, and after a failure.
---@field size? fun(loaded: table): number Bytes, for the memory budget.
---@field in_use? fun(loaded: table): boolean A veto on eviction.
---@field reads? boolean `false` if its hooks read no other file, so that none need be watched.
---@field null? "keep"|"drop" # Outranks the option of `configure`.
---@field env? table The globals of a script, in place of the pure parts of the standard library.
---@field markers? boolean `false` if `$ref` and `$blob` are plain keys in these files.
---@field sheet? string Read only this sheet of a workbook.
---@field header? integer The row of a sheet's header; 0 if it has none.
---@field skip? integer Rows to leave out below the header.
---@field types? table<string, "string"|"integer"|"float"|"boolean"> By column.
---@field key? string|string[] The column that keys the records, or several for nested keys.
---@field encoding? string Of a CSV or TSV file, such as `"gbk"`.
---@field delimiter? string The character between its cells.
---@field decimal? "."|"," Its decimal mark.
---@field columns? table<string, string|table> What each column of a sheet holds.
---@field sheets? table<string, table> The options of single sheets of a workbook.

---@alias resource.Syntax
---| "binary"
---| "json"
---| "lua"
---| "script"
---| "toml"
---| "yaml"
---| "csv"
---| "tsv"
---| "xlsx"
---| "raw"
---| "image"
---| "none"

---@class resource.Type: resource.TypeSpec
---@field options resource.ReadOptions
---@field make? fun(file: resource.File): any For views: gives the data.
---@field evaluate? fun(file: resource.File, version: resource.Version): table Gives the data of a
---source that only Lua can read. It comes before `build`, and `pack` runs it ahead of time too.
---@field in_project? boolean
---@field project_digest? string Of what the project files say of it.
---@field group? string For `pack`: the group whose columns are kept.

---@class resource.Registry What `register` was told.
---@field specs table<string, resource.Type> By suffix, by `**/name`, by `/path`, or by glob.
---@field globs { key: string, matches: fun(name: string): boolean }[] The latest first.

---@class resource.Types The types of files under some project files.
---@field registry resource.Registry
---@field find_projects fun(): resource.Project[]
---@field projects? resource.Project[] What that gave, in mount order.
---@field merged table<resource.Type, table<string, resource.Type>> By the rules that matched.
---@field by_file table<resource.File, resource.Type> What has been looked up, weakly.

---@param value any
---@return boolean
local function is_column_list(value)
  local columns = arguments.TABLE.accepts(value) and arguments.entries(value) or {}
  return arguments.STRINGS.accepts(columns) and #columns > 0
end

types.COLUMN_TYPE = arguments.one_of(core.COLUMN_TYPES)
types.NULL = arguments.one_of({ "keep", "drop" })

---The options that a project file may give too.
types.DATA_RULES = {
  syntax = arguments.one_of(core.SYNTAXES),
  null = types.NULL,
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

types.RULES = {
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
for option, rule in next, types.DATA_RULES do
  types.RULES[option] = types.RULES[option] or rule
end

---@type resource.Type
local UNREGISTERED = { options = assert(core.read_options({})) }

---Ends the message for Lua source that does not read as data.
types.SCRIPT_HINT = '; to have Lua run a file, register it with syntax = "script"'

types.RAW = assert(core.read_options({ syntax = "raw" }))

-- A project file changes no default of these.
local IS_OPAQUE = { raw = true, image = true, none = true, binary = true, script = true }

---@param tree table
---@return table
local function as_it_is(tree)
  return tree
end

---@param find_projects fun(): resource.Project[] Is called at the first look-up.
---@param registry? resource.Registry
---@return resource.Types
function types.new(find_projects, registry)
  return {
    registry = registry or { specs = {}, globs = {} },
    find_projects = find_projects,
    merged = {},
    by_file = setmetatable({}, { __mode = "k" }),
  }
end

---Has each file's type decided again.
---@param manager resource.Manager
function types.forget(manager)
  manager.types = types.new(manager.types.find_projects, manager.types.registry)
end

---What the native half needs of `spec`; or `nil`, a cause, and the keys that lead to it.
---@param spec table
---@return resource.ReadOptions?, string?, any[]?
function types.read_options(spec)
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
  local spec = arguments.options(caller, given, types.RULES)
  spec.types = spec.types and arguments.entries(spec.types)
  for column, kind in next, spec.types or {} do
    arguments.check(caller, "a key of types", column, arguments.STRING)
    arguments.check(caller, "the type of column " .. errors.show(column), kind, types.COLUMN_TYPE)
  end
  spec.key = type(spec.key) == "string" and { spec.key } or spec.key and arguments.entries(spec.key)
  for _, field in ipairs({ "columns", "sheets" }) do
    spec[field] = spec[field] and require("resource.tables").copy(spec[field])
  end
  local options, cause = types.read_options(spec)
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

---@param registry resource.Registry
---@param pattern string In lower case.
---@param spec resource.Type
local function add(registry, pattern, spec)
  if pattern:find("[/*?]") then
    local key = pattern:find("/") and "/" .. pattern:gsub("^%.?/+", "") or pattern
    local matches = require("resource.globs").matcher({ pattern })
    table.insert(registry.globs, 1, { key = key, matches = matches })
    registry.specs[key] = spec
  else
    registry.specs[pattern:gsub("^%.", "")] = spec
    if pattern:find("^[^.]+%.") then
      registry.specs["**/" .. pattern] = spec
    end
  end
end

---@param manager resource.Manager
---@param pattern string
---@param given resource.TypeSpec
function types.register(manager, pattern, given)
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
end

---What `register` alone says of a file.
---@param registry resource.Registry
---@param name string
---@param in_project? boolean
---@return resource.Type
function types.registered(registry, name, in_project)
  local all, lower = registry.specs, name:lower()
  local whole = all["/" .. lower] or all["**/" .. lower:match("[^/]*$")]
  if whole then
    return whole
  end
  for _, glob in ipairs(registry.globs) do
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
  return UNREGISTERED
end

---The syntax that is named for a file or that its extension stands for, if there is one.
---@param spec resource.Type|{ in_project: boolean? }
---@param name string
---@return resource.Syntax?
function types.syntax_of(spec, name)
  return spec.syntax or core.syntax_of(name:match("%.([^./]*)$") or "", spec.in_project)
end

---A type whose files all fail.
---@param message string
---@return resource.Type
local function failing(message)
  local function evaluate()
    error(message, 0)
  end
  local options = assert(core.read_options({ syntax = "none" }))
  return { options = options, evaluate = evaluate, project_digest = message }
end

---@param registered resource.Type
---@param rules resource.ProjectRule[] The weakest first.
---@return resource.Type
local function merge(registered, rules)
  local overlay, spec = require "resource.project.overlay", { in_project = true }
  for _, rule in ipairs(rules) do
    spec = overlay(spec, rule.options)
  end
  local digest = core.digest(assert(core.encode(spec, as_it_is, "binary")))
  spec = overlay(spec, registered)
  local options, cause = types.read_options(spec)
  spec.options, spec.project_digest = options, digest
  return options and spec or failing("its options do not go together: " .. cause)
end

---@param known resource.Types
---@param name string
---@return resource.Type
function types.find(known, name)
  known.projects = known.projects or known.find_projects()
  local rules ---@type resource.ProjectRule[]?
  for _, project in ipairs(known.projects) do
    if project.mistakes[1] then
      return failing(project.mistakes[1])
    end
    rules = project:add_rules(name, rules)
  end
  local spec = types.registered(known.registry, name, rules ~= nil)
  local syntax = rules and (spec.syntax or types.syntax_of({ in_project = true }, name))
  if not rules or not rules[1] and IS_OPAQUE[syntax or "raw"] then
    return spec
  end
  local key, merged = "", known.merged[spec] or {}
  for _, rule in ipairs(rules) do
    key = key .. tostring(rule)
  end
  known.merged[spec], merged[key] = merged, merged[key] or merge(spec, rules)
  return merged[key]
end

---@param manager resource.Manager
---@param name string
---@return resource.Type
function types.of_name(manager, name)
  return types.find(manager.types, name)
end

---@param file resource.File
---@return resource.Type
function types.of(file)
  local known = file.manager.types
  if file.subject then
    return views.TYPE
  elseif known.projects and not known.projects[1] and next(known.registry.specs) == nil then
    return UNREGISTERED
  end
  known.by_file[file] = known.by_file[file] or types.find(known, file.name)
  return known.by_file[file]
end

---Whether the project files now say something else of a file than when its version was made.
---@param file resource.File
---@return boolean
function types.has_new_rules(file)
  return file.version.spec.project_digest ~= types.of(file).project_digest
end

---How `manager` reads a file of the type `spec`.
---@param manager resource.Manager
---@param spec resource.Type
---@return resource.ReadOptions
function types.options(manager, spec)
  local sizes = manager.config.max_source_size
  return sizes and core.with_source_sizes(spec.options, sizes) or spec.options
end

return types
