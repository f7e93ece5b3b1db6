-- `check`: finds what would fail when the game reads it.

local access = require "resource.access"
local arguments = require "resource.arguments"
local calls = require "resource.calls"
local core = require "resource.tools.native"
local data = require "resource.tools.data"
local definitions = require "resource.prefab.definitions"
local errors = require "resource.errors"
local files = require "resource.files"
local find_retyped = require "resource.prefab.retyping"
local globs = require "resource.globs"
local limits = require "resource.prefab.limits"
local managers = require "resource.manager"
local names = require "resource.tools.names"
local places = require "resource.tools.places"
local pooling = require "resource.pooling"
local proxies = require "resource.proxies"
local registry = require "resource.registry"
local resolver = require "resource.prefab.resolver"
local scene = require "resource.scene"
local selection = require "resource.tools.selection"
local storing = require "resource.patch.storing"
local survey = require "resource.tools.survey"
local tops = require "resource.tops"
local types = require "resource.types"
local unloading = require "resource.unloading"

local attempt = data.attempt

local check = {}

---@class resource.CheckOptions
---@field exclude? string[] Globs of files to pass over, such as scripts.
---@field strict? boolean Whether warnings are findings too.

---@class resource.CheckReport
---@field findings string[]
---@field warnings string[]
---@field unparsed string[] The files that were taken as bytes, or as code.

---@class resource.Checker: resource.CheckReport
---@field game resource.Manager Has the types as they were registered.
---@field bare resource.Manager Reads the files.
---@field resolver resource.Resolver
---@field is_listed table<string, true>
---@field is_checked table<string, true> The files whose own faults are reported for themselves.
---@field faults table<string, string|false> By the path that a reference leads to.
---@field is_target table<resource.File, true> The files that stay loaded, as others refer to them.
---@field misses integer
---@field surveyor resource.Surveyor
---@field may_be_code fun(name: string): boolean
---@field is_blob table<string, true> The files that others hold as a `$blob`.
---@field unread string[] Those of `unparsed` that nothing says are meant as bytes.

local RULES = { exclude = arguments.STRINGS, strict = arguments.BOOLEAN }

-- The search for a near match reads a whole folder or table, so only this many faults get one.
local MOST_SUGGESTIONS = 100

-- How far ahead the pool decodes images.
local AHEAD = 16

local CODE_HINT = "; if it is code, name it in the option exclude"

---What the game's `register` says of a file.
---@param self resource.Checker
---@param name string
---@return resource.Type
local function registered(self, name)
  return registry.find(self.game.types.registry, name, types.of_name(self.bare, name).in_project)
end

