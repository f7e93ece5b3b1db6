local core = require "resource.tools.native"
local data = require "resource.tools.data"
local errors = require "resource.errors"
local expand = require "resource.expand"
local iteration = require "resource.iteration"
local output = require "resource.cli.output"
local prefab = require "resource.prefab"
local proxies = require "resource.proxies"
local subject = require "resource.cli.subject"
local tables = require "resource.tables"

---A file without one is printed as it is stored, with numbers that this Lua may not have.
---@param proxy resource.Proxy
---@return boolean
local function has_prefab(proxy)
  local store = subject.stored(core.file_of(proxy).root)
  return select(2, core.audit(store)) and true or false
end

---Flattens the whole file if it can, as the keys may be ones that it inherits. In a file of many
---prefabs, another's fault is no reason to fail.
---@param manager resource.Manager
---@param proxy resource.Proxy
---@return resource.Store, string keys
local function resolved(manager, proxy)
  local root = core.file_of(proxy).root
  local is_whole, value = data.attempt(prefab.flatten, manager, root)
  if not is_whole then
    value = prefab.flatten(manager, root["$prefab"] and root or proxy)
  end
  for _, key in ipairs(is_whole and core.keys_of(proxy) or {}) do
    local level = proxies.is_proxy(value) and tables.first_level(value)
      or proxies.is_plain(value) and value
      or {}
    if level[key] == nil then
      local cause = subject.describe_absent(key, iteration.keys(level))
      errors.raise("%s: %s", proxies.path(proxy), cause)
    end
    value = level[key]
  end
  return errors.check(core.store({ value }, expand.to_reference)), "1"
end

---@type resource.Command
return {
  name = "dump",
  operands = "PATH",
  summary = "print a file, or a part of it",
  details = [[
Prints a file in any syntax, or the part of it after a colon, as in items.csv:3.stats.
A blob is shown by its size.
]],
  options = {
    {
      name = "as",
      value = "lua|json",
      choices = { "lua", "json" },
      help = "the syntax to print; lua by default",
    },
    { name = "resolve", help = "flatten a prefab, as instantiate would" },
  },
  run = function(manager, operands, options)
    local proxy, bare = subject.open(manager, operands[1], options.resolve and math.huge)
    local store, keys
    if options.resolve and has_prefab(proxy) then
      store, keys = resolved(bare, proxy)
    else
      store, keys = subject.stored(proxy)
    end
    local text, cause = core.text_of(store, keys, options.as or "lua")
    output.raw(text or errors.raise("%s: %s", operands[1], cause))
    return 0
  end,
}
