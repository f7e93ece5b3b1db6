-- The files that may be evicted: a binary heap, with the longest idle on top.

local idle = {}

---Adds, moves or removes `file`. It calls nothing and makes no object, so that no finalizer can
---find the heap out of order.
---@param file resource.File
---@param is_used? boolean Takes it out, before its `use` stops being a time.
function idle.place(file, is_used)
  local heap, rank = file.manager.idle, file.rank
  is_used = is_used or file.use == "read" or file.use == "unsampled"
  if file.data and not (is_used or file.loaded_dependents or file.pins or file.is_spared) then
    rank = rank or #heap + 1
    -- First, as growing the heap may run out of memory.
    heap[rank] = file
  elseif rank then
    local last = heap[#heap]
    heap[#heap], file.rank = nil, false
    file, rank = last, last.rank and rank
  end
  if not rank then
    return
  end
  while rank > 1 and heap[(rank - rank % 2) / 2].use > file.use do
    local parent = (rank - rank % 2) / 2
    heap[rank] = heap[parent]
    heap[rank].rank, rank = rank, parent
  end
  while heap[rank * 2] do
    local left, right = heap[rank * 2], heap[rank * 2 + 1] or heap[rank * 2]
    local child = right.use < left.use and right or left
    if child.use >= file.use then
      break
    end
    heap[rank] = child
    child.rank, rank = rank, child.rank --[[@as integer]]
  end
  heap[rank], file.rank = file, rank
end

return idle
