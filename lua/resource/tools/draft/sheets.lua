-- The key and the column types that a sheet's cells show.

local errors = require "resource.errors"

local sheets = {}

---@class resource.DraftColumn
---@field name string
---@field rule? string|{ list: string, separator: string } Absent if the cells leave it open.
---@field note? string

local IS_ID = { id = true, key = true }
local IS_ID_IF_FIRST = { name = true, code = true, identifier = true, ["编号"] = true }

---The column whose name says that it identifies the records.
---@param sheet resource.SheetSurvey
---@return resource.ColumnSurvey?
local function id_column(sheet)
  local first
  for _, column in ipairs(sheet.columns) do
    if IS_ID[column.name:lower()] then
      return column
    end
    first = first or column.name ~= "##" and not column.is_empty and column or nil
  end
  local name = first and first.name or ""
  local is_id = IS_ID_IF_FIRST[name:lower()] or name:find("[_ ]id$") or name:find("I[dD]$")
  return is_id and first or nil
end

---@param column resource.ColumnSurvey
---@return resource.DraftColumn?
local function draft_column(column)
  local name, list = column.name, column.looks_like
  if column.is_declared or column.is_empty or column.is_spread or name == "##" then
    return nil
  elseif list and list.separator ~= "," then
    return { name = name, rule = list }
  elseif list then
    -- `1,5` may be one number.
    local note = 'text; if these are lists, write { list = "%s", separator = "," }'
    return { name = name, note = note:format(list.list) }
  elseif column.has_odd_cells then
    -- To call it text would hide the mistake from `check`.
    return { name = name, note = "has text among its values; resource check names the cells" }
  end
  return { name = name, rule = column.type }
end

---@param rule resource.DraftRule
---@param sheet resource.SheetSurvey
---@param place string
---@param warnings string[]
local function describe_sheet(rule, sheet, place, warnings)
  local id, columns = id_column(sheet), {}
  if id and (id.type == "integer" or id.type == "string") and not (id.list or id.is_empty) then
    if id.is_unique and not (id.has_blanks or id.has_odd_cells) then
      rule.key = id.name
    elseif IS_ID[id.name:lower()] then
      rule.note = ("has no key, since %s has a blank, repeated or odd cell"):format(
        errors.show(id.name)
      )
      warnings[#warnings + 1] = ("%s: %s"):format(place, rule.note)
    end
  end
  for _, column in ipairs(sheet.columns) do
    columns[#columns + 1] = draft_column(column)
  end
  rule.listed_columns = columns[1] and columns
end

---@param rule resource.DraftRule
---@return table
local function options_of(rule)
  local options = { key = rule.key and { rule.key }, columns = {}, encoding = rule.encoding }
  for _, column in ipairs(rule.listed_columns or {}) do
    options.columns[column.name] = column.rule
  end
  for _, sheet in ipairs(rule.listed_sheets or {}) do
    options.sheets = options.sheets or {}
    options.sheets[sheet.name] = options_of(sheet)
  end
  return options
end

---Adds to `rule` what it can say of the sheets in the file `name`.
---@param rule resource.DraftRule
---@param name string
---@param found resource.Sniffed
---@param probe resource.Prober
---@param warnings string[]
function sheets.describe(rule, name, found, probe, warnings)
  for _, sheet in ipairs(found.sheets) do
    if not sheet.name then
      describe_sheet(rule, sheet, name, warnings)
    elseif sheet.header > 0 then
      local own = {}
      describe_sheet(own, sheet, ("%s: sheet %s"):format(name, errors.show(sheet.name)), warnings)
      if next(own) then
        own.name, rule.listed_sheets = sheet.name, rule.listed_sheets or {}
        table.insert(rule.listed_sheets, own)
      end
    end
  end
  local options = options_of(rule)
  options.syntax = found.syntax
  local fault = probe(name, options).faults[1]
  if fault then
    rule.key, rule.listed_columns, rule.listed_sheets = nil, nil, nil
    warnings[#warnings + 1] = fault .. " (so it has no key and no types here)"
  end
end

return sheets
