-- The text of a draft.

local core = require "resource.tools.native"

local HEAD = [[
# How this game's files are read, by the game and the command alike. Test it with: resource check
#
# A column may say more than its type:
#   kind = { one_of = ["weapon", "potion"] }
#   level = { type = "integer", min = 1, max = 100, default = 1 }
#   drops = { list = "integer", separator = "|", key_of = "items.csv" }
#   icon = "file"

project = 1]]

local OF_CODE = [[
[pack]
# These files are converted, and the rest is stored as it is. Lua there may be code.]]

local OF_GAME = OF_CODE
  .. "\n# Only resource can read a converted file, so take in those that the game reads through it."

local OPTIONS = { "syntax", "encoding", "header", "key" }

---@param text string
---@return string
local function quote(text)
  local escaped = text:gsub('[\\"]', "\\%0"):gsub("[%z\1-\31\127]", function(control)
    return ("\\u%04X"):format(control:byte())
  end)
  return '"' .. escaped .. '"'
end

---@param key string
---@return string
local function spell_key(key)
  return key:find("^[A-Za-z0-9_-]+$") and key or quote(key)
end

---@param value string|integer|{ list: string, separator: string }
---@return string
local function spell(value)
  if type(value) == "table" then
    return ("{ list = %s, separator = %s }"):format(quote(value.list), quote(value.separator))
  end
  return type(value) == "string" and quote(value) or ("%d"):format(value)
end

---@param lines string[]
---@param path string
---@param rule resource.DraftRule
local function add_rule(lines, path, rule)
  local own = { rule.note and "# It " .. core.escape(rule.note) .. "." }
  for _, option in ipairs(OPTIONS) do
    own[#own + 1] = rule[option] and ("%s = %s"):format(option, spell(rule[option]))
  end
  lines[#lines + 1] = own[1] and ("\n[%s]\n%s"):format(path, table.concat(own, "\n"))
  lines[#lines + 1] = rule.listed_columns and ("\n[%s.columns]"):format(path)
  for _, column in ipairs(rule.listed_columns or {}) do
    local key = spell_key(column.name)
    lines[#lines + 1] = column.rule and ("%s = %s"):format(key, spell(column.rule))
      or ("# %s: %s"):format(key, column.note)
  end
  for _, sheet in ipairs(rule.listed_sheets or {}) do
    add_rule(lines, path .. ".sheets." .. spell_key(sheet.name), sheet)
  end
end

---@param draft resource.Draft
---@return string
return function(draft)
  local lines = { HEAD }
  for _, rule in ipairs(draft.rules) do
    add_rule(lines, "files." .. quote(rule.glob), rule)
  end
  if draft.only then
    local is_offered = draft.is_game and draft.only[1]
    lines[#lines + 1] = "\n" .. (is_offered and OF_GAME or OF_CODE) .. "\nonly = ["
    for _, glob in ipairs(draft.only) do
      lines[#lines + 1] = (is_offered and "  # %s," or "  %s,"):format(quote(glob))
    end
    lines[#lines + 1] = "]"
  end
  return table.concat(lines, "\n") .. "\n"
end
