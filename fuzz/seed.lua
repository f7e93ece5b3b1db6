-- Usage: lua fuzz/seed.lua TARGET SOURCE...
-- Saves the data files of each source folder as binary files, for the binary reader's fuzzer.

local resource = require "resource"

local MAX_BYTES = 8192

local target, count = arg[1], 0
for position = 2, #arg do
  local manager = resource.new()
  manager.mount(arg[position])
  for _, name in ipairs(manager.list()) do
    local is_read, bytes = pcall(manager.encode, manager.proxy(name))
    if is_read and #bytes <= MAX_BYTES then
      count = count + 1
      local file = assert(io.open(("%s/seed-%d"):format(target, count), "wb"))
      assert(file:write(bytes))
      file:close()
    end
  end
  manager.close()
end
