-- Reads a command line, and describes the right one.

local errors = require "resource.errors"

local usage = {}

---@class resource.CliOption
---@field name string Without the dashes.
---@field value? string What its value is called, if it takes one.
---@field choices? string[]
---@field is_repeated? boolean
---@field help string

---@class resource.Command
---@field name string
---@field operands string As the help shows them. Those in brackets may be left out.
---@field summary string
---@field details string
---@field options resource.CliOption[]
---Returns the exit status, and raises a message for status 1.
---@field run fun(manager: resource.Manager, operands: string[], options: table): integer

---@type resource.CliOption[]
local COMMON = {
  {
    name = "require",
    value = "FILE",
    is_repeated = true,
    help = "run the Lua file that registers the game's types first",
  },
  {
    name = "mount",
    value = "SOURCE",
    is_repeated = true,
    help = "a folder or a zip that names count from; later ones shadow earlier ones",
  },
  { name = "help", help = "show this help" },
  { name = "version", help = "show the version" },
}

local SHORT = { ["-h"] = "--help", ["-V"] = "--version" }

---Raises what ends the command with status 2.
---@param message string
---@param ... any
function usage.refuse(message, ...)
  error({ wrong_call = message:format(...) })
end

---@param command? resource.Command
---@return resource.CliOption[]
local function options_of(command)
  local all = {}
  for _, list in ipairs({ command and command.options or {}, COMMON }) do
    for _, option in ipairs(list) do
      all[#all + 1] = option
    end
  end
  return all
end

---@generic T: { name: string }
---@param kind string
---@param word string
---@param list T[]
---@param prefix string
---@return T?
local function find(kind, word, list, prefix)
  local names = {}
  for position, entry in ipairs(list) do
    names[position] = prefix .. entry.name
    if names[position] == word then
      return entry
    end
  end
  return usage.refuse("unknown %s %s%s", kind, errors.show(word), errors.suggest(word, names))
end

---@param options table
---@param option resource.CliOption
---@param value? string
local function set(options, option, value)
  local name, choices = option.name, option.choices
  if (value ~= nil) ~= (option.value ~= nil) then
    usage.refuse("--%s %s", name, value and "takes no value" or "needs a value: " .. option.value)
  elseif choices then
    local entries = {}
    for position, choice in ipairs(choices) do
      entries[position] = { name = choice }
    end
    find(("value for --%s (%s):"):format(name, option.value), value or "", entries, "")
  end
  if option.is_repeated then
    options[name] = options[name] or {}
    table.insert(options[name], value)
  else
    options[name] = value or true
  end
end

---@class resource.Call
---@field command? resource.Command
---@field operands string[]
---@field options table

---Options may come anywhere before `--`, though a command's own only after its name.
---@param words string[]
---@param commands resource.Command[]
---@param call resource.Call Is filled as far as the words are right.
function usage.parse(words, commands, call)
  local position, takes_options = 1, true
  while words[position] do
    local word = takes_options and SHORT[words[position]] or words[position]
    if takes_options and word == "--" then
      takes_options = false
    elseif takes_options and word:find("^%-[^%d]") then
      local name, value = word:match("^([^=]*)=(.*)$")
      local option = find("option", name or word, options_of(call.command), "--")
      ---@cast option -nil
      if option.value and not value then
        position = position + 1
        value = words[position]
      end
      set(call.options, option, value)
    elseif call.command then
      call.operands[#call.operands + 1] = word
    elseif word == "help" then
      call.options.help = true
    else
      call.command = find("command", word, commands, "")
    end
    position = position + 1
  end
end

---@param command resource.Command
---@param operands string[]
function usage.check_operands(command, operands)
  local most = 0
  for operand in command.operands:gmatch("%S+") do
    most = operand:find("...", 1, true) and math.huge or most + 1
    if operand:find("^%u") and (operands[most] or "") == "" then
      usage.refuse("%s needs %s", command.name, operand)
    end
  end
  if #operands > most then
    local extra = errors.show(operands[most + 1])
    usage.refuse("%s takes %s, so %s is one too many", command.name, command.operands, extra)
  end
end

---@param lines string[]
---@param rows string[][]
local function add_table(lines, rows)
  local width = 0
  for _, row in ipairs(rows) do
    width = math.max(width, #row[1])
  end
  for _, row in ipairs(rows) do
    lines[#lines + 1] = "  " .. row[1] .. (" "):rep(width - #row[1] + 2) .. row[2]
  end
end

local ABOUT = [[
Usage: resource COMMAND [options]

Packs, checks and shows game data. "resource COMMAND --help" says more of each command.

Commands:]]

local FOOTER = [[

A file may be inside a zip, as in game.zip/items.json.
The exit status is 0 for success, 1 for a finding or a failure, and 2 for a wrong call.
]]

---@param commands resource.Command[]
---@param command? resource.Command
---@return string
function usage.help(commands, command)
  local lines, rows = { ABOUT }, {}
  if command then
    local head = "Usage: resource %s %s [options]\n\n%s"
    lines[1] = head:format(command.name, command.operands, (command.details:gsub("\n$", "")))
  else
    for position, own in ipairs(commands) do
      rows[position] = { own.name .. " " .. own.operands, own.summary }
    end
    add_table(lines, rows)
  end
  lines[#lines + 1], rows = "\nOptions:", {}
  for position, option in ipairs(options_of(command)) do
    local value = option.value and " " .. option.value or ""
    rows[position] = { "--" .. option.name .. value, option.help }
  end
  add_table(lines, rows)
  lines[#lines + 1] = FOOTER
  return table.concat(lines, "\n")
end

return usage
