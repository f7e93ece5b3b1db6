-- The other ways to load data that this Lua has. Each reads its own file, whole.

local cjson = require "cjson"
local system = require "bench.system"
local text = require "bench.inputs.text"

---@class bench.Peer
---@field name string
---@field encode fun(value: table): string
---@field read fun(path: string): table

---@type bench.Peer[]|table<string, bench.Peer>
local peers = {}

local function add(name, encode, read)
  peers[name] = { name = name, encode = encode, read = read }
  peers[#peers + 1] = peers[name]
end

local function decoding(decode)
  return function(path)
    return decode(system.read(path))
  end
end

local function run(path)
  return assert(loadfile(path))()
end

---MessagePack's libraries refuse cjson's null, and have none in common.
local function without_nulls(value)
  return assert(load(text.lua(value)))()
end

local function optional(module)
  local is_found, library = pcall(require, module)
  return is_found and library
end

add("cjson", text.json, decoding(cjson.decode))
add("source", text.lua, run)
add("bytecode", function(value)
  return string.dump(assert(load(text.lua(value))), true)
end, run)

-- Debian installs this pure Lua library for 5.3 but not for 5.4, which runs it just as well.
package.path = package.path .. ";/usr/share/lua/5.3/?.lua"

for _, module in ipairs({ "MessagePack", "mpack" }) do
  local library = optional(module)
  if library then
    local pack = library.pack or library.encode
    add(module, function(value)
      return pack(without_nulls(value))
    end, decoding(library.unpack or library.decode))
  end
end

local buffer = optional("string.buffer")
if buffer then
  add("string.buffer", buffer.encode, decoding(buffer.decode))
end

return peers
