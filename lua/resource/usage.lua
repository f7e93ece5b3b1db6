-- Which files are in use, and which await a sample.

local defer = require "resource.defer"
local queue = require "resource.queue"

local idle = defer "resource.idle"

local usage = {}

---@alias resource.Use
---| "read" # Since its last sample began.
---| "unsampled" # Before that, so that a proxy which is still warm may be read at any time.
---| number # Not since this time, to within a sample period.

---@class resource.Usages One manager's.
---@field now number The sum of every `dt`.
---@field to_sample resource.Queue Weak, as a program may never call `update`.
---@field queued_at table<resource.File, number|false> When each began to wait there. Weak too.
---@field sampled? resource.File Its sample may take several frames.
---@field loans? resource.Loans Once a host's adapter has been set up.

---@return resource.Usages
function usage.new()
  return { now = 0, to_sample = queue.weak(), queued_at = setmetatable({}, { __mode = "k" }) }
end

---@param manager resource.Manager
---@param lender resource.Lender
---@return resource.Loans
function usage.start_lending(manager, lender)
  local all = manager.usages
  all.loans = all.loans or require("resource.loans").new(manager, lender)
  return all.loans
end

---Follows a change to anything that decides whether `file` may be evicted.
---@param file resource.File
function usage.reconsider(file)
  if file.rank or file.data and type(file.use) == "number" then
    idle.place(file)
  end
end

---@param file resource.File
local function await_sample(file)
  local all = file.manager.usages
  if not all.queued_at[file] then
    all.queued_at[file] = all.now
    queue.push(all.to_sample, file)
  end
  usage.reconsider(file)
end

---Notes a use that reads nothing through the file's proxies.
---@param file resource.File
function usage.note_indirect_use(file)
  if file.rank then
    idle.place(file, true)
  end
  file.use = "read"
  await_sample(file)
end

---@param file resource.File
function usage.note_use(file)
  local loans = file.manager.usages.loans
  if loans then
    loans:take_back(file)
  end
  usage.note_indirect_use(file)
end

---Keeps a file for another period, without counting that as a use.
---@param file resource.File
function usage.spare(file)
  file.is_spared = true
  await_sample(file)
end

---The file whose sample is under way, or else the one that has waited longest.
---@param all resource.Usages
---@return resource.File?
function usage.next_to_sample(all)
  local waiting = all.to_sample
  while not waiting[waiting.first] and queue.size(waiting) > 0 do
    queue.pop(waiting)
  end
  return all.sampled or waiting[waiting.first]
end

---@param file resource.File What `next_to_sample` gave.
function usage.begin_sample(file)
  local all = file.manager.usages
  if not all.sampled then
    all.sampled, file.use = file, file.use == "read" and "unsampled" or file.use
    queue.pop(all.to_sample)
  end
end

---@param file resource.File
---@param has_caches boolean Whether a later sample has any to drop.
function usage.end_sample(file, has_caches)
  local all = file.manager.usages
  file.use = file.use == "unsampled" and all.now or file.use
  if file.is_spared then
    file.is_spared = nil
  end
  all.sampled, all.queued_at[file] = nil, false
  if file.use == "read" or has_caches then
    await_sample(file)
  else
    usage.reconsider(file)
  end
end

return usage
