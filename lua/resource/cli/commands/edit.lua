local Overrides = require "resource.cli.overrides"
local core = require "resource.native"
local edit = require "resource.edit"
local keys = require "resource.patch.keys"
local proxies = require "resource.proxies"
local subject = require "resource.cli.subject"
local tables = require "resource.tables"
local usage = require "resource.cli.usage"

---Has each list in `changes` replace the list in `level`, as it would in a file.
---@param changes table
---@param level table|resource.Proxy
local function replace_lists(changes, level)
  level = tables.first_level(level)
  for _, key in ipairs(core.list_keys(changes)) do
    local value, old = changes[key], level[keys.existing(level, key)]
    if proxies.is_plain(value) and (proxies.is_plain(old) or proxies.is_proxy(old)) then
      if keys.is_list(value) and keys.is_list(tables.first_level(old)) then
        changes["$set"] = changes["$set"] or {}
        changes["$set"][key], changes[key] = value, nil
      else
        replace_lists(value, old)
      end
    end
  end
end

---@type resource.Command
return {
  name = "edit",
  operands = "PATH [path=value...]",
  summary = "change values in a JSON or TOML file, and keep its layout",
  details = [[
Changes values in the file itself, such as stats.hp=50 or 'tags=["big"]', and keeps its comments,
key order and spacing. In a variant it writes overrides. Values are given as for prefab. If one
change is refused, none is made.
]],
  options = {
    {
      name = "set",
      value = "PATH=VALUE",
      is_repeated = true,
      help = "add a key, or replace its value whole",
    },
    { name = "remove", value = "PATH", is_repeated = true, help = "remove a key" },
  },
  run = function(manager, operands, options)
    if not (operands[2] or options.set or options.remove) then
      usage.refuse("edit needs a change, such as stats.hp=50")
    end
    local proxy, bare = subject.open(manager, operands[1], math.huge)
    edit.save(bare, proxy, function(old, reader)
      local overrides = Overrides.new(reader, tables.first_level(old))
      for position = 2, #operands do
        overrides:change(operands[position])
      end
      for _, word in ipairs(options.set or {}) do
        overrides:set(word)
      end
      for _, path in ipairs(options.remove or {}) do
        overrides:remove(path)
      end
      replace_lists(overrides.written, old)
      return overrides.written
    end)
    return 0
  end,
}
