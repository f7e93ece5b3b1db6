-- A manager's state, and the calls that concern all of its files.

local access = require "resource.life.access"
local arguments = require "resource.arguments"
local compat = require "resource.compat"
local core = require "resource.native"
local errors = require "resource.errors"
local events = require "resource.life.events"
local eviction = require "resource.life.eviction"
local files = require "resource.files"
local jobs = require "resource.life.jobs"
local loading = require "resource.life.loading"
local mounts = require "resource.mounts"
local queue = require "resource.queue"
local sampling = require "resource.life.sampling"
local types = require "resource.types"
local watching = require "resource.life.watching"

compat.interpret_next()

local managers = {}

---@class resource.Options
---@field idle_time? number Seconds without a read after which a file is evicted.
---@field sample_period? number Seconds between two samples of a file that is in use.
---@field memory_budget? number|false Bytes above which idle files are evicted early.
---@field frame_budget? number Seconds that `update` may take.
---@field threads? integer|false For background loads. With 0, `update` does the work.
---@field mmap? boolean Whether large files are mapped rather than read.

local DEFAULTS = {
  idle_time = 300,
  sample_period = 3,
  memory_budget = false, -- none
  frame_budget = 0.002,
  threads = false, -- by the number of cores
  mmap = true,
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
}

local SECONDS = arguments.rule("a finite number of seconds that is not negative", function(value)
  return type(value) == "number" and value >= 0 and value < math.huge
end)

---@class resource.Manager
---@field config resource.Options
---@field io resource.Io
---@field host resource.Host
---@field on_read fun(file: resource.File): (table|resource.Proxy)? How cold proxies reach `life/`.
---@field mounts resource.Mounted[]
---@field table_mounts table<integer, resource.TableMount>
---@field last_mount integer
---@field types table<string, resource.Type>
---@field files table<string, resource.File> Weak.
---@field active table<resource.File, true> Those that are loaded, loading, failed or pinned.
---@field serial integer Counts versions and tickets.
---@field building resource.File[] The files whose versions are being made, outermost first.
---@field recording? resource.Recording
---@field seen table<resource.File, true> Those that may have warm proxies.
---@field seen_handles table<resource.File, true> Those of them that have handles to free.
---@field in_flight table<integer, resource.File>
---@field in_flight_count integer
---@field jobs table<resource.JobState, true>
---@field now number The sum of every `dt`.
---@field clock? number When `update` was last called.
---@field is_updating? boolean
---@field to_sample resource.Queue Weak, as a program may never call `update`.
---@field sample? resource.Sample
---@field idle resource.File[]
---@field pinned_subtrees table<resource.File, table<resource.Proxy, integer>>
---@field watched? resource.Queue
---@field listeners table<resource.Event, { listener: resource.Listener? }[]>
---@field deferred resource.Queue
---@field holds integer While above 0, events wait.
---@field raised? any[] What a callback raised, in a list of one.
---@field prefabs resource.Prefabs
---@field bytes number
---@field loads integer
---@field evictions integer

---@param manager resource.Manager
---@param caller string
---@param options? resource.Options
function managers.configure(manager, caller, options)
  for name, value in next, arguments.options(caller, options, RULES) do
    local is_changed = value ~= manager.config[name]
    manager.config[name] = value
    if is_changed and name == "threads" then
      manager.io:set_threads(value or nil)
    elseif is_changed and name == "mmap" and not value then
      loading.stop_mapping(manager)
    end
  end
end

---@param options? resource.Options
---@return resource.Manager
function managers.new(options)
  local manager = {
    config = arguments.options("new", DEFAULTS, RULES),
    io = core.new_io(),
    on_read = access.on_read,
    mounts = {},
    table_mounts = {},
    last_mount = 0,
    types = {},
    files = setmetatable({}, { __mode = "v" }),
    active = {},
    serial = 0,
    building = {},
    seen = {},
    seen_handles = {},
    in_flight = {},
    in_flight_count = 0,
    jobs = {},
    now = 0,
    to_sample = queue.weak(),
    idle = {},
    pinned_subtrees = {},
    listeners = {},
    deferred = queue.new(),
    holds = 0,
    bytes = 0,
    loads = 0,
    evictions = 0,
  }
  manager.host = mounts.new_host(manager)
  managers.configure(manager, "new", options)
  return manager
