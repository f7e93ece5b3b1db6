-- Every difference between the Luas, probed once.

local core = require "resource.native"

local compat = {}

---`"table"` on 5.3 and later, and `"userdata"` before.
compat.PROXY_TYPE = type(core.probe({}))

---@type fun(list: table, first?: integer, last?: integer): ...
compat.unpack = table.unpack or unpack

---Compiles source text. It is absent where the host has taken it away.
---@type (fun(source: string, name: string): function?)?
compat.load = _VERSION == "Lua 5.1" and loadstring or load

---LuaJIT, where hot Lua code is faster than a native call, which would end its trace.
compat.jit = package.loaded.jit

local function no_entries()
  return next, {}, nil
end

local function one()
  return 1
end

compat.HONOURS_PAIRS = pcall(pairs, core.probe({ __pairs = no_entries }))
compat.HONOURS_IPAIRS = pcall(ipairs, core.probe({ __ipairs = no_entries }))
compat.LISTS_MAY_BE_PROXIES = pcall(table.concat, core.probe({ __index = one, __len = one }))

return compat
