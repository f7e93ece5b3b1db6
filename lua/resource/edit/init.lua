-- `edit`: changes that go into a source file. `docs/editors.md` has the rules.
--
-- The changes are merged into what the source means now, `rewrite` says what it must then say, and
-- `steps` how to get there. The new text is read back before it is saved.

local access = require "resource.access"
local arguments = require "resource.arguments"
local calls = require "resource.calls"
local controls = require "resource.controls"
local core = require "resource.native"
local definitions = require "resource.prefab.definitions"
local errors = require "resource.errors"
local expand = require "resource.expand"
local files = require "resource.files"
local jobs = require "resource.patch.jobs"
local managers = require "resource.manager"
local merge = require "resource.patch.merge"
local mounts = require "resource.mounts"
local proxies = require "resource.proxies"
local resolver = require "resource.prefab.resolver"
local rewrite = require "resource.edit.rewrite"
local steps = require "resource.edit.steps"
local tables = require "resource.tables"
local types = require "resource.types"
local views = require "resource.views"

local edit = {}

local IS_EDITABLE = { json = true, toml = true }

---A source, as a manager of its own reads it: without hooks, and with its nulls.
---@class resource.Source
---@field manager resource.Manager
---@field resolver resource.Resolver
---@field top resource.Proxy The table that is edited, or the outermost variant around it.
---@field below any[] The keys from there to that table.

---@param result any
---@param message? string
---@return any
local function check(result, message)
  return result or errors.raise("edit: %s", message)
end

---The file that holds what `x` stands for, and the keys to it. A variant need not have those keys.
---@param manager resource.Manager
---@param x resource.Target
---@return resource.File, any[]
local function locate(manager, x)
  local file, proxy = files.of(manager, "edit", x)
  local original = views.resolved_from(file.name)
  if original then
    proxy = proxies.descend(files.proxy(manager, "edit", original), core.keys_of(proxy))
  end
  if core.parent_of(proxy) then
    proxy = select(2, access.follow(core.locate, proxy, access.demand))
  end
  return core.file_of(proxy), core.keys_of(proxy)
end

---@param bare resource.Manager
---@param name string
---@param trail any[]
---@return resource.Source
local function open(bare, name, trail)
  local top, below = files.proxy(bare, "edit", name), tables.shallow_copy(trail)
  access.require(top)
  while below[1] ~= nil and top[definitions.KEY] == nil do
    top = access.require(core.child(top, table.remove(below, 1)))
  end
  return { manager = bare, resolver = resolver.new(bare), top = top, below = below }
end

---Calls `work` with the file as it would be if it held `bytes`.
---@param file resource.File
---@param trail any[]
---@param bytes string
---@param work fun(source: resource.Source): any
---@return any
local function with_source(file, trail, bytes, work)
  local manager = file.manager
  local bare = require("resource.tools.data").manager(manager, manager.mounts)
  local is_ok, result = core.protect(function()
    local spec = arguments.entries(types.of_name(bare, file.name))
    spec.build, spec.null = nil, "keep"
    bare.types.registry.specs["/" .. file.name:lower()] = spec
    types.forget(bare)
    mounts.mount(bare, {
      read = function(name)
        return name == file.name and bytes or nil
      end,
    })
    return work(open(bare, file.name, trail))
  end)
  managers.close(bare)
  if not is_ok then
    error(result, 0)
  end
  return result
end

---@param source resource.Source
---@return table
local function meaning_of(source)
  return resolver.resolve(source.resolver, source.top).tree
end

---@param source resource.Source
---@return table|resource.Proxy
local function table_in(source)
  local level = meaning_of(source)
  for position, key in ipairs(source.below) do
    level = level[key]
    if not (proxies.is_plain(level) or proxies.is_proxy(level)) then
      local path = proxies.path(source.top, jobs.join({}, source.below, position))
      errors.raise("edit: %s: there is no such table", path)
    end
  end
  return level
end

---@param source resource.Source
---@param changes table|resource.Proxy
---@return resource.EditStep[], table meant
local function plan(source, changes)
  local job, given = jobs.begin("edit", "the changes", changes)
  local name, is_merged = core.file_of(source.top).name, {}
  job.base, job.base_depth = source.top, #job.trail
  job.make_child = definitions.child_maker(source.manager, function(named)
    return resolver.resolve(source.resolver, named).tree
  end)
  function job.on_copy(level)
    is_merged[level] = true
  end
  table_in(source)
  for position = #source.below, 1, -1 do
    given = { [source.below[position]] = given }
  end
  local old = meaning_of(source)
  local new = merge.into(job, old, given)
  local list, written = {}, select(2, definitions.read(source.top))
  local rewriter = { resolver = source.resolver, name = name, is_merged = is_merged }
  steps.add(list, core.keys_of(source.top), written, rewrite(rewriter, written, old, new))
  return list, new
end

---@param file resource.File
---@return string
local function read(file)
  local syntax = types.syntax_of(types.of(file), file.name) or "raw"
  if not core.read_editable then
    errors.raise("edit: this build lacks the Cargo feature 'edit'")
  elseif not IS_EDITABLE[syntax] then
    errors.raise("edit: %s: it is read as %s; only json and toml can be edited", file.name, syntax)
  end
  return check(core.read_editable(file.manager.io, file.manager.host, file.name))
end

---@param manager resource.Manager
---@param x resource.Target
---@param changes_for fun(old: table|resource.Proxy, reader: resource.Manager): table|resource.Proxy
---@return resource.File, string old, string new
local function draft(manager, x, changes_for)
  local file, trail = locate(manager, x)
  local old = read(file)
  local new = with_source(file, trail, old, function(source)
    local list, meant = plan(source, changes_for(table_in(source), source.manager))
    if not list[1] then
      return old
    end
    local options = types.options(manager, types.of(file))
    local bytes = check(core.edit_source(file.name, old, options, list, expand.by_copying()))
    meant = tables.deep_copy(meant, "edit", tables.copy_proxy)
    local is_read, is_as_meant = core.protect(with_source, file, trail, bytes, function(again)
      return steps.are_equal(meant, tables.deep_copy(meaning_of(again), "edit", tables.copy_proxy))
    end)
    if not (is_read and is_as_meant) then
      local cause = is_read and "" or ": " .. errors.without_blame(is_as_meant)
      errors.raise("edit: %s: written there, the changes would not read back%s", file.name, cause)
    end
    return bytes
  end)
  return file, old, new
end

---Saves the changes that `changes_for` gives for the table as its source has it now.
---@param manager resource.Manager
---@param x resource.Target
---@param changes_for fun(old: table|resource.Proxy, reader: resource.Manager): table|resource.Proxy
---@return resource.File, fun() undo
function edit.save(manager, x, changes_for)
  local file, old, new = draft(manager, x, changes_for)
  local function replace(from, to)
    if from ~= to then
      check(core.replace_source(manager.io, manager.host, file.name, from, to))
    end
  end
  replace(old, new)
  return file, function()
    replace(new, old)
  end
end

---@param manager resource.Manager
---@param x resource.Target
---@param changes table|resource.Proxy
---@return true
function edit.run(manager, x, changes)
  calls.refuse_nested(manager, "edit")
  local file, undo = edit.save(manager, x, function()
    return changes
  end)
  local is_reloaded, message = controls.reload(manager, file.root)
  if not is_reloaded then
    undo()
    errors.raise("edit: %s", message)
  end
  return true
end

return edit
