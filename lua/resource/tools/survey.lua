-- All that is wrong with a file, and what its sheets hold. A read stops at the first fault.
--
-- Make one surveyor for a run, and call `survey.file` for a name just before reading that file
-- through the same manager: the read then takes the survey's data, and parses nothing. Do not queue
-- the file in the pool first, which would parse it as well. If there are faults, they include what
-- the read would raise, so skip it.
--
-- In a result that has `sheets`, every reference comes from a `ref` column and has been checked,
-- with its cell. The `$ref`s of other syntaxes, and damage inside a binary file, are not looked at.

local access = require "resource.access"
local core = require "resource.tools.native"
local data = require "resource.tools.data"
local files = require "resource.files"
local types = require "resource.types"
local versions = require "resource.versions"

local survey = {}

---@class resource.ColumnSurvey A column as it reads now.
---@field name string As `columns` spells it: `"pos.x"` for a nested one.
---@field type "integer"|"float"|"string"|"boolean" In a list, of the items; in a `ref`, of the key.
---@field list boolean
---@field separator? string
---@field is_spread boolean The header makes it a list, by a merged name or a `*` on it or above it.
---@field is_declared boolean The header or an option says something of it.
---@field has_odd_cells boolean A few cells keep it from being numbers or booleans.
---@field is_unique boolean No two filled cells are equal.
---@field has_blanks boolean Some record lacks it.
---@field is_empty boolean No cell is filled, so nothing shows its type.
---@field one_of? any[]
---@field ref? string The path of the table that it refers to.
---@field groups? string[]
---@field looks_like? { list: string, separator: string } A rule that would fit this column of text.

---@class resource.SheetSurvey
---@field name? string In a workbook.
---@field rows integer Records.
---@field header integer As the option counts.
---@field key? string[]
---@field columns resource.ColumnSurvey[] Less any merged name over cells of several types.

---@class resource.Survey Each message starts with the file's name.
---@field syntax resource.Syntax `"binary"` for any packed file.
---@field faults string[]
---@field warnings string[]
---@field sheets? resource.SheetSurvey[] Of a sheet's source: those that are tables.
---@field encoding? string If it was guessed.

---@class resource.Targets: userdata The keys of one table, or the names of all files.

---What `core.survey(io, host, name, options, may_map)` gives.
---@class resource.NativeSurvey
---@field store fun(self): resource.Store?, string? As much of the data as there is, despite faults.
---@field links fun(self): string[], boolean The tables that cells name, and whether any name files.
---@field is_numbered fun(self, table: string): boolean Whether that is a sheet without a `key`.
---@field check_keys fun(self, table: string, keys: resource.Targets)
---@field check_files fun(self, io: resource.Io, host: resource.Host, names: resource.Targets)
---@field remark fun(self, table: string, cause: string, is_fault: boolean) On its columns.
---@field cells_naming fun(self, file: string): { place: string, link: string }[]
---@field forget_links fun(self) Frees what only the checks need.
---@field result fun(self): resource.Survey

---@class resource.Referent
---@field keys? resource.Targets
---@field fault? string Why there are none.
---@field is_numbered? boolean

---@class resource.Surveyor
---@field bare resource.Manager
---@field natives table<string, resource.NativeSurvey> Of sheets and of what they name, by file.
---@field latest? resource.NativeSurvey Keeps its data for the read that follows.
---@field targets table<string, resource.Referent> By path.
---@field names? resource.Targets
---@field results table<string, resource.Survey> Of sheets.

---@param bare resource.Manager As `data.manager` gives.
---@return resource.Surveyor
function survey.new(bare)
  return { bare = bare, natives = {}, targets = {}, results = {} }
end

---@param self resource.Surveyor
---@param name string
---@return resource.NativeSurvey
local function native_of(self, name)
  local bare = self.bare
  local options = types.options(bare, types.of_name(bare, name))
  return self.natives[name]
    or core.survey(bare.io, bare.host, name, options, versions.may_map(bare))
end

---@param bare resource.Manager
---@param name string
---@return resource.Store
local function built_store(bare, name)
  local _, file = access.require(assert(files.find(bare, name)))
  return file.data
end

---A file with faults of its own still has keys, so that one run finds the mistakes on both sides.
---@param self resource.Surveyor
---@param path string
---@return resource.Referent
local function find_target(self, path)
  local name = core.parse_path(path)
  local spec = types.of_name(self.bare, name)
  if spec.build then
    local is_built, store = data.attempt(built_store, self.bare, name)
    local found, cause = nil, store
    if is_built then
      found, cause = core.key_targets(store, path)
    end
    return { keys = found, fault = cause }
  end
  self.natives[name] = native_of(self, name)
  local store, failure = self.natives[name]:store()
  if not store then
    return { fault = failure }
  end
  local found, cause = core.key_targets(store, path)
  core.release(store)
  return { keys = found, fault = cause, is_numbered = self.natives[name]:is_numbered(path) }
end

---@param self resource.Surveyor
---@param native resource.NativeSurvey
local function check_links(self, native)
  local paths, names_files = native:links()
  for _, path in ipairs(paths) do
    self.targets[path] = self.targets[path] or find_target(self, path)
    local target = self.targets[path]
    if not target.keys then
      native:remark(path, ("the keys of %s cannot be read: %s"):format(path, target.fault), true)
    else
      native:check_keys(path, target.keys)
    end
    if target.keys and target.is_numbered then
      local cause =
        "the cells count the rows of %s, which has no `key`; give it one if they are ids"
      native:remark(path, cause:format(path), false)
    end
  end
  if names_files then
    local bare = self.bare
    self.names = self.names or core.file_targets(bare.io, bare.host)
    native:check_files(bare.io, bare.host, self.names)
  end
  native:forget_links()
end

---Never raises for bad data.
---@param self resource.Surveyor
---@param name string
---@return resource.Survey
function survey.file(self, name)
  if self.results[name] then
    return self.results[name]
  end
  local native = native_of(self, name)
  self.natives[name] = native
  check_links(self, native)
  local result = native:result()
  self.latest = native
  if result.sheets then
    self.results[name] = result
  else
    self.natives[name] = nil
  end
  return result
end

return survey
