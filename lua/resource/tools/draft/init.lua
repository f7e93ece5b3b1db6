-- `init`: drafts a project file that fits the files of a folder.

local code = require "resource.tools.draft.code"
local core = require "resource.tools.native"
local errors = require "resource.errors"
local names = require "resource.tools.names"
local registry = require "resource.registry"
local sheets = require "resource.tools.draft.sheets"
local sniff = require "resource.tools.draft.sniff"
local tops = require "resource.tops"
local types = require "resource.types"
local write_toml = require "resource.tools.draft.toml"

---@class resource.DraftRule: resource.TypeSpec
---@field glob? string Absent for a sheet of a workbook, which has a `name`.
---@field name? string
---@field note? string
---@field listed_columns? resource.DraftColumn[] In the sheet's order.
---@field listed_sheets? resource.DraftRule[]

---@class resource.Draft
---@field rules resource.DraftRule[]
---@field only? string[] For `[pack]`, if there is code.
---@field is_game? boolean Whether the folder is a whole LÖVE game.
---@field data string[] The files that read as data.
---@field code string[]
---@field raw string[] Those that no syntax reads, less media.
---@field warnings string[]
---@field text string

-- These say nothing of what a file holds, so each such file gets a rule of its own.
local IS_GENERIC = { [""] = true }
for extension in ("bin cfg conf dat data ini txt xml"):gmatch("%S+") do
  IS_GENERIC["." .. extension] = true
end

---@param manager resource.Manager
---@param mounted resource.Mounted
---@return resource.Prober
local function new_prober(manager, mounted)
  local io = tops.new_io({ mounted })
  return function(name, spec)
    spec.in_project = spec.in_project ~= false
    local options = types.options(manager, { options = errors.check(registry.read_options(spec)) })
    local native = core.survey(io, manager.host, name, options, true)
    return native:result(), native
  end
end

---Gives the glob of one file alone. Without a slash it would take its namesakes in other folders.
---@param list string[]
---@return fun(name: string): string
local function glob_maker(list)
  local is_deeper = {}
  for _, name in ipairs(list) do
    for part in name:gmatch("/([^/]+)") do
      is_deeper[part] = true
    end
  end
  return function(name)
    return is_deeper[name] and "/" .. name or name
  end
end

---The syntax for all files of one extension.
---@param extension string
---@param found resource.Sniffed[]
---@return resource.Syntax
local function common_syntax(extension, found)
  local usual, counts, binary = core.syntax_of(extension:sub(2), true), {}, 0
  for _, own in ipairs(found) do
    counts[own.syntax or "raw"] = (counts[own.syntax or "raw"] or 0) + 1
    binary = binary + (own.is_binary and 1 or 0)
  end
  if usual and (counts[usual] or counts.binary) then
    return usual
  end
  for syntax, count in next, IS_GENERIC[extension:lower()] and {} or counts do
    if 2 * count > #found and syntax ~= "raw" then
      return syntax
    end
  end
  -- Text that its usual syntax refuses has a mistake, which `check` should report.
  return binary < #found and usual or "raw"
end

---@class resource.Drafter
---@field draft resource.Draft
---@field probe resource.Prober
---@field glob_of fun(name: string): string
---@field converted string[] Globs of the data that is not Lua source.

---@param self resource.Drafter
---@param name string
---@param found resource.Sniffed
---@param common resource.Syntax
local function add_file(self, name, found, common)
  local draft = self.draft
  if not found.syntax then
    table.insert(
      common == "raw" and draft.raw or draft.warnings,
      common == "raw" and name or self.probe(name, { syntax = common }).faults[1]
    )
    return
  end
  local is_apart = found.syntax ~= common and found.syntax ~= "binary"
  ---@type resource.DraftRule
  local rule = { syntax = is_apart and found.syntax or nil }
  rule.encoding, rule.header = found.encoding, found.header
  if found.encoding then
    local message = "%s: the encoding %s is a guess; look at the text, or save it as UTF-8"
    table.insert(draft.warnings, message:format(name, errors.show(found.encoding)))
  end
  if found.sheets and found.header ~= 0 then
    sheets.describe(rule, name, found, self.probe, draft.warnings)
  end
  table.insert(draft.data, name)
  if next(rule) then
    rule.glob = self.glob_of(name)
    table.insert(draft.rules, rule)
    self.converted[#self.converted + 1] = common == "raw" and rule.glob or nil
  end
end

---@param self resource.Drafter
---@param group { extension: string, [integer]: string }
local function add_extension(self, group)
  local draft, found = self.draft, {}
  for position, name in ipairs(group) do
    found[position] = sniff.file(self.probe, name)
  end
  local common, glob = common_syntax(group.extension, found), "*" .. group.extension
  if group.extension ~= "" and common ~= core.syntax_of(group.extension:sub(2), true) then
    table.insert(draft.rules, { glob = glob, syntax = common })
  end
  self.converted[#self.converted + 1] = common ~= "raw" and glob or nil
  for position, name in ipairs(group) do
    add_file(self, name, found[position], common)
    if group.extension == "" and not found[position].syntax then
      table.insert(draft.rules, { glob = self.glob_of(name), syntax = "raw" })
    end
  end
end

---Whether the game's `register` calls say anything of a file, which a rule could then disturb.
---@param manager resource.Manager
---@param name string
---@return boolean
local function is_registered(manager, name)
  return #core.list_keys(registry.find(manager.types.registry, name, true)) > 1
end

---@param manager resource.Manager
---@param mounted resource.Mounted
---@param list string[] Its files.
---@return resource.Draft
return function(manager, mounted, list)
  local draft = { rules = {}, data = {}, code = {}, raw = {}, warnings = {} }
  local probe = new_prober(manager, mounted)
  local self = { draft = draft, probe = probe, glob_of = glob_maker(list), converted = {} }
  local lua, others = {}, {}
  for _, name in ipairs(list) do
    if core.parse_path(name) ~= name then
      table.insert(draft.warnings, names.refusal(name))
    elseif not (names.is_media(name) or is_registered(manager, name)) then
      table.insert(name:find("%.lua$") and lua or others, name)
    end
  end
  for _, group in ipairs(names.by_extension(others)) do
    add_extension(self, group)
  end
  code.set_apart(draft, lua, probe, self.converted)
  draft.text = write_toml(draft)
  return draft
end
