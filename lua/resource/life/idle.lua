-- The files that may be evicted, in a binary heap with the longest idle on top.

local idle = {}

---@param heap resource.File[]
---@param file resource.File
---@param rank integer
local function settle(heap, file, rank)
  local time = file.last_used
  while rank > 1 and heap[math.floor(rank / 2)].last_used > time do
    local parent = math.floor(rank / 2)
    heap[rank] = heap[parent]
    heap[rank].idle_rank, rank = rank, parent
  end
  while heap[rank * 2] do
    local child = rank * 2
    if heap[child + 1] and heap[child + 1].last_used < heap[child].last_used then
      child = child + 1
    end
    if heap[child].last_used >= time then
      break
    end
    heap[rank] = heap[child]
    heap[rank].idle_rank, rank = rank, child
  end
  heap[rank], file.idle_rank = file, rank
end

---Adds or removes `file` after a change to anything that decides whether it may be evicted.
---@param file resource.File
function idle.reconsider(file)
  local heap, rank = file.manager.idle, file.idle_rank
  local is_idle = file.source and not file.is_used and file.pins + file.loaded_dependents == 0
  if is_idle and not rank then
    heap[#heap + 1] = file
    settle(heap, file, #heap)
  elseif rank and not is_idle then
    local last = table.remove(heap)
    file.idle_rank = nil
    if last ~= file then
      settle(heap, last, rank)
    end
  end
end

return idle