end

---@param manager resource.Manager
---@param deadline number
local function do_frame(manager, deadline)
  local last = manager.clock
  while manager.in_flight_count > 0 and loading.poll(manager) do
    events.deliver(manager)
    -- The next load is expected to take as long as this one.
    local now = core.now()
    if now + (now - last) >= deadline then
      break
    end
    last = now
  end
  watching.run(manager, deadline)
  sampling.run(manager, deadline)
  eviction.run(manager, deadline)
end

---@param manager resource.Manager
---@param dt? number
function managers.update(manager, dt)
  if dt ~= nil then
    arguments.check("update", "dt", dt, SECONDS)
  end
  if manager.holds > 0 or manager.is_updating then
    errors.raise("update: cannot be called from a loader or a callback")
  end
  local started = core.now()
  manager.now = manager.now + (dt or started - (manager.clock or started))
  manager.clock, manager.is_updating = started, true
  local is_ok, raised = pcall(do_frame, manager, started + manager.config.frame_budget)
  manager.is_updating = false
  if not is_ok then
    error(raised, 0)
  end
  events.flush(manager)
end

---@param manager resource.Manager
---@return resource.File[]
local function present_files(manager)
  local present = {}
  for file in next, manager.active do
    present[#present + 1] = (file.version or file.ticket) and file or nil
  end
  return present
end

---@param manager resource.Manager
function managers.close(manager)
  if manager.building[1] then
    errors.raise("close: cannot be called from a loader")
  end
  watching.set(manager, false)
  -- Hooks and listeners may read files that are gone already, which loads them again.
  for _ = 1, CLOSING_ROUNDS do
    for job in next, manager.jobs do
      jobs.cancel(job)
    end
    loading.unload(present_files(manager))
    events.deliver(manager)
  end
  -- The pool is about to forget what they have asked for since.
  for _, file in next, manager.in_flight do
    loading.cancel(file)
    loading.tell_waiters(file)
  end
  manager.io:close()
  events.flush(manager)
end

---@class resource.FileStats
---@field status resource.Status
---@field bytes number What the type's `size` said, or else the size of the file's data.
---@field idle number Seconds since its last use, to within a sample period.
---@field pins integer
---@field dependents string[] The sorted names of the loaded files whose loaders read it.

---@class resource.Stats
---@field files table<string, resource.FileStats>
---@field loaded integer Files by status.
---@field loading integer
---@field failed integer
---@field ready integer Loads that the pool has finished, and that wait for `update`.
---@field bytes number Of all loaded files.
---@field over_budget boolean
---@field loads integer Loads and reloads so far.
---@field evictions integer So far.

---@param file resource.File
---@return resource.FileStats
local function stats_of(file)
  local dependents, is_listed = {}, { [file.name] = true }
  for dependent in next, file.dependents or {} do
    local subject_of = dependent.version.spec.subject_of
    local name = subject_of and subject_of(dependent.name) or dependent.name
    if dependent.source and not is_listed[name] then
      dependents[#dependents + 1], is_listed[name] = name, true
    end
  end
  table.sort(dependents)
  return {
    status = files.status(file),
    bytes = file.version and file.version.bytes or 0,
    idle = file.source and not file.is_used and file.manager.now - file.last_used or 0,
    pins = file.pins,
    dependents = dependents,
  }
end

---@param manager resource.Manager
---@return resource.Stats
function managers.stats(manager)
  local stats = {
    files = {},
    loaded = 0,
    loading = 0,
    failed = 0,
    ready = manager.io:ready(),
    bytes = manager.bytes,
    over_budget = eviction.is_over_budget(manager),
    loads = manager.loads,
    evictions = manager.evictions,
  }
  for name, file in next, manager.files do
    local own = not types.of(file).is_view and stats_of(file) or nil
    if own and own.status ~= "unloaded" then
      stats[own.status] = stats[own.status] + 1
    end
    stats.files[name] = own
  end
  return stats
end

return managers
