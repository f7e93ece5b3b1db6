-- Files and processes.

local system = {}

---@param path string
---@return string
function system.read(path)
  local file = assert(io.open(path, "rb"))
  -- One read of the known size is the fastest way that stock Lua has.
  local size = file:seek("end")
  file:seek("set")
  local bytes = file:read(size and size > 0 and size or "*a")
  file:close()
  return bytes
end

---@param path string
---@param bytes string
function system.write(path, bytes)
  local file = assert(io.open(path, "wb"))
  assert(file:write(bytes))
  assert(file:close())
end

---@param path string
---@return integer? size `nil` if there is no such file.
function system.size(path)
  local file = io.open(path, "rb")
  if not file then
    return nil
  end
  local size = file:seek("end")
  file:close()
  return size
end

---@param words (string|number)[]
---@return string
local function command(words)
  local quoted = {}
  for position, word in ipairs(words) do
    quoted[position] = "'" .. tostring(word):gsub("'", [['\'']]) .. "'"
  end
  return table.concat(quoted, " ")
end

---@param words (string|number)[]
---@return file* output
function system.start(words)
  return assert(io.popen("exec " .. command(words)))
end

---@param words (string|number)[]
---@return string output
function system.run(words)
  local process = system.start(words)
  local output = process:read("*a")
  if not process:close() then
    error("this command failed: " .. command(words), 0)
  end
  return output
end

return system
