-- Which files are in use, which await a sample, and which may be evicted.

local defer = require "resource.defer"
local queue = require "resource.queue"

local errors = defer "resource.errors"

local usage = {}

---One file's. A server's every state has many, so it has only four fields as a rule.
---@class resource.Usage
---@field last_used number To within a sample period.
---@field use resource.Use|false
---@field queued_at number|false When it began to wait for a sample, if it does.
---@field rank integer|false Its place among the idle files.
---@field pins? integer
---@field is_spared? true From eviction, until its next sample ends.

---@alias resource.Use
---| "read" # Since its last sample began.
---| "unsampled" # Before that, so that a proxy which is still warm may be read at any time.

---@class resource.Usages One manager's.
---@field now number The sum of every `dt`.
---@field to_sample resource.Queue Weak, as a program may never call `update`.
---@field sampled? resource.File Its sample may take several frames.
---@field idle resource.File[] A binary heap, with the longest idle on top.
---@field pinned table<resource.File, table<resource.Proxy, integer>> The pins of each subtree.
---@field loans? resource.Loans Once a host's adapter has been set up.

---@return resource.Usages
function usage.new()
  return { now = 0, to_sample = queue.weak(), idle = {}, pinned = {} }
end

---@return resource.Usage
function usage.of_new_file()
  return { last_used = 0, use = false, queued_at = false, rank = false }
end

---@param manager resource.Manager
---@param lender resource.Lender
---@return resource.Loans
function usage.start_lending(manager, lender)
  local all = manager.usages
  all.loans = all.loans or require("resource.loans").new(manager, lender)
  return all.loans
end

---Adds or removes `file` after a change to anything that decides whether it may be evicted.
---It calls and allocates nothing, so that no finalizer can find the heap out of order.
---@param file resource.File
function usage.reconsider(file)
  local own, heap = file.usage, file.manager.usages.idle
  local is_free = file.loaded_dependents == 0 and not (own.pins or own.use or own.is_spared)
  local rank = own.rank
  if file.data and is_free then
    rank = rank or #heap + 1
  elseif rank then
    local last = heap[#heap]
    heap[#heap], own.rank = nil, false
    file, own = last, last.usage
    rank = own.rank and rank
  end
  if not rank then
    return
  end
  while rank > 1 and heap[(rank - rank % 2) / 2].usage.last_used > own.last_used do
    local parent = (rank - rank % 2) / 2
    heap[rank] = heap[parent]
    heap[rank].usage.rank, rank = rank, parent
  end
  while heap[rank * 2] do
    local left, right = heap[rank * 2].usage, (heap[rank * 2 + 1] or heap[rank * 2]).usage
    local child = right.last_used < left.last_used and right or left
    if child.last_used >= own.last_used then
      break
    end
    heap[rank] = heap[child.rank]
    child.rank, rank = rank, child.rank --[[@as integer]]
  end
  heap[rank], own.rank = file, rank
end

---@param file resource.File
local function await_sample(file)
  local all = file.manager.usages
  if not file.usage.queued_at then
    file.usage.queued_at = all.now
    queue.push(all.to_sample, file)
  end
end

---Notes a use that reads nothing through the file's proxies.
---@param file resource.File
function usage.note_indirect_use(file)
  file.usage.use = "read"
  await_sample(file)
  usage.reconsider(file)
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
  file.usage.is_spared = true
  await_sample(file)
  usage.reconsider(file)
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
    all.sampled, file.usage.use = file, file.usage.use and "unsampled"
    queue.pop(all.to_sample)
  end
end

---@param file resource.File
---@param has_caches boolean Whether a later sample has any to drop.
function usage.end_sample(file, has_caches)
  local own = file.usage
  own.last_used = own.use and file.manager.usages.now or own.last_used
  own.use, own.queued_at = own.use == "read" and "read", false
  if own.is_spared then
    own.is_spared = nil
  end
  file.manager.usages.sampled = nil
  if own.use or has_caches then
    await_sample(file)
  end
  usage.reconsider(file)
end

---@param change 1|-1
---@param file resource.File
---@param proxy resource.Proxy One of the file's. What references on its path lead to stays too.
function usage.pin(change, file, proxy)
  local own, pinned, subtrees = file.usage, file.manager.usages.pinned, {}
  if not own.pins and change < 0 then
    errors.raise("unpin: %s is not pinned", file.name)
  end
  local pins = (own.pins or 0) + change
  subtrees, own.pins = pinned[file] or subtrees, pins > 0 and pins or nil
  local count = (subtrees[proxy] or 0) + change
  subtrees[proxy] = proxy ~= file.root and count > 0 and count or nil
  pinned[file] = own.pins and subtrees
  usage.reconsider(file)
end

return usage
