-- A first-in, first-out queue.

local queue = {}

---@class resource.Queue
---@field first integer
---@field last integer
---@field [integer] any

local WEAK = { __mode = "v" }

---@return resource.Queue
function queue.new()
  return { first = 1, last = 0 }
end

---A queue that does not keep its items alive: `pop` gives `nil` for one that has been collected.
---@return resource.Queue
function queue.weak()
  return setmetatable(queue.new(), WEAK)
end

---@param items resource.Queue
---@return integer
function queue.size(items)
  return items.last - items.first + 1
end

---@param items resource.Queue
---@param item any
function queue.push(items, item)
  local last = items.last + 1
  items[last] = item
  items.last = last
end

---@param items resource.Queue
---@return any
function queue.pop(items)
  local first = items.first
  local item = items[first]
  if item ~= nil then
    items[first] = nil
  end
  if first >= items.last then
    items.first, items.last = 1, 0
  else
    items.first = first + 1
  end
  return item
end

return queue