---@param list string[]
---@param more string[]
local function append(list, more)
  for _, item in ipairs(more) do
    list[#list + 1] = item
  end
end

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
  if fault or rawequal(proxy, file.root) or registered(self, file.name).load then
    return fault
  end
  fault = try_loading(self, proxy)
  return file.data and fault or nil
end

---@param self resource.Checker
---@param name string
---@param links { keys: string, link: string }[]
local function check_references(self, name, links)
  for _, place in ipairs(links) do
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
  local found, retyped = {}, {}
  local job, written = definitions.read(root)
  job.on_copy = limits.meter(tostring(root))
  function job.report(message)
    found[#found + 1] = errors.without_blame(message)
  end
  local make_child = definitions.child_maker(self.bare, function(named, definition)
    local is_resolved, base = resolve(self, named)
    if not is_resolved then
      definitions.refuse(job, base --[[@as string]])
    end
    find_retyped(job, base.tree, definition, function(message)
      retyped[#retyped + 1] = message
    end)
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
  table.sort(retyped)
  append(self.findings, found)
  append(self.warnings, retyped)
end

---@param self resource.Checker
---@param file resource.File
local function check_scenes(self, file)
  scene.check(file, {
    resolver = self.resolver,
    fail = function(message)
      table.insert(self.findings, message)
    end,
    warn = function(message)
      table.insert(self.warnings, message)
    end,
    follow = function(proxy)
      local fault = fault_of(self, proxy)
      return fault and errors.raise(fault)
    end,
  })
end

---Raises for a fault of the whole file.
---@param self resource.Checker
---@param file resource.File
local function check_links(self, file)
  access.require(file.root)
  local links, has_prefab = core.audit(file.data)
  if not links then
    errors.raise("%s: %s", file.name, has_prefab)
  end
  for position, name in ipairs(file.version.origin:names()) do
    self.is_blob[name] = self.is_blob[name] or position > 1 or nil
  end
  check_references(self, file.name, links)
  if has_prefab then
    check_prefabs(self, file.root)
  end
  if scene.pattern_for(file) then
    check_scenes(self, file)
  end
end

---Whether a survey has left nothing of the file to look at.
---@param result resource.Survey
---@param spec resource.Type
---@return boolean
local function is_settled(result, spec)
  for _, sheet in ipairs(result.sheets or {}) do
    for _, column in ipairs(sheet.columns) do
      if column.name:find(definitions.KEY, 1, true) then
        return result.faults[1] ~= nil
      end
    end
  end
  return result.faults[1] ~= nil or result.sheets ~= nil and not spec.build
end

---Adds the faults and warnings of a file's own text. Returns whether its links are yet to be seen.
---@param self resource.Checker
---@param name string
---@return boolean
local function check_source(self, name)
  local spec = types.of_name(self.bare, name)
  if spec.syntax == "image" or spec.evaluate then
    return true
  end
  local result = survey.file(self.surveyor, name)
  local is_no_data = result.syntax == "lua" and result.faults[1]
  local is_bytes = (result.syntax == "raw" or result.syntax == "none") and not spec.build
  if is_no_data and self.may_be_code(name) then
    table.insert(self.unparsed, name)
    return false
  elseif is_no_data then
    result.faults[1] = result.faults[1] .. types.SCRIPT_HINT .. CODE_HINT
  elseif is_bytes then
    table.insert(self.unparsed, name)
    local is_meant = spec.syntax or registered(self, name).load or names.is_media(name)
    self.unread[#self.unread + 1] = not is_meant and name or nil
  end
  append(self.findings, result.faults)
  append(self.warnings, result.warnings)
  return not (is_bytes or is_settled(result, spec))
end

---@param self resource.Checker
---@param file resource.File
local function check_file(self, file)
  if check_source(self, file.name) then
    check_links(self, file)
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
---@param list string[]
local function check_all(self, list)
  local queued = 0
  for position, name in ipairs(list) do
    while queued < position + AHEAD do
      queued = queued + 1
      local ahead = file_named(self.bare, list[queued])
      if ahead and types.of(ahead).syntax == "image" then
        calls.hold(self.bare, pooling.queue, ahead, -queued)
      end
    end
    local file = file_named(self.bare, name)
    local is_ok, message = false, names.refusal(name)
    if file then
      is_ok, message = attempt(check_file, self, file)
      if not self.is_target[file] then
        unloading.ask(self.bare, { file })
      end
    end
    self.findings[#self.findings + 1] = not is_ok and message or nil
  end
end

---@param self resource.Checker
---@param listed? string[]
local function check_names(self, listed)
  local unread = {}
  for _, name in ipairs(self.unread) do
    unread[#unread + 1] = not self.is_blob[name] and name or nil
  end
  names.warn_of_unread(self.warnings, unread)
  names.warn_of_garbled(self.warnings, tops.in_effect(self.bare))
  if listed then
    names.warn_of_twins(self.warnings, listed, self.is_checked)
    names.warn_of_projects(self.warnings, tops.in_effect(self.bare), listed, self.is_checked)
  end
end

---@param list? string[]
---@return table<string, true>
local function set_of(list)
  local set = {}
  for _, name in ipairs(list or {}) do
    set[name] = true
  end
  return set
end

---@param manager resource.Manager
---@param scope resource.Scope
---@return resource.CheckReport
function check.files(manager, scope)
  local bare = data.manager(manager, scope.mounts)
  local list = tops.in_effect(bare)
  ---@type resource.Checker
  local self = {
    game = manager,
    bare = bare,
    resolver = resolver.new(bare),
    surveyor = survey.new(bare),
    is_listed = set_of(scope.listed),
    is_checked = set_of(scope.names),
    may_be_code = selection.code_matcher(bare),
    is_blob = {},
    faults = {},
    is_target = {},
    misses = 0,
    findings = places.mistakes(list),
    warnings = {},
    unparsed = {},
    unread = {},
  }
  local is_ok, raised = core.protect(function()
    if not self.findings[1] then
      check_all(self, scope.names)
      check_names(self, scope.listed)
    end
  end)
  managers.close(bare)
  if not is_ok then
    error(raised, 0)
  end
  return self
end

---@param manager resource.Manager
---@param options? resource.CheckOptions
---@return true?, string? message, string[]? findings
function check.run(manager, options)
  options = arguments.options("check", options, RULES)
  calls.refuse_nested(manager, "check")
  local report = check.files(manager, selection.scope(manager, globs.matcher(options.exclude)))
  local findings = report.findings
  append(findings, options.strict and report.warnings or {})
  if findings[1] then
    return nil, table.concat(findings, "\n"), findings
  end
  return true
end

return check
