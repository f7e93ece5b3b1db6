-- Finds the syntax and the options with which a file reads.

local core = require "resource.native"
local names = require "resource.tools.names"
local proxies = require "resource.proxies"
local selection = require "resource.tools.selection"

local sniff = {}

---Surveys a file with these options, as under a project file unless they say otherwise.
---@alias resource.Prober fun(name: string, spec: table): resource.Survey, resource.NativeSurvey

---@class resource.Sniffed
---@field syntax? resource.Syntax Absent if none reads it.
---@field encoding? string
---@field header? integer
---@field sheets? resource.SheetSurvey[]
---@field is_binary? boolean

-- Text that one of these reads was written in it. YAML and sheets read nearly anything.
local STRICT = { "json", "lua", "toml" }

local HEAD_SIZE = 4096

---@param native resource.NativeSurvey
---@return table tree Empty if there is none.
local function tree_of(native)
  local store = native:store()
  local tree = store and core.copy_store(store, tostring)
  core.release(store)
  return tree or {}
end

---The start of a file, or all of it.
---@param probe resource.Prober
---@param name string
---@param size? integer
---@return string
function sniff.bytes(probe, name, size)
  local bytes = tree_of(select(2, probe(name, { syntax = "raw" }))).bytes
  return core.is_blob(bytes) and bytes:string(1, size or #bytes) or ""
end

---@param sheets resource.SheetSurvey[]
---@return boolean
local function is_all_numbers(sheets)
  for _, column in ipairs(sheets[1].columns) do
    if not column.is_empty and column.type ~= "integer" and column.type ~= "float" then
      return false
    end
  end
  return true
end

---@param probe resource.Prober
---@param name string
---@param syntax resource.Syntax
---@return resource.Sniffed?, resource.NativeSurvey?
local function try(probe, name, syntax)
  local options = { syntax = syntax }
  local result, native = probe(name, options)
  if result.faults[1] and syntax ~= "lua" then
    -- Only without a project file is an encoding guessed.
    options.encoding = probe(name, { syntax = syntax, in_project = false }).encoding
    if options.encoding then
      result, native = probe(name, options)
    end
  end
  if result.faults[1] and (syntax == "csv" or syntax == "tsv") then
    -- A grid of numbers, such as a layer of tiles, has no header.
    options.header = 0
    local grid = probe(name, options)
    result = not grid.faults[1] and grid.sheets[1] and is_all_numbers(grid.sheets) and grid
      or result
  end
  if result.faults[1] then
    return nil
  end
  options.syntax, options.sheets = result.syntax, result.sheets
  return options, native
end

---@param tree table
---@return boolean
local function is_nested(tree)
  for _, value in next, tree do
    if proxies.is_plain(value) then
      return true
    end
  end
  return false
end

---@param head string
---@return boolean
local function has_tab_columns(head)
  local first, second = head:match("^([^\t\r\n][^\r\n]*)\r?\n([^\r\n]+)")
  local count = first and select(2, first:gsub("\t", ""))
  return first ~= nil and count > 0 and count == select(2, second:gsub("\t", ""))
end

---@param probe resource.Prober
---@param name string
---@param head string
---@param usual? resource.Syntax
---@return resource.Sniffed?
local function by_content(probe, name, head, usual)
  for _, syntax in ipairs(STRICT) do
    local found, native = try(probe, name, syntax)
    if native and next(tree_of(native)) ~= nil then
      return found
    end
  end
  if usual then
    return nil
  elseif head:find("<map%s[^>]*tilewidth") and core.syntax_of("tmx", true) then
    return (try(probe, name, "tiled"))
  elseif has_tab_columns(head) then
    return (try(probe, name, "tsv"))
  elseif names.extension(name):lower() ~= ".txt" then
    local found, native = try(probe, name, "yaml")
    return native and is_nested(tree_of(native)) and found or nil
  end
end

---@param probe resource.Prober
---@param name string
---@return resource.Sniffed
function sniff.file(probe, name)
  local usual = core.syntax_of(names.extension(name):sub(2), true)
  local found = try(probe, name, usual or "raw")
  if found and found.syntax ~= "raw" then
    return found
  elseif selection.is_sheet(usual) or usual == "aseprite" or usual == "binary" then
    -- Windows has `.res` files of its own.
    return { is_binary = usual == "binary" }
  end
  local head = sniff.bytes(probe, name, HEAD_SIZE)
  local is_binary = head:find("%z") ~= nil and not head:find("^[\254\255][\254\255]")
  return not is_binary and by_content(probe, name, head, usual) or { is_binary = is_binary }
end

return sniff
