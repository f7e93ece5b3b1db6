-- Finds out which files are in use. One period after a file is read its proxies are cooled, so the
-- next read is noticed. Files that nobody reads cost nothing.

local core = require "resource.native"
local idle = require "resource.life.idle"
local queue = require "resource.queue"
local warming = require "resource.proxy.warming"

local sampling = {}

---@class resource.Sample A sample that may take several frames.
---@field file resource.File
---@field to_cool integer
---@field to_sweep? integer

-- Proxies that are handled between two looks at the clock, and what a file counts as beside them.
local BATCH = 256
local FILE_COST = 4

---@param file resource.File
local function enqueue(file)
  if not file.sampled_at then
    queue.push(file.manager.to_sample, file)
    file.sampled_at = file.manager.now
  end
end

---@param file resource.File
function sampling.note_use(file)
  enqueue(file)
  file.is_read, file.is_used = true, true
  if file.idle_rank then
    idle.reconsider(file)
  end
end

---@param items resource.Queue?
---@return integer
local function size(items)
  return items and queue.size(items) or 0
end

---@param manager resource.Manager
---@param file resource.File
local function finish(manager, file)
  manager.sample, file.sampled_at = nil, nil
  -- A warm proxy may have been read at any time until now.
  if file.is_used then
    file.last_used = manager.now
  end
  file.is_used = file.is_read
  if not (file.is_seen or file.warm) then
    manager.seen[file], manager.seen_handles[file] = nil, nil
  end
  if file.is_used or file.resting then
    enqueue(file)
  end
  idle.reconsider(file)
end

---Takes a sample further by up to `most` proxies, and returns the work that it did.
---@param manager resource.Manager
---@param sample resource.Sample
---@param most integer
---@return integer
local function advance(manager, sample, most)
  local file = sample.file
  if sample.to_cool > 0 then
    local count = math.min(sample.to_cool, most)
    warming.cool(file, count)
    sample.to_cool = sample.to_cool - count
    return count
  end
  local remaining = sample.to_sweep or size(file.resting)
  local count = math.min(remaining, most)
  warming.sweep(file, count)
  sample.to_sweep = remaining - count
  if sample.to_sweep == 0 then
    finish(manager, file)
  end
  return count + FILE_COST
end

---Samples the files that are due, until `deadline`. One that is a whole period late cannot wait.
---@param manager resource.Manager
---@param deadline number
function sampling.run(manager, deadline)
  local waiting, period, credit = manager.to_sample, manager.config.sample_period, BATCH
  while true do
    while not waiting[waiting.first] and queue.size(waiting) > 0 do
      queue.pop(waiting)
    end
    local sample = manager.sample
    local file = sample and sample.file or waiting[waiting.first]
    local age = file and manager.now - file.sampled_at
    if not file or not sample and age < period then
      return
    elseif credit <= 0 then
      if age < 2 * period and core.now() >= deadline then
        return
      end
      credit = BATCH
    end
    if not sample then
      sample = { file = file, to_cool = size(file.warm) }
      manager.sample, file.is_read, file.is_seen = sample, false, false
      queue.pop(waiting)
    end
    credit = credit - advance(manager, sample, credit)
  end
end

return sampling
