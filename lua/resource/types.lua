-- Decides a file's type: what `register` says of it, over what the project files say.

local core = require "resource.native"
local defer = require "resource.defer"

local views = defer "resource.views"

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
---| "tiled"
---| "ldtk"
---| "aseprite"
---| "none"

---@class resource.Type: resource.TypeSpec
---@field options resource.ReadOptions
---@field make? fun(file: resource.File): any For views: gives the data.
---@field evaluate? fun(file: resource.File, version: resource.Version): table Gives the data of a
---source that only Lua can read. It comes before `build`, and `pack` runs it ahead of time too.
---@field in_project? boolean
---@field prefabs? string What the project file gives `scene` for such a map.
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

---@type resource.Type
local UNREGISTERED = { options = assert(core.read_options({})) }
types.UNREGISTERED = UNREGISTERED

---Ends the message for Lua source that does not read as data.
types.SCRIPT_HINT = '; to have Lua run a file, register it with syntax = "script"'

types.RAW = assert(core.read_options({ syntax = "raw" }))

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

---The syntax that is named for a file or that its extension stands for, if there is one.
---@param spec resource.Type|{ in_project: boolean? }
---@param name string
---@return resource.Syntax?
function types.syntax_of(spec, name)
  return spec.syntax or core.syntax_of(name:match("%.([^./]*)$") or "", spec.in_project)
end

---@param known resource.Types
---@param name string
---@return resource.Type
function types.find(known, name)
  known.projects = known.projects or known.find_projects()
  return known.projects[1] and require("resource.project.typing")(known, name)
    or next(known.registry.specs) and require("resource.registry").find(known.registry, name)
    or UNREGISTERED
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

---How `manager` reads a file of the type `spec`.
---@param manager resource.Manager
---@param spec resource.Type
---@return resource.ReadOptions
function types.options(manager, spec)
  local sizes = manager.config.max_source_size
  return sizes and core.with_source_sizes(spec.options, sizes) or spec.options
end

return types
