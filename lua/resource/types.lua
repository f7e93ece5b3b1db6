-- Registered types, and which of them a file has.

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

---@class resource.Types One manager's.
---@field by_suffix table<string, resource.Type>
---@field by_file table<resource.File, resource.Type> What has been looked up, weakly.

---@param value any
---@return boolean
local function is_column_list(value)
  local columns = arguments.TABLE.accepts(value) and arguments.entries(value) or {}
  return arguments.STRINGS.accepts(columns) and #columns > 0
end

local COLUMN_TYPE = arguments.one_of(core.COLUMN_TYPES)

types.NULL = arguments.one_of({ "keep", "drop" })

local RULES = {
  syntax = arguments.one_of(core.SYNTAXES),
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

---@type resource.Type
local UNREGISTERED = { options = assert(core.read_options({})) }

---@param tree table
---@return table
local function as_it_is(tree)
  return tree
end

---@param by_suffix table<string, resource.Type>
---@return resource.Types
function types.new(by_suffix)
  return { by_suffix = by_suffix, by_file = setmetatable({}, { __mode = "k" }) }
end

---@param manager resource.Manager
---@param suffix string
---@param given resource.TypeSpec
function types.register(manager, suffix, given)
  arguments.check("register", "the type", suffix, arguments.STRING)
  local caller = "register " .. errors.show(suffix)
  if not suffix:find("^%.?[^./\\:?*][^/\\:?*]*$") or suffix:find("%.$") then
    errors.raise('%s: a type is the end of a file\'s name, such as "png"', caller)
  end
  arguments.check(caller, "the spec", given, arguments.TABLE)
  local spec = arguments.options(caller, given, RULES)
  spec.types = spec.types and arguments.entries(spec.types)
  for column, kind in next, spec.types or {} do
    arguments.check(caller, "a key of types", column, arguments.STRING)
    arguments.check(caller, "the type of column " .. errors.show(column), kind, COLUMN_TYPE)
  end
  spec.key = type(spec.key) == "string" and { spec.key } or spec.key and arguments.entries(spec.key)
  for _, field in ipairs({ "columns", "sheets" }) do
    spec[field] = spec[field] and require("resource.tables").copy(spec[field])
  end
  local options, cause = core.read_options(spec)
  spec.options = options or errors.raise("%s: %s", caller, cause)
  if type(spec.placeholder) == "string" then
    spec.placeholder = files.proxy(manager, caller, spec.placeholder)
  end
  if spec.unload or spec.size or spec.in_use then
    spec.load = spec.load or as_it_is
  end
  manager.types.by_suffix[suffix:lower():gsub("^%.", "")] = spec
  manager.types = types.new(manager.types.by_suffix)
end

---@param manager resource.Manager
---@param name string
---@return resource.Type
function types.of_name(manager, name)
  local all = manager.types.by_suffix
  local suffix = name:lower():match("%.([^/]*)$")
  while suffix do
    local stem, extension = suffix:match("^(.*)%.([^.]*)$")
    local spec = all[suffix] or stem and all[stem] and core.syntax_of(extension) and all[stem]
    if spec then
      return spec
    end
    suffix = suffix:match("%.(.*)$")
  end
  return UNREGISTERED
end

---@param file resource.File
---@return resource.Type
function types.of(file)
  local known = file.manager.types
  if file.subject or next(known.by_suffix) == nil then
    return file.subject and views.TYPE or UNREGISTERED
  end
  known.by_file[file] = known.by_file[file] or types.of_name(file.manager, file.name)
  return known.by_file[file]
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
