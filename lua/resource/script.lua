-- The syntax "script": the host's Lua runs the file, and its result is the data.

local arguments = require "resource.arguments"
local compat = require "resource.compat"
local core = require "resource.native"
local errors = require "resource.errors"
local files = require "resource.files"
local origins = require "resource.origins"
local proxies = require "resource.proxies"
local stores = require "resource.stores"
local types = require "resource.types"

local MAX_DEPTH = 200

local PURE_FUNCTIONS = "_VERSION assert error getmetatable ipairs next pairs pcall rawequal rawget "
  .. "rawlen rawset select setmetatable tonumber tostring type unpack xpcall"
local PURE_LIBRARIES = "bit bit32 math string table utf8"
local IS_IMPURE = { random = true, randomseed = true, dump = true }

local host = package.loaded._G or {}

-- A script may have protected its metatables.
local metatable_of = debug and debug.getmetatable or getmetatable

---One run of a file, with all that it requires.
---@class resource.ScriptRun
---@field file resource.File
---@field version resource.Version
---@field globals table
---@field modules table<string, { value: any }> Without a value while the module is running.
---@field folded table<table, any> `false` while a table is being folded.
---@field trail any[]

---A file's tree with no syntax applied: its bytes as a blob, or its data if it is binary.
---@param self resource.ScriptRun
---@param name string
---@return table?, string? message, boolean? is_found
local function read(self, name)
  local manager = self.file.manager
  local origin, store, message = manager.io:load(manager.host, name, types.RAW, false, true)
  origins.extend(self.version.origin, origin)
  if not store then
    return nil, message, origin:is_found()
  end
  local file = files.of(manager, "require", name)
  local tree = stores.copy(file, store)
  core.release(store)
  return tree
end

---@param self resource.ScriptRun
---@param name string
---@param tree table From `read`.
---@param argument string
---@return any
local function run(self, name, tree, argument)
  if not core.is_blob(tree.bytes) then
    return tree
  end
  local text = tree.bytes:string():gsub("^\239\187\191", ""):gsub("^#[^\n]*", "")
  if text:byte() == 27 then
    error(name .. ": this is compiled Lua bytecode, which is never run; use its source", 0)
  elseif not compat.load then
    error(name .. ": this host cannot compile Lua; pack the file ahead of time", 0)
  end
  local chunk, cause = compat.load(text, "@" .. name)
  if not chunk then
    error(cause, 0)
  end
  core.set_environment(chunk, self.globals)
  return (chunk(argument))
end

---`require`, for a script: it runs a file of the mounts, with the same globals.
---@param self resource.ScriptRun
---@param module string
---@return any
local function require_file(self, module)
  arguments.check("require", "the module", module, arguments.STRING)
  local stem, first_message = module:gsub("%.", "/"), nil
  for _, name in ipairs({ stem .. ".lua", stem .. "/init.lua" }) do
    local known = self.modules[name]
    if known then
      return known.value == nil and errors.raise("%s is required while it runs", name)
        or known.value
    end
    local tree, message, is_found = read(self, name)
    if tree then
      self.modules[name] = {}
      local value = run(self, name, tree, module)
      self.modules[name].value = value == nil or value
      return self.modules[name].value
    end
    first_message = is_found and errors.raise("%s", message) or first_message or message
  end
  return errors.raise("require %s: %s", errors.show(module), first_message)
end

---The libraries are copies, so that a script which adds to one changes only its own.
---@param self resource.ScriptRun
---@return table
local function default_environment(self)
  local environment = { null = core.null, _G = self.globals }
  for name in PURE_FUNCTIONS:gmatch("%S+") do
    environment[name] = rawget(host, name)
  end
  for name in PURE_LIBRARIES:gmatch("%S+") do
    local library = package.loaded[name]
    environment[name] = type(library) == "table" and {} or nil
    for key, value in next, environment[name] and library or {} do
      environment[name][key] = not IS_IMPURE[key] and value or nil
    end
  end
  function environment.require(module)
    return require_file(self, module)
  end
  return environment
end

