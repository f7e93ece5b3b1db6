-- `check`: finds what would fail when the game reads it.

local access = require "resource.access"
local arguments = require "resource.arguments"
local calls = require "resource.calls"
local core = require "resource.native"
local data = require "resource.tools.data"
local definitions = require "resource.prefab.definitions"
local errors = require "resource.errors"
local files = require "resource.files"
local limits = require "resource.prefab.limits"
local loading = require "resource.loading"
local managers = require "resource.manager"
local globs = require "resource.globs"
local mounts = require "resource.mounts"
local proxies = require "resource.proxies"
local resolver = require "resource.prefab.resolver"
local selection = require "resource.tools.selection"
local storing = require "resource.patch.storing"
local types = require "resource.types"

local attempt = data.attempt

local check = {}

---@class resource.CheckOptions
---@field exclude? string[] Globs of files to pass over, such as scripts.

---@class resource.Checker
---@field game resource.Manager Has the types as they were registered.
---@field bare resource.Manager Reads the files.
---@field resolver resource.Resolver
---@field is_listed table<string, true>
---@field is_checked table<string, true> The files whose own faults are reported for themselves.
---@field faults table<string, string|false> By the path that a reference leads to.
---@field is_target table<resource.File, true> The files that stay loaded, as others refer to them.
---@field misses integer
---@field findings string[]

local RULES = { exclude = arguments.STRINGS }

-- The search for a near match reads a whole folder or table, so only this many faults get one.
local MOST_SUGGESTIONS = 100

-- How many files the pool reads ahead.
local AHEAD = 16

---Once enough links have led nowhere, why this one does, if that is quickly seen.
---@param self resource.Checker
---@param proxy resource.Proxy?
---@return string?
local function plain_absence(self, proxy)
  if not proxy or self.misses < MOST_SUGGESTIONS then
    return nil
  end
  local name, bare = core.file_of(proxy).name, self.bare
  local _, kind, _, key = core.peek(proxy)
  if kind == "closed" then
    local exists = self.is_listed[name] or core.digest_file(bare.io, bare.host, name)
    return not exists and name .. ": no such file in any mount" or nil
  end
  local message = "%s: no such subtree: there is no key %s"
  return kind == "absent" and message:format(tostring(proxy), errors.show(key)) or nil
end

---@param self resource.Checker
---@param proxy resource.Proxy
---@return string? fault
local function try_loading(self, proxy)
  local absence = plain_absence(self, proxy)
  if absence then
    return absence
  end
  local is_ok, message = attempt(access.require, proxy, function(on_the_way)
    self.is_target[on_the_way] = true
  end)
  self.misses = self.misses + (is_ok and 0 or 1)
  return not is_ok and message or nil
end

---Why a reference to `proxy` leads nowhere, if it does.
---@param self resource.Checker
---@param proxy resource.Proxy
---@return string?
local function fault_of(self, proxy)
  local file = core.file_of(proxy)
  local fault = not self.is_checked[file.name] and try_loading(self, file.root) or nil
  -- What keys a loader's result has, only that loader knows.
  if fault or rawequal(proxy, file.root) or types.of_name(self.game, file.name).load then
    return fault
  end
  fault = try_loading(self, proxy)
  return file.data and fault or nil
end

