-- The library's own `require`. Parts load on first use, by when the host may have removed globals.

local VERSION = "0.2.0"

local is_embedded = select(2, ...) == "embedded"

local is_found, core = pcall(require, "resource.core")
if not is_found then
  core = (not is_embedded and require "resource.beside"() or error(core, 0))()
  package.loaded["resource.core"] = core
end
---@cast core resource.Core

if core.VERSION ~= VERSION then
  local message = "resource: the Lua files are version %s but the native library is version %s; "
    .. "remove the stale copy or install again"
  error(message:format(VERSION, tostring(core.VERSION)), 0)
end

local host_require, package, pcall, globals = require, package, pcall, _G
local searchers = package.searchers or package.loaders
local jit = package.loaded.jit

---@param name string
---@return any
local function read_global(name)
  return globals[name]
end

---The globals of every module. One that the host lacks is `nil`, even where that is an error.
local environment = setmetatable({}, {
  __index = function(_, name)
    local is_declared, value = pcall(read_global, name)
    return is_declared and value or nil
  end,
})

local KEPT = "assert collectgarbage debug error getmetatable ipairs math next package pairs pcall "
  .. "rawequal rawget rawset select setmetatable string table tonumber tostring type"
for name in KEPT:gmatch("%S+") do
  environment[name] = environment[name]
end

---@param name string
---@return function
local function compile(name)
  for _, searcher in environment.ipairs(not is_embedded and searchers or {}) do
    local chunk = searcher(name)
    if environment.type(chunk) == "function" then
      return chunk
    end
  end
  return core.chunk(name)
end

---Its spelling depends on the search path, and on Windows mixes both kinds of slash.
---@param chunk function
---@return string
local function source_of(chunk)
  return (core.source_of(chunk):gsub("\\", "/"))
end

-- The states of a process share bytecode, which takes a tenth of the time to load, and less memory
-- without its names and lines. skynet's Lua shares the functions themselves, which is better still.
local dump = not package.loaded["skynet.codecache"] and environment.string.dump
local FOLDER = dump and source_of(compile):match("^(.+)modules%.lua$")

---@param name string
---@return function
local function find_chunk(name)
  local shared = FOLDER and core.shared_chunk(name, FOLDER)
  if shared then
    core.set_environment(shared, environment, true)
    return shared
  end
  local chunk = compile(name)
  if dump and FOLDER and source_of(chunk):sub(1, #FOLDER) == FOLDER then
    -- LuaJIT would not name the cause if memory ran out, and sharing can wait for another state.
    local is_dumped, bytecode = pcall(dump, chunk, true)
    if is_dumped then
      core.share_chunk(name, FOLDER, bytecode)
    end
  end
  core.set_environment(chunk, environment)
  return chunk
end

---Apart from `package.loaded`, which a host may empty to reload its own code.
local loaded = { ["resource.native"] = core }

-- Builds from before April 2022 now and then cut a pointer in half when they compile `next`, which
-- crashes the process. Debian 12 has one. Only those since August 2023 have another version.
local MAY_MISCOMPILE_NEXT = jit and jit.arch == "x64" and jit.version == "LuaJIT 2.1.0-beta3"
local keep_interpreted = MAY_MISCOMPILE_NEXT and find_chunk "resource.interpreted"()

---@param name string
---@return any
local function require(name)
  if keep_interpreted then
    keep_interpreted()
  end
  local module = loaded[name]
  if module then
    return module
  elseif not name:find("^resource") then
    return (host_require(name))
  elseif not package.loaded[name] then
    local chunk = find_chunk(name)
    if keep_interpreted then
      keep_interpreted(name, chunk)
    end
    module = chunk(name)
  end
  -- A finalizer may have loaded it meanwhile.
  module = package.loaded[name] or module
  loaded[name], package.loaded[name] = module, module
  return module
end

environment.require, loaded["resource.modules"] = require, require

return require
