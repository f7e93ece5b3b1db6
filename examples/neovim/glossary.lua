-- A Neovim plugin: `:Define word` looks a word up in a data file that loads in the background and
-- follows edits. docs/hosts/neovim.md shows how to run it.

-- Plugins share one Lua state, so each takes a manager of its own.
local resource = require("resource").new()

local glossary = {}

local words = resource.proxy "glossary.json"

---@param word string
---@return string
function glossary.define(word)
  local status, message = resource.status(words)
  if status == "loading" then
    return "The glossary is still loading"
  elseif status == "failed" then
    return message
  end
  local entry = words[word]
  return entry and ("%s (%s): %s"):format(word, entry.kind, entry.meaning) or "No such word"
end

---@param folder string holds glossary.json
function glossary.setup(folder)
  resource.mount(folder)
  resource.watch(true)
  resource.request(words)

  -- A timer may fire where most of the editor's API is off limits, so the work is scheduled.
  local pump = vim.schedule_wrap(function()
    resource.update()
  end)
  local timer = (vim.uv or vim.loop).new_timer()
  timer:start(0, 50, pump)

  vim.api.nvim_create_user_command("Define", function(command)
    print(glossary.define(command.args))
  end, { nargs = 1 })
end

return glossary
