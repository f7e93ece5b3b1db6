-- Reading a large table. `contender` is a key of `OURS` or a peer, and `name` is its file.

local inputs = require "bench.inputs"
local meter = require "bench.meter"
local peers = require "bench.peers"
local resource = require "resource"
local rows = require "bench.inputs.rows"
local system = require "bench.system"

local cases = {}

-- Hashing a whole table takes longer than loading it, so only the first round does.
local IS_CHECKED = os.getenv("BENCH_ROUND") == "1"

local OURS = { resource = resource.proxy, get = resource.get, rows = resource.rows }

---@return fun(): table
local function opener(contender, name)
  local open = OURS[contender] or peers[contender].read
  local path = OURS[contender] and name or inputs.path(name)
  return function()
    return open(path)
  end
end

---Writes the value of a binary file in the form of each peer.
function cases.convert(name, folder)
  local value = resource.decode(system.read(inputs.path(name)))
  for _, peer in ipairs(peers) do
    system.write(folder .. "/" .. peer.name, peer.encode(value))
  end
  return {}
end

---Opens the file and reads one field of one row.
function cases.first(contender, name, key)
  local open = opener(contender, name)
  local seconds, value = meter.time(function()
    return open()[key].stats.atk
  end)
  return { seconds = seconds, check = value }
end

---As `first`, in a process that has read from another file before.
function cases.next_file(contender, name, key, earlier)
  assert(resource.proxy(earlier)[1].stats.atk)
  return cases.first(contender, name, key)
end

---Opens the file and reads the value at a key of its root: a number, or `:` and a string.
function cases.root_key(contender, name, key)
  local open = opener(contender, name)
  key = tonumber(key) or key:sub(2)
  local seconds, value = meter.time(function()
    return open()[key]
  end)
  return { seconds = seconds, check = meter.digest(value) }
end

---Opens the file and reads every field of 1,000 scattered rows.
function cases.some(contender, name)
  local open = opener(contender, name)
  local seconds, list, sum = meter.time(function()
    local list = open()
    return list, rows.read_scattered(list, 1000, 1)
  end)
  return { seconds = seconds, check = sum + #list }
end

---Gets the whole file as plain tables.
function cases.whole(contender, name)
  local open = opener(contender, name)
  local seconds, value = meter.time(contender ~= "resource" and open or function()
    return resource.copy(open())
  end)
  return { seconds = seconds, check = IS_CHECKED and meter.digest(value) or nil }
end

---Opens the file and visits every key and value.
function cases.walk(contender, name)
  local open, null, type = opener(contender, name), resource.null, type
  local function visitor(pairs, subtree, visit_subtree)
    local function visit(holder)
      for _, value in pairs(holder) do
        if type(value) == subtree and value ~= null then
          visit_subtree(value)
        end
      end
      return holder
    end
    visit_subtree = visit_subtree or visit
    return visit
  end
  local visit = visitor(pairs, "table")
  if contender == "rows" then
    visit = visitor(resource.pairs, "table", visit)
  elseif contender == "resource" then
    visit = visitor(resource.pairs, type(resource.proxy("unread")))
  end
  local seconds, root = meter.time(function()
    return visit(open())
  end)
  return { seconds = seconds, check = IS_CHECKED and meter.digest(root) or nil }
end

---Opens the file and reads every field of every row by name.
function cases.every_row(contender, name)
  local open = opener(contender, name)
  local seconds, root = meter.time(function()
    local list, sum = open(), 0
    for position = 1, #list do
      sum = sum + rows.read(list[position])
    end
    return list, sum
  end)
  return { seconds = seconds, check = IS_CHECKED and meter.digest(root) or nil }
end

return cases
