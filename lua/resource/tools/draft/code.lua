-- Tells a folder's Lua data from its code.

local compat = require "resource.compat"
local sniff = require "resource.tools.draft.sniff"

local code = {}

---`""`, and then each folder on the way to `name`, with its slash.
---@param name string
---@return string[]
local function folders_of(name)
  local folders = { "" }
  for after in name:gmatch("/()") do
    folders[#folders + 1] = name:sub(1, after - 1)
  end
  return folders
end

---What does not compile either is more likely data with a mistake. Nothing is run.
---@param probe resource.Prober
---@param name string
---@return boolean
local function compiles(probe, name)
  local text = sniff.bytes(probe, name):gsub("^\239\187\191", ""):gsub("^#[^\n]*", "")
  return text:byte() == 27 or not compat.load or compat.load(text, "=") ~= nil
end

---If there is code, adds a rule for each folder whose Lua is all data, and sets `draft.only`.
---@param draft resource.Draft
---@param list string[] The `.lua` files.
---@param probe resource.Prober
---@param converted string[] Globs of the other data.
function code.set_apart(draft, list, probe, converted)
  local has_code, data = {}, {}
  for _, name in ipairs(list) do
    local fault = probe(name, {}).faults[1]
    if not fault then
      data[#data + 1], draft.data[#draft.data + 1] = name, name
    elseif compiles(probe, name) then
      draft.code[#draft.code + 1] = name
      draft.is_game = draft.is_game or name == "main.lua"
      for _, folder in ipairs(folders_of(name)) do
        has_code[folder] = true
      end
    else
      table.insert(draft.warnings, fault)
    end
  end
  local has_rule = {}
  for _, name in ipairs(has_code[""] and data or {}) do
    for _, folder in ipairs(folders_of(name)) do
      if not has_code[folder] then
        local glob = folder .. "**/*.lua"
        if not has_rule[glob] then
          has_rule[glob], converted[#converted + 1] = true, glob
          table.insert(draft.rules, { glob = glob, syntax = "lua" })
        end
        break
      end
    end
  end
  draft.only = has_code[""] and converted
end

return code
