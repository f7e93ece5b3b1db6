-- A manager: its parts, its options, and its closing.

local File = require "resource.file"
local arguments = require "resource.arguments"
local calls = require "resource.calls"
local core = require "resource.native"
local errors = require "resource.errors"
local events = require "resource.events"
local loading = require "resource.loading"
local mounts = require "resource.mounts"
local recording = require "resource.recording"
local types = require "resource.types"
local usage = require "resource.usage"

core.connect(require "resource.callbacks")

local managers = {}

---@class resource.Options
---@field idle_time? number Seconds without a read after which a file is evicted.
---@field sample_period? number Seconds between two samples of a file that is in use.
---@field memory_budget? number|false Bytes above which idle files are evicted early.
---@field frame_budget? number Seconds that `update` may take.
---@field threads? integer|false For background loads. With 0, `update` does the work.
---@field mmap? boolean Whether large files are mapped rather than read.
---@field max_source_size? table<resource.Syntax, number> Bytes above which a source is refused.
---@field null? "keep"|"drop" # Whether a null reads as `resource.null` or as `nil`.
---@field live_edits? boolean Whether patched levels and entities follow a reload too.

local DEFAULTS = {
  idle_time = 300,
  sample_period = 3,
  memory_budget = false, -- none
  frame_budget = 0.002,
  threads = false, -- by the number of cores
  mmap = true,
  null = "keep",
  live_edits = false,
}

-- Bounded, as a listener may load each file again that is unloaded.
local CLOSING_ROUNDS = 8

---@param rule resource.Rule
---@return resource.Rule
local function or_false(rule)
  return arguments.rule(rule.expected .. ", or false", function(value)
    return value == false or rule.accepts(value)
  end)
end

local RULES = {
  idle_time = arguments.AMOUNT,
  sample_period = arguments.rule("a number above 0", function(value)
    return type(value) == "number" and value > 0
  end),
  memory_budget = or_false(arguments.AMOUNT),
  frame_budget = arguments.AMOUNT,
  threads = or_false(arguments.COUNT),
  mmap = arguments.BOOLEAN,
  max_source_size = arguments.TABLE,
  null = types.NULL,
  live_edits = arguments.BOOLEAN,
}

---Each field is written by the one module that is named beside it.
---@class resource.Manager
---@field config resource.Options `manager`
---@field io resource.Io `manager`
---@field calls resource.Calls `calls`
---@field events resource.Events `events`
---@field recorder resource.Recorder `recording`
---@field usages resource.Usages `usage`
---@field types resource.Types `types`
---@field host resource.Host `mounts`
---@field mounts resource.Mounted[] `mounts`
---@field last_mount integer `mounts`
---@field current_folder? resource.Mounted[] `mounts`. What stands in while nothing is mounted.
---@field files table<string, resource.File> `files`. Weak.
---@field allows_leading_slash? boolean `files`
---@field active table<resource.File, true> `file`. Those that are not unloaded.
---@field queued table<integer, resource.File> `file`. By ticket.
---@field queued_count integer `file`
---@field bytes number `file`
---@field serial integer `versions`. Counts versions and tickets.
---@field building resource.File[] `versions`. The files being made, outermost first.
---@field reloading? resource.Reload `reload`. While it makes its versions.
---@field jobs table<resource.Job, true> `request`
---@field clock? number `frame`. When `update` was last called.
---@field last_collection { now: number, cycle: integer?, is_sampled: boolean? } `callbacks`
---@field watcher? resource.Watcher `watcher`
---@field prefabs? resource.Prefabs `prefab`
---@field live_edits? resource.LiveEdits `patch.live_edits`

---What must be done when an option changes.
---@type table<string, fun(manager: resource.Manager, value: any)>
local ON_CHANGE = {
  threads = function(manager, threads)
    manager.io:set_threads(threads or nil)
  end,
  mmap = function(manager, may_map)
    if not may_map then
      loading.stop_mapping(manager)
    end
  end,
  live_edits = function(manager, is_enabled)
    require("resource.patch.live_edits").set(manager, is_enabled)
  end,
}

---The limits in `given`, and those in `earlier` that it leaves alone.
---@param caller string
---@param given table
---@param earlier? table<resource.Syntax, number>
---@return table<resource.Syntax, number>
local function source_sizes(caller, given, earlier)
  local rules = {}
  for _, syntax in ipairs(core.SIZED_SYNTAXES) do
    rules[syntax] = arguments.AMOUNT
  end
  local sizes = arguments.options(caller .. ": max_source_size", given, rules)
  for syntax, bytes in next, earlier or {} do
    sizes[syntax] = sizes[syntax] or bytes
  end
  return sizes
end

---@param manager resource.Manager
---@param caller string
---@param given? resource.Options
function managers.configure(manager, caller, given)
  local options = arguments.options(caller, given, RULES)
  options.max_source_size = options.max_source_size
    and source_sizes(caller, options.max_source_size, manager.config.max_source_size)
  for name, value in next, options do
    local on_change = value ~= manager.config[name] and ON_CHANGE[name]
    manager.config[name] = value
    if on_change then
      calls.change(manager, on_change, value)
    end
  end
end

---@param options? resource.Options
---@return resource.Manager
function managers.new(options)
  local manager = {
    config = arguments.entries(DEFAULTS),
    io = core.new_io(),
    calls = calls.new(),
    events = events.new(),
    recorder = recording.new(),
    usages = usage.new(),
    mounts = {},
    last_mount = 0,
    files = setmetatable({}, { __mode = "v" }),
    active = {},
    queued = {},
    queued_count = 0,
    bytes = 0,
    serial = 0,
    building = {},
    jobs = {},
    last_collection = { now = 0 },
  }
  manager.host = mounts.new_host(manager)
  manager.types = types.new(function()
    return mounts.projects(mounts.in_effect(manager))
  end)
  managers.configure(manager, "new", options)
  return manager
end

---@param manager resource.Manager
local function close(manager)
  if manager.watcher then
    require("resource.watcher").set(manager, false)
  end
  -- Hooks and listeners may read files that are gone already, which loads them again.
  for _ = 1, CLOSING_ROUNDS do
    for _, job in ipairs(core.list_keys(manager.jobs)) do
      job:cancel()
    end
    loading.unload(core.list_keys(manager.active))
    calls.deliver(manager)
  end
  -- The pool is about to forget what they have asked for since.
  for _, file in ipairs(core.list_keys(manager.active)) do
    loading.cancel(file)
    File.tell_waiters(file)
  end
  manager.io:close()
end

---@param manager resource.Manager
function managers.close(manager)
  if manager.building[1] and not core.is_in_finalizer() then
    errors.raise("close: cannot be called from a loader")
  end
  calls.change(manager, close)
end

return managers