---@param self resource.Checker
---@param name string
---@param places { keys: string, link: string }[]
local function check_references(self, name, places)
  for _, place in ipairs(places) do
    local proxy, fault = files.find(self.bare, place.link, name)
    if proxy then
      local path = proxies.path(proxy)
      if self.faults[path] == nil then
        self.faults[path] = fault_of(self, proxy) or false
      end
      fault = self.faults[path] or nil
    else
      fault = ("%s (%s)"):format(fault, core.MARKERS_HINT)
    end
    if fault then
      self.findings[#self.findings + 1] = ("%s:%s: bad $ref: %s"):format(name, place.keys, fault)
    end
  end
end

---@param self resource.Checker
---@param proxy resource.Proxy
---@return boolean is_ok, resource.Resolved|string
local function resolve(self, proxy)
  self.resolver.chain = {}
  return attempt(resolver.resolve, self.resolver, proxy)
end

---Applies every override in the file, going on after one that fails.
---@param self resource.Checker
---@param root resource.Proxy
local function check_prefabs(self, root)
  local found = {}
  local job, written = definitions.read(root)
  job.on_copy = limits.meter(tostring(root))
  function job.report(message)
    found[#found + 1] = errors.without_blame(message)
  end
  local make_child = definitions.child_maker(self.bare, function(named)
    local is_resolved, base = resolve(self, named)
    if not is_resolved then
      definitions.refuse(job, base --[[@as string]])
    end
    return base.tree
  end)
  function job.make_child(_, definition)
    local link = definition[definitions.KEY]
    local absence = type(link) == "string"
      and plain_absence(self, (files.find(self.bare, link, job.file)))
    local is_made, child =
      attempt(absence and definitions.refuse or make_child, job, absence or definition)
    if not is_made then
      found[#found + 1], self.misses = child, self.misses + 1
    end
    return is_made and child or {}
  end
  storing.adopt(job, written)
  -- The limits hold for a whole prefab, and a file that is a list of them is not one.
  if not found[1] and (written[definitions.KEY] or tostring(root):lower():find("%.prefab")) then
    local is_resolved, message = resolve(self, root)
    found[1] = not is_resolved and message or nil
  end
  table.sort(found)
  for _, finding in ipairs(found) do
    self.findings[#self.findings + 1] = finding
  end
end

---Raises for a fault of the whole file.
---@param self resource.Checker
---@param file resource.File
local function check_file(self, file)
  access.require(file.root)
  local places, has_prefab = core.audit(file.data)
  if not places then
    errors.raise("%s: %s", file.name, has_prefab)
  end
  check_references(self, file.name, places)
  if has_prefab then
    check_prefabs(self, file.root)
  end
end

---@param bare resource.Manager
---@param name? string
---@return resource.File?
local function file_named(bare, name)
  local root = name and core.parse_path(name) == name and files.find(bare, name)
  return root and core.file_of(root) or nil
end

---@param self resource.Checker
---@param names string[]
local function check_all(self, names)
  local queued = 0
  for position, name in ipairs(names) do
    while queued < position + AHEAD do
      queued = queued + 1
      local ahead = file_named(self.bare, names[queued])
      if ahead then
        calls.hold(self.bare, loading.queue, ahead, -queued)
      end
    end
    local file = file_named(self.bare, name)
    local is_ok, message = false, name .. ": a name cannot hold ':' or '\\'"
    if file then
      is_ok, message = attempt(check_file, self, file)
      if not self.is_target[file] then
        loading.ask_to_unload(self.bare, { file })
      end
    end
    if not is_ok then
      self.findings[#self.findings + 1] =
        selection.hint_at_script(message, "name it in the option exclude")
    end
  end
end

---The findings in the files `names`, as `list` has them.
---@param manager resource.Manager
---@param list resource.Mounted[]
---@param names string[]
---@param listed? string[] Other files that are known to exist.
---@return string[]
function check.files(manager, list, names, listed)
  local bare = data.manager(manager, list)
  ---@type resource.Checker
  local self = {
    game = manager,
    bare = bare,
    resolver = resolver.new(bare),
    is_listed = {},
    is_checked = {},
    faults = {},
    is_target = {},
    misses = 0,
    findings = {},
  }
  for _, name in ipairs(listed or {}) do
    self.is_listed[name] = true
  end
  for _, name in ipairs(names) do
    self.is_checked[name] = true
  end
  local is_ok, raised = core.protect(check_all, self, names)
  managers.close(bare)
  if not is_ok then
    error(raised, 0)
  end
  return self.findings
end

---@param manager resource.Manager
---@param is_passed_over fun(name: string): boolean
---@return string[] findings, integer count Of the files that were checked.
function check.mounts(manager, is_passed_over)
  local listed, names = mounts.list(manager), {}
  for _, name in ipairs(listed) do
    names[#names + 1] = not (selection.is_hidden(name) or is_passed_over(name)) and name or nil
  end
  return check.files(manager, manager.mounts, names, listed), #names
end

---@param manager resource.Manager
---@param options? resource.CheckOptions
---@return true?, string? message, string[]? findings
function check.run(manager, options)
  options = arguments.options("check", options, RULES)
  calls.refuse_nested(manager, "check")
  local findings = check.mounts(manager, globs.matcher(options.exclude))
  if findings[1] then
    return nil, table.concat(findings, "\n"), findings
  end
  return true
end

return check
