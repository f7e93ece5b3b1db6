-- Polls loaded and failed files in turn, and reloads those that have changed.

local calls = require "resource.calls"
local core = require "resource.native"
local edits = require "resource.project.edits"
local origins = require "resource.origins"
local pooling = require "resource.pooling"
local reload = require "resource.reload"
local types = require "resource.types"
local versions = require "resource.versions"

local watcher = {}

---@class resource.Watcher
---@field round resource.File[] The files that are yet to be polled in this round, last first.
---@field polls integer For each `update` of this round.
---@field is_away table<resource.File, true> Those whose new version the pool is reading.
---@field arrived resource.Arrival[] Those that it has read.

---@class resource.Arrival
---@field file resource.File
---@field version resource.Version What the file had when it was sent for.
---@field spec resource.Type Likewise.
---@field fetch resource.Fetch

local LEAST_POLLS = 64

-- A round takes no more updates than this, so that a saved file shows within half a second.
local LONGEST_ROUND = 24

-- Above these sizes, of a source or of data in the binary format, a read would make a frame late.
local LARGE_SOURCE, LARGE_DATA = 1024 * 1024, 8 * 1024 * 1024

-- Files that are saved together should change in one frame, even if that frame is a little late.
local GRACE = 0.05

---@param manager resource.Manager
---@param is_enabled boolean
function watcher.set(manager, is_enabled)
  if not is_enabled then
    manager.watcher = nil
    pooling.call_off_errands(manager)
  elseif not manager.watcher then
    manager.watcher = { round = {}, polls = 0, is_away = {}, arrived = {} }
    -- The last good version must not change when its file is overwritten.
    pooling.stop_mapping(manager)
  end
end

---@param file resource.File
---@return boolean
local function is_large(file)
  local manager = file.manager
  return versions.bytes(file.version) > LARGE_DATA
    or manager.io:is_source_over(manager.host, file.name, LARGE_SOURCE)
end

---@param self resource.Watcher
---@param file resource.File
local function send_for(self, file)
  local arrival = { file = file, version = file.version, spec = types.of(file) }
  pooling.send_for(file, function(fetch)
    self.is_away[file], arrival.fetch = nil, fetch
    self.arrived[#self.arrived + 1] = fetch and arrival
  end)
  self.is_away[file] = true
end

---Reloads a file that the pool has read, unless anything has changed since that began. Then the
---next poll starts again.
---@param manager resource.Manager
---@param self resource.Watcher
local function take_arrival(manager, self)
  local arrival = table.remove(self.arrived, 1)
  local file, origin = arrival.file, arrival.fetch(arrival.file)
  local is_current = file.version == arrival.version and types.of(file) == arrival.spec
  if is_current and not origins.has_changed(manager, origin, true) then
    reload.run(manager, { file }, "watcher", { [file] = arrival.fetch })
    calls.deliver(manager)
  end
end

---@param manager resource.Manager
---@param self resource.Watcher
local function begin_round(manager, self)
  local edited = edits.find(manager, "polled")
  if edited then
    edits.follow(manager, edited)
  end
  self.round = core.list_keys(manager.active)
  self.polls = math.max(LEAST_POLLS, math.ceil(#self.round / LONGEST_ROUND))
end

---@param manager resource.Manager
---@param deadline number
function watcher.run(manager, deadline)
  local self = manager.watcher --[[@as resource.Watcher]]
  while self.arrived[1] do
    take_arrival(manager, self)
  end
  if not self.round[1] then
    begin_round(manager, self)
  end
  for _ = 1, manager.watcher == self and math.min(#self.round, self.polls) or 0 do
    local file = table.remove(self.round)
    local origin = file.version and not self.is_away[file] and reload.last_origin(file.version)
    local has_changed = origin and origins.has_changed(manager, origin, true)
    if has_changed and is_large(file) then
      send_for(self, file)
    elseif has_changed then
      reload.run(manager, { file }, "watcher")
      calls.deliver(manager)
      if manager.watcher ~= self or core.now() >= deadline + GRACE then
        return
      end
    end
  end
end

return watcher
