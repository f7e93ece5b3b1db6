-- `types`: LuaCATS annotations for a game's data.

local core = require "resource.tools.native"
local data = require "resource.tools.data"
local edits = require "resource.project.edits"
local files = require "resource.files"
local iteration = require "resource.iteration"
local managers = require "resource.manager"
local registry = require "resource.registry"
local selection = require "resource.tools.selection"
local shapes = require "resource.tools.shapes"
local survey = require "resource.tools.survey"
local tables = require "resource.tables"
local types = require "resource.types"
local unloading = require "resource.unloading"

---@class resource.Annotator
---@field roots table<string, resource.Shape> By file.
---@field names table<resource.Shape, string> Of each class, and of each file's type.
---@field is_taken table<string, true>
---@field lines string[]

local READERS = { "get", "rows", "proxy", "load", "plain" }

local LUA_TYPES = { integer = "integer", float = "number", string = "string", boolean = "boolean" }

-- A field with one of these names would be read as its own visibility.
local IS_RESERVED = { public = true, protected = true, private = true, package = true }

---@param text string
---@return string
local function quote(text)
  return '"' .. core.escape((text:gsub('[\\"]', "\\%0"))) .. '"'
end

---A column says more than its cells show: its choices, and the type of cells that are all blank.
---@param row resource.Shape
---@param column resource.ColumnSurvey
local function apply_column(row, column)
  local field = row.fields[column.name]
  if column.is_spread or column.ref or not field and column.name:find(".", 1, true) then
    return
  end
  local kinds = {}
  for _, choice in ipairs(column.one_of or {}) do
    kinds[type(choice) == "string" and quote(choice) or LUA_TYPES[column.type]] = true
  end
  local own = shapes.of({})
  own.scalars = column.one_of and kinds or { [LUA_TYPES[column.type]] = true }
  if column.list then
    local list = shapes.of({ {} })
    list.items, list.item_key, own = own, "integer", list
  end
  own.is_optional = not field or field.is_optional
  row.fields[column.name] = own
end

---@param rows table
---@param sheet resource.SheetSurvey
---@return resource.Shape
local function shape_of_sheet(rows, sheet)
  local levels = sheet.key and #sheet.key or 1
  local shape = shapes.of({ rows }, levels)
  local row = shape
  for _ = 1, levels do
    -- Ids come and go, even if today's are 1 to n.
    row.is_list = row.is_list and not sheet.key
    row = row.entries or row.items or shapes.of({})
  end
  for _, column in ipairs(sheet.header > 0 and sheet.columns or {}) do
    apply_column(row, column)
  end
  return shape
end

---@param bare resource.Manager
---@param surveyor resource.Surveyor
---@param name string
---@return resource.Shape? shape Unless the file is only bytes.
local function shape_of_file(bare, surveyor, name)
  local spec = types.of_name(bare, name)
  local result = not spec.build and survey.file(surveyor, name) or {}
  if result.syntax == "raw" or result.syntax == "none" or result.syntax == "image" then
    return nil
  end
  local file, root = files.of(bare, "types", name)
  local tree = tables.copy_proxy(root)
  unloading.ask(bare, { file })
  local sheets = result.sheets or {}
  if sheets[1] and (spec.sheet or not sheets[1].name) then
    return shape_of_sheet(tree, sheets[1])
  elseif not sheets[1] then
    return shapes.of({ tree })
  end
  local by_name, shape = {}, shapes.of({ {} })
  for _, sheet in ipairs(sheets) do
    by_name[sheet.name] = sheet
  end
  for key, rows in next, tree do
    shape.fields[key] = by_name[key] and shape_of_sheet(rows, by_name[key]) or shapes.of({ rows })
  end
  return shape
end

---@param self resource.Annotator
---@param wanted string
---@return string
local function take_name(self, wanted)
  local stem = wanted:gsub("[^%w_.\128-\255]", "_")
  local name, count = stem, 1
  while self.is_taken[name] do
    count = count + 1
    name = stem .. "_" .. count
  end
  self.is_taken[name] = true
  return name
end

