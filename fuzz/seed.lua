-- Usage: lua fuzz/seed.lua TARGET SOURCE...
-- Saves the data files of each source folder as binary files, for the binary reader's fuzzer.

local resource = require "resource"

-- The fuzzer's longest input.
local MAX_BYTES = 4096
local PARTS_PER_TABLE, MAX_DEPTH = 16, 2

local target, count = arg[1], 0

--- Saves `proxy`, or some of its subtrees if it is too large.
local function seed(proxy, depth)
  local is_read, bytes = pcall(resource.encode, proxy)
  if is_read and #bytes <= MAX_BYTES then
    count = count + 1
    local file = assert(io.open(("%s/seed-%d"):format(target, count), "wb"))
    assert(file:write(bytes))
    file:close()
  elseif is_read and depth < MAX_DEPTH then
    local parts = 0
    for _, value in resource.pairs(proxy) do
      if resource.is_proxy(value) and parts < PARTS_PER_TABLE then
        parts = parts + 1
        seed(value, depth + 1)
      end
    end
  end
end

for position = 2, #arg do
  local manager = resource.new()
  manager.mount(arg[position])
  for _, name in ipairs(manager.list()) do
    seed(manager.proxy(name), 0)
  end
  manager.close()
end
