-- A manager: its parts, and the one module that writes each.

local calls = require "resource.calls"
local core = require "resource.native"
local events = require "resource.events"
local tops = require "resource.tops"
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

---Each field is written by the one module that is named beside it.
---@class resource.Manager
---@field config resource.Options `settings`
---@field io resource.Io `manager`
---@field calls resource.Calls `calls`
---@field events resource.Events `events`
---@field recorder? resource.Recorder `recording`. Once a hook has run.
---@field usages resource.Usages `usage`
---@field idle resource.File[] `idle`
---@field pinned table<resource.File, table<resource.Proxy, integer>> `pins`. By subtree.
---@field types resource.Types `types`
---@field host resource.Host `manager`
---@field mounts resource.Mounted[] `mounts`
---@field last_mount integer `mounts`
---@field current_folder? resource.Mounted[] `tops`. What stands in while nothing is mounted.
---@field files table<string, resource.File> `files`. Weak.
---@field allows_leading_slash? boolean `files`
---@field active table<resource.File, true> `file`. Those that are not unloaded.
---@field queued table<integer, resource.File> `file`. By ticket.
---@field queued_count integer `file`
---@field errands? table<integer, fun(fetch: resource.Fetch?)> `pooling`. By ticket.
---@field bytes number `file`
---@field serial integer `versions`. Counts versions and tickets.
---@field building resource.File[] `versions`. The files being made, outermost first.
---@field composed? table<resource.File, true> `versions`. Weak. They may have taken in other files.
---@field reloading? resource.Reload `reload`. While it makes its versions.
---@field jobs table<resource.Job, true> `request`
---@field clock? number `frame`. When `update` was last called.
---@field last_collection { now: number, cycle: integer?, is_sampled: boolean? } `callbacks`
---@field watcher? resource.Watcher `watcher`
---@field prefabs? resource.Prefabs `prefab`
---@field live_edits? resource.LiveEdits `patch.live_edits`

---@param options? resource.Options
---@return resource.Manager
function managers.new(options)
  local manager = {
    config = {
      idle_time = 300,
      sample_period = 3,
      memory_budget = false, -- none
      frame_budget = 0.002,
      threads = false, -- by the number of cores
      mmap = true,
      null = "keep",
      live_edits = false,
    },
    io = core.new_io(),
    calls = calls.new(),
    events = events.new(),
    usages = usage.new(),
    idle = {},
    pinned = {},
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
  manager.host = tops.new_host(manager)
  manager.types = types.new(function()
    return tops.projects(tops.in_effect(manager))
  end)
  if options ~= nil then
    require("resource.settings").apply(manager, options, "new")
  end
  return manager
end

---@param manager resource.Manager
function managers.close(manager)
  require("resource.closing")(manager)
end

return managers
