-- The `resource` command: reads the call, runs it, and exits.

local require = require "resource.modules"

local core = require "resource.tools.native"
local errors = require "resource.errors"
local mounts = require "resource.mounts"
local output = require "resource.cli.output"
local places = require "resource.tools.places"
local resource = require "resource"
local setup = require "resource.cli.setup"
local usage = require "resource.cli.usage"

---@type resource.Command[]
local COMMANDS = {
  require "resource.cli.commands.init_project",
  require "resource.cli.commands.pack",
  require "resource.cli.commands.dump",
  require "resource.cli.commands.inspect",
  require "resource.cli.commands.check",
  require "resource.cli.commands.diff",
  require "resource.cli.commands.edit",
  require "resource.cli.commands.uses",
  require "resource.cli.commands.types",
  (require "resource.cli.commands.prefab"),
}

local SUCCESS, FAILURE, WRONG_CALL = 0, 1, 2

---@param words string[]
---@param call resource.Call
---@return integer status
local function run(words, call)
  usage.parse(words, COMMANDS, call)
  local command, options = call.command, call.options
  if options.help or options.version then
    local version = ("resource %s\n"):format(resource._VERSION)
    output.raw(options.help and usage.help(COMMANDS, command) or version)
    return SUCCESS
  elseif not command then
    io.stderr:write(usage.help(COMMANDS))
    return WRONG_CALL
  end
  usage.check_operands(command, call.operands)
  -- The game's `register` calls go to the default manager, which any of its proxies leads to.
  local manager = core.file_of(resource.proxy("any")).manager
  options.inputs = setup(options.require or {})
  for _, source in ipairs(options.mount or {}) do
    mounts.apply(manager, places.on_top(manager, places.require_container(manager, source)))
  end
  return command.run(manager, call.operands, options)
end

---@param words string[]
return function(words)
  core.survive_failed_writes()
  local call = { operands = {}, options = {} }
  local is_ok, result = pcall(run, words, call)
  local failure = output.finish()
  if not is_ok and type(result) == "table" and result.wrong_call then
    output.complain(result.wrong_call)
    output.complain(
      ("see resource %s--help"):format(call.command and call.command.name .. " " or "")
    )
    result = WRONG_CALL
  elseif not is_ok or failure then
    output.complain(is_ok and "cannot write the output: " .. failure or errors.text_of(result))
    result = FAILURE
  end
  os.exit(result)
end
