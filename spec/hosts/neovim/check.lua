-- Drives the Neovim example. Only its timer calls `update`.
local function define(word)
  return vim.trim(vim.fn.execute("Define " .. word))
end

local function eventually(what, word, text)
  local function defined()
    return define(word):find(text, 1, true) ~= nil
  end
  assert(vim.wait(30000, defined, 10), what .. ": got " .. define(word))
  io.write("ok: ", what, "\n")
end

local function check()
  require("glossary").setup "assets"
  assert(define "prefab" == "The glossary is still loading")
  eventually("the timer finishes a background load", "prefab", "entities are made")

  vim.cmd "silent edit assets/glossary.json"
  vim.cmd "silent %s/entities are made/monsters are stamped/"
  vim.cmd "silent write"
  eventually("saving the file in the editor reloads it", "prefab", "monsters are stamped")

  local resource = require "resource"
  resource.mount "assets"
  local entry = resource.proxy "glossary.json:evict"
  assert(not pcall(vim.api.nvim_set_var, "entry", entry), "the API took a proxy")
  assert(not pcall(vim.json.encode, entry), "vim.json took a proxy")
  vim.api.nvim_set_var("entry", resource.plain(entry))
  assert(vim.fn.eval "g:entry.kind" == "verb")
  io.write "ok: the editor's API refuses a proxy and takes its plain table\n"

  -- Neovim is about to quit with these in flight.
  for index = 1, 200 do
    vim.fn.writefile({ "[", ("1,"):rep(20000), "1]" }, ("assets/%d.json"):format(index))
  end
  resource.request(resource.list())
end

local passed, message = xpcall(check, debug.traceback)
if not passed then
  io.stderr:write(message, "\n")
end
vim.cmd(passed and "qall!" or "cquit")