---@param self resource.ScriptRun
---@param depth integer
---@param cause string
local function refuse(self, depth, cause)
  local keys = core.format_path(nil, { compat.unpack(self.trail, 1, depth - 1) })
  error(("%s: %s%s"):format(self.file.name, keys == "" and "" or "at " .. keys .. ": ", cause), 0)
end

---The entries of `value`, and those that it has through `__index` tables.
---@param self resource.ScriptRun
---@param value table
---@param depth integer
---@return table
local function all_entries(self, value, depth)
  local entries, source = {}, value
  for step = 1, MAX_DEPTH do
    local is_proxy = proxies.is_proxy(source)
    for key, own in next, is_proxy and arguments.entries(source) or source do
      -- A table of defaults is often its own metatable.
      local is_metamethod = step > 1 and type(key) == "string" and key:find("^__")
      if entries[key] == nil and not is_metamethod then
        entries[key] = own
      end
    end
    local metatable = not is_proxy and metatable_of(source)
    local parent = type(metatable) == "table" and rawget(metatable, "__index")
    if not parent or rawequal(parent, source) then
      return entries
    elseif not arguments.TABLE.accepts(parent) then
      refuse(self, depth, "its __index is a function, whose values cannot be stored")
    end
    source = parent
  end
  return refuse(self, depth, "its __index tables form a cycle") --[[@as table]]
end

---@param text string
---@return string
local function as_json(text)
  return (errors.check(core.encode(text, error, "json")))
end

---What a table reads as in the other syntaxes, if it may be a `$ref` or a `$blob`.
---@param self resource.ScriptRun
---@param entries table
---@return any
local function read_marker(self, entries)
  local key, text = next(entries)
  if type(key) ~= "string" or type(text) ~= "string" or next(entries, key) ~= nil then
    return nil
  elseif
    self.version.spec.markers == false or not (key:find("^%$+ref$") or key:find("^%$+blob$"))
  then
    return nil
  elseif key == "$blob" then
    local name = errors.check(core.parse_path(text, self.file.name))
    local tree, message = read(self, name)
    return tree and tree.bytes or errors.raise("$blob %s", message or name .. ": is packed data")
  end
  local store = errors.check(core.parse(("[{%s: %s}]"):format(as_json(key), as_json(text)), "json"))
  return stores.copy(self.file, store)[1]
end

---Plain tables with what reading `value` gives.
---@param self resource.ScriptRun
---@param value any
---@param depth integer
---@return any
local function fold(self, value, depth)
  if type(value) ~= "table" or proxies.is_proxy(value) then
    return value
  elseif self.folded[value] == false then
    refuse(self, depth, "this table holds itself; data can only do so by a $ref")
  elseif depth > MAX_DEPTH then
    refuse(self, 1, ("tables nest deeper than the limit of %d"):format(MAX_DEPTH))
  elseif not self.folded[value] then
    self.folded[value] = false
    local entries = all_entries(self, value, depth)
    local marker = read_marker(self, entries)
    for key, own in next, entries do
      if type(own) == "table" then
        self.trail[depth] = key
        entries[key] = fold(self, own, depth + 1)
      end
    end
    self.folded[value] = marker or entries
  end
  return self.folded[value]
end

---@param file resource.File
---@param version resource.Version Its data is the file's bytes.
---@return table
return function(file, version)
  local globals = {}
  local self = { file = file, version = version, globals = globals, folded = {}, trail = {} }
  self.modules = { [file.name] = {} }
  setmetatable(globals, { __index = version.spec.env or default_environment(self) })
  local module = file.name:gsub("%.lua$", ""):gsub("/", ".")
  local result = run(self, file.name, stores.copy(file, version.data), module)
  if result == nil and next(globals) == nil then
    refuse(self, 1, "the script returns nothing and sets no global")
  end
  result = result == nil and arguments.entries(globals) or result
  if type(result) ~= "table" or proxies.is_proxy(result) then
    refuse(self, 1, "the script must return a table, not " .. errors.show(result))
  end
  return fold(self, result, 1)
end
