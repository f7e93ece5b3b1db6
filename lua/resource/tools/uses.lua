-- `uses`: what refers to a file, or to a part of one.

local access = require "resource.access"
local core = require "resource.tools.native"
local data = require "resource.tools.data"
local definitions = require "resource.prefab.definitions"
local errors = require "resource.errors"
local files = require "resource.files"
local iteration = require "resource.iteration"
local managers = require "resource.manager"
local origins = require "resource.origins"
local proxies = require "resource.proxies"
local selection = require "resource.tools.selection"
local tables = require "resource.tables"
local types = require "resource.types"
local unloading = require "resource.unloading"

---@class resource.UseSearch
---@field bare resource.Manager
---@field name string
---@field keys any[]
---@field found string[]
---@field failures string[] Of the files that could not be searched.

---Notes a use, if `link` leads to what is looked for, or into it.
---@param self resource.UseSearch
---@param owner string The file that holds it.
---@param place string
---@param link string
local function note(self, owner, place, link)
  local name, keys = core.parse_path(link, owner)
  if name ~= self.name then
    return
  end
  keys = keys or {}
  for position, key in ipairs(self.keys) do
    if keys[position] ~= key then
      return
    end
  end
  table.insert(self.found, ("%s -> %s"):format(place, core.format_path(name, keys)))
end

---@param self resource.UseSearch
---@param owner string
---@param tree table
---@param trail any[]
local function find_bases(self, owner, tree, trail)
  for _, key in ipairs(iteration.keys(tree)) do
    local value = tree[key]
    trail[#trail + 1] = key
    if key == definitions.KEY and type(value) == "string" then
      note(self, owner, core.format_path(owner, trail), value)
    elseif proxies.is_plain(value) then
      find_bases(self, owner, value, trail)
    end
    trail[#trail] = nil
  end
end

---Cells are found even in a sheet that has faults.
---@param self resource.UseSearch
---@param name string
---@param spec resource.Type
local function search_cells(self, name, spec)
  local bare = self.bare
  local native = core.survey(bare.io, bare.host, name, types.options(bare, spec), false)
  for _, cell in ipairs(native:cells_naming(self.name)) do
    note(self, name, cell.place, cell.link)
  end
  return native:result().sheets ~= nil
end

---@param self resource.UseSearch
---@param file resource.File
---@param spec resource.Type
local function search_file(self, file, spec)
  local name = file.name
  local is_sheet = selection.is_sheet(types.syntax_of(spec, name))
  local has_cells = is_sheet and search_cells(self, name, spec)
  access.require(file.root)
  local links, has_prefab = core.audit(file.data)
  if not links then
    errors.raise("%s: %s", name, has_prefab)
  end
  for _, link in ipairs((not has_cells or spec.build) and links or {}) do
    note(self, name, name .. ":" .. link.keys, link.link)
  end
  for position, read in ipairs(origins.names(file.version.origin)) do
    if position > 1 then
      note(self, name, name, read)
    end
  end
  if has_prefab then
    find_bases(self, name, tables.copy_proxy(file.root), {})
  end
end

---@param manager resource.Manager
---@param scope resource.Scope
---@param path string
---@return resource.UseSearch
return function(manager, scope, path)
  local wanted, keys = errors.check(core.parse_path(path))
  local bare = data.manager(manager, scope.mounts)
  local self = { bare = bare, name = wanted, keys = keys or {}, found = {}, failures = {} }
  local may_be_code = selection.code_matcher(bare)
  for _, name in ipairs(scope.names) do
    local spec = types.of_name(bare, name)
    local root = core.parse_path(name) == name and spec.syntax ~= "image" and files.find(bare, name)
    if root then
      local file = core.file_of(root)
      local is_searched, message = data.attempt(search_file, self, file, spec)
      self.failures[#self.failures + 1] = not (is_searched or may_be_code(name)) and message or nil
      unloading.ask(bare, { file })
    end
  end
  managers.close(bare)
  return self
end
