-- Every difference between the Luas, probed once.

local core = require "resource.native"

local getmetatable, rawget, type = getmetatable, rawget, type
local jit = package.loaded.jit

local compat = {}

---A throwaway proxy, to see what this Lua's own functions make of one.
---@param meta table
---@return any
local function probe(meta)
  return core.new_proxy({}, true, meta)
end

---`"table"` on 5.3 and later, and `"userdata"` before.
compat.PROXY_TYPE = type(probe({}))

---@type fun(list: table, first?: integer, last?: integer): ...
compat.unpack = table.unpack or unpack

---Compiles source text. It is absent where the host has taken it away.
---@type (fun(source: string, name: string): function?)?
compat.load = _VERSION == "Lua 5.1" and loadstring or load

---Whether a number is of the integer subtype, which no number is before 5.3.
---@param number number
---@return boolean
function compat.is_integer(number)
  return math.type ~= nil and math.type(number) == "integer"
end

-- Builds from before April 2022 now and then cut a pointer in half when they compile `next`, which
-- crashes the process. Debian 12 has one. Only those since August 2023 have another version.
local MAY_MISCOMPILE_NEXT = jit and jit.arch == "x64" and jit.version == "LuaJIT 2.1.0-beta3"

---Keeps a LuaJIT that may miscompile `next` or `pairs` from compiling code that uses them.
---@param code? function The calling file when absent.
function compat.interpret_next(code)
  if MAY_MISCOMPILE_NEXT and (code or debug) then
    jit.off(code or debug.getinfo(2, "f").func, true)
  end
end

---Whether hot Lua code is compiled, and so faster than a native call, which would end its trace.
compat.COMPILES = jit ~= nil

---What the metatable of a value has at two keys.
---@type fun(value: any, first: any, second: any): any, any
compat.metafields = not compat.COMPILES and core.metafields
  or function(value, first, second)
    local meta = getmetatable(value)
    if type(meta) == "table" then
      return rawget(meta, first), rawget(meta, second)
    end
    return nil, nil
  end

local function no_entries()
  return next, {}, nil
end

local function one()
  return 1
end

compat.HONOURS_PAIRS = pcall(pairs, probe({ __pairs = no_entries }))
compat.HONOURS_IPAIRS = pcall(ipairs, probe({ __ipairs = no_entries }))
compat.LISTS_MAY_BE_PROXIES = pcall(table.concat, probe({ __index = one, __len = one }))

---Whether a tail call of a C function leaves no frame behind for its errors to blame.
compat.TAIL_CALLS_C = jit ~= nil

-- 5.5 counts a step in bytes, and the others in kilobytes.
local STEP_UNIT = _VERSION >= "Lua 5.5" and 1 or 1024

---Makes the collector work as if Lua had allocated `bytes`, unless the host has stopped it.
---@param bytes integer
function compat.charge_collector(bytes)
  local can_tell, is_running = pcall(collectgarbage, "isrunning")
  if is_running or not can_tell then
    collectgarbage("step", math.floor(bytes / STEP_UNIT))
  end
end

---Whether the collector is known to be running. 5.1 cannot tell.
---@return boolean
function compat.is_collecting()
  local can_tell, is_running = pcall(collectgarbage, "isrunning")
  return can_tell and is_running == true
end

---Whether a constructor makes a table faster than the C API can. LuaJIT copies a template, where
---the others insert each key. The host may have taken away the means to load one.
compat.HAS_FAST_CONSTRUCTORS = jit ~= nil and compat.load ~= nil

---The function that `code` returns. LuaJIT interprets it, as its traces would crowd out the host's.
---@param code string
---@return function
function compat.interpreted(code)
  local chunk = assert(assert(compat.load)(code, "=[resource]"))
  if jit then
    jit.off(chunk, true)
  end
  return chunk()
end

---Calls `work` when the collector next finishes a cycle.
---@param work fun()
function compat.after_collection(work)
  probe({ __gc = work })
end

return compat
