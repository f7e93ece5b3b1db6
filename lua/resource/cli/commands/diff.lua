local core = require "resource.tools.native"
local data = require "resource.tools.data"
local errors = require "resource.errors"
local files = require "resource.files"
local output = require "resource.cli.output"
local places = require "resource.tools.places"
local proxies = require "resource.proxies"
local selection = require "resource.tools.selection"
local subject = require "resource.cli.subject"
local tops = require "resource.tops"
local unloading = require "resource.unloading"
local usage = require "resource.cli.usage"

---Prints a line for each difference, and returns whether there was any.
---@param old_proxy resource.Proxy
---@param new_proxy resource.Proxy
---@param name? string What the paths start with.
---@return boolean
local function compare(old_proxy, new_proxy, name)
  local old_store, old_keys = subject.stored(old_proxy)
  local new_store, new_keys = subject.stored(new_proxy)
  local differs = false
  local is_done, cause = core.diff(
    old_store,
    old_keys,
    new_store,
    new_keys,
    function(keys, old, new)
      local path = name and name .. ":" .. keys or keys == "" and "(value)" or keys
      differs = true
      if old and new then
        return output.line(("~ %s: %s -> %s"):format(path, old, new))
      end
      return output.line(("%s %s: %s"):format(old and "-" or "+", path, old or new))
    end
  )
  if not is_done then
    local damaged = core.audit(old_store) and new_proxy or old_proxy
    errors.raise("%s: %s", proxies.path(damaged), cause)
  end
  return differs
end

---@param old resource.Manager
---@param new resource.Manager
---@param name string
---@return boolean
local function compare_files(old, new, name)
  local old_root, new_root = files.proxy(old, "diff", name), files.proxy(new, "diff", name)
  local is_ok, result = pcall(compare, old_root, new_root, name)
  unloading.ask(old, { core.file_of(old_root) })
  unloading.ask(new, { core.file_of(new_root) })
  if is_ok then
    return result
  end
  -- Scripts are no data, but equal bytes are equal.
  local digest = core.digest_file(old.io, old.host, name)
  if digest and digest == core.digest_file(new.io, new.host, name) then
    return false
  end
  output.line(("! %s"):format(errors.text_of(result)))
  return true
end

---@param manager resource.Manager
---@param containers resource.Mounted[]
---@return boolean
local function compare_containers(manager, containers)
  local sides, names, has = {}, {}, { {}, {} }
  for side, mounted in ipairs(containers) do
    sides[side] = data.manager(manager, places.on_top(manager, mounted))
    for _, name in ipairs(errors.check(tops.new_io({ mounted }):list(manager.host, ""))) do
      if not selection.is_hidden(name) then
        names[#names + 1] = not has[1][name] and name or nil
        has[side][name] = true
      end
    end
  end
  table.sort(names)
  local differs = false
  for _, name in ipairs(names) do
    if has[1][name] and has[2][name] then
      differs = compare_files(sides[1], sides[2], name) or differs
    else
      output.line((has[1][name] and "- " or "+ ") .. name)
      differs = true
    end
  end
  return differs
end

---@type resource.Command
return {
  name = "diff",
  operands = "A B",
  summary = "list the paths whose values differ",
  details = [[
Compares the values of two files or parts of files, in any syntaxes, or of two folders or zips.
Prints "~ path: old -> new", "- path: old" or "+ path: new", and exits with 1 if it printed any.
]],
  options = {},
  run = function(manager, operands)
    local old = places.container_with_rules(manager, places.resolve(operands[1]))
    local new = places.container_with_rules(manager, places.resolve(operands[2]))
    if old and new then
      return compare_containers(manager, { old, new }) and 1 or 0
    end
    local old_proxy = not old and subject.open(manager, operands[1])
    local new_proxy = not new and subject.open(manager, operands[2])
    if not (old_proxy and new_proxy) then
      usage.refuse("diff takes two files, or two folders or zips")
    end
    return compare(old_proxy --[[@as table]], new_proxy --[[@as table]]) and 1 or 0
  end,
}