---Names every class at or below `shape`, and lists them.
---@param self resource.Annotator
---@param shape resource.Shape
---@param path string
---@param classes resource.Shape[]
local function name_classes(self, shape, path, classes)
  if next(shape.fields) ~= nil then
    self.names[shape] = self.names[shape] or take_name(self, path)
    classes[#classes + 1] = shape
  end
  for _, below in ipairs({ shape.items or false, shape.entries or false }) do
    if below then
      name_classes(self, below, path .. ".item", classes)
    end
  end
  for _, key in ipairs(shape.entries and {} or iteration.keys(shape.fields)) do
    name_classes(self, shape.fields[key], path .. "." .. core.escape(key), classes)
  end
end

local spell ---@type fun(self: resource.Annotator, shape: resource.Shape): string

---The type of the tables in a shape that has no fields.
---@param self resource.Annotator
---@param shape resource.Shape
---@return string
local function spell_container(self, shape)
  local parts = {}
  if shape.items then
    local item = spell(self, shape.items)
    parts[1] = not shape.is_list and ("table<%s, %s>"):format(shape.item_key, item)
      or (item:find('[|"]') and "(%s)[]" or "%s[]"):format(item)
  end
  parts[#parts + 1] = shape.entries and ("table<string, %s>"):format(spell(self, shape.entries))
  return parts[1] and table.concat(parts, "|") or "table"
end

---@param self resource.Annotator
---@param shape resource.Shape
---@return string
function spell(self, shape)
  local kinds = tables.shallow_copy(shape.scalars)
  kinds.integer = not kinds.number and kinds.integer or nil
  if shape.has_tables then
    kinds[self.names[shape] or spell_container(self, shape)] = true
  end
  for _, proxy in ipairs(shape.references) do
    local target = shapes.descend(self.roots[core.file_of(proxy).name], core.keys_of(proxy))
    kinds[self.names[target] or "table"] = true
  end
  return table.concat(iteration.keys(kinds), "|")
end

---@param self resource.Annotator
---@param shape resource.Shape
local function write_class(self, shape)
  local lines = self.lines
  -- As a field `[string]`, this would hide the types of the named fields.
  local parent = shape.entries and (": { [string]: %s }"):format(spell(self, shape.entries)) or ""
  lines[#lines + 1] = "\n---@class " .. self.names[shape] .. parent
  for _, key in ipairs(iteration.keys(shape.fields)) do
    local field = shape.fields[key]
    local is_word = key:find("^[%a_][%w_]*$") and not IS_RESERVED[key]
    local shown = is_word and key or "[" .. quote(key) .. "]"
    local mark = field.is_optional and "?" or ""
    lines[#lines + 1] = ("---@field %s%s %s"):format(shown, mark, spell(self, field))
  end
  if shape.items then
    lines[#lines + 1] = ("---@field [%s] %s"):format(shape.item_key, spell(self, shape.items))
  end
end

---The file declares the module too, so it works whether or not the editor knows the library.
---@param self resource.Annotator
---@param names string[] Of the files that have a type.
local function write_module(self, names)
  local lines = self.lines
  lines[#lines + 1] = "\n---@class resource\n---@field [string] any\nlocal resource = {}"
  for _, reader in ipairs(READERS) do
    lines[#lines + 1] = "\n---@param x any\n---@return table"
    for _, name in ipairs(names) do
      local kind = self.names[self.roots[name]]
      lines[#lines + 1] = ("---@overload fun(x: %s): %s"):format(quote(name), kind)
    end
    lines[#lines + 1] = ("function resource.%s(x%s) end"):format(
      reader,
      reader == "proxy" and ", ..." or ""
    )
  end
  lines[#lines + 1] = "\nreturn resource\n"
end

---@param self resource.Annotator
---@param names string[]
local function write_all(self, names)
  local classes = {}
  for _, name in ipairs(names) do
    local path = "data." .. name:gsub("%.[^./]*$", ""):gsub("/", ".")
    self.names[self.roots[name]] = take_name(self, path)
  end
  for _, name in ipairs(names) do
    classes[name] = {}
    name_classes(self, self.roots[name], self.names[self.roots[name]], classes[name])
  end
  for _, name in ipairs(names) do
    local root = self.roots[name]
    if classes[name][1] ~= root then
      table.insert(
        self.lines,
        ("\n---@alias %s %s"):format(self.names[root], spell_container(self, root))
      )
    end
    for _, shape in ipairs(classes[name]) do
      write_class(self, shape)
    end
  end
  write_module(self, names)
end

---@param manager resource.Manager
---@param scope resource.Scope
---@return string text, string[] failures Of the files that were left out.
return function(manager, scope)
  local bare = data.manager(manager, scope.mounts)
  local surveyor, may_be_code = survey.new(bare), selection.code_matcher(bare)
  local head =
    "---@meta resource\n-- Written by `resource types`. Run that again rather than edit this."
  local self = { roots = {}, names = {}, is_taken = {}, lines = { head } }
  local typed, failures = {}, {}
  for _, name in ipairs(scope.names) do
    -- What keys a loader's result has, only that loader knows.
    local has_loader = registry.find(manager.types.registry, name).load
    if not (has_loader or edits.is_project_name(name)) then
      local is_read, shape = data.attempt(shape_of_file, bare, surveyor, name)
      if is_read and shape then
        typed[#typed + 1], self.roots[name] = name, shape
      elseif not (is_read or may_be_code(name)) then
        failures[#failures + 1] = shape
      end
    end
  end
  write_all(self, typed)
  managers.close(bare)
  return table.concat(self.lines, "\n"), failures
end
