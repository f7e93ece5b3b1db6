-- The prefabs that maps may use, as Tiled's custom classes with their defaults.

local access = require "resource.access"
local codec = require "resource.codec"
local core = require "resource.native"
local data = require "resource.tools.data"
local errors = require "resource.errors"
local files = require "resource.files"
local iteration = require "resource.iteration"
local managers = require "resource.manager"
local mounts = require "resource.mounts"
local proxies = require "resource.proxies"
local resolver = require "resource.prefab.resolver"
local tables = require "resource.tables"
local types = require "resource.types"

local CLASS = "{class}"

-- So that a class keeps its colour when others come and go.
local COLORS = { "d9534f", "e8963a", "c9b826", "5cb85c", "2fb5a8", "428bca", "8e6bd1", "d46aa8" }

local math_type = rawget(math, "type")

---@param value any
---@return string? type Tiled's name for it, if it has one.
local function type_of(value)
  if type(value) == "number" then
    local is_whole = value % 1 == 0 and (not math_type or math_type(value) == "integer")
    local is_finite = value - value == 0
    return is_whole and math.abs(value) < 2 ^ 31 and "int" or is_finite and "float" or nil
  end
  return type(value) == "boolean" and "bool" or type(value) == "string" and "string" or nil
end

---Adds a member for each value below `level` that a property can replace. Lists are left out.
---@param members table[]
---@param level table
---@param prefix string
local function add_members(members, level, prefix)
  for _, key in ipairs(iteration.keys(level)) do
    ---@type any
    local value = proxies.is_proxy(level[key]) and proxies.path(level[key]) or level[key]
    local name = type(key) == "string" and prefix .. key
    -- The object's own place gives those.
    if name and name ~= "position.x" and name ~= "position.y" then
      if proxies.is_plain(value) then
        add_members(members, value, name .. ".")
      elseif type_of(value) then
        members[#members + 1] = { name = name, type = type_of(value), value = value }
      end
    end
  end
end

---@param bare resource.Manager
---@param names string[]
---@return string[] patterns Each starts at the top of the mounts.
local function patterns_in(bare, names)
  local patterns = {}
  for _, name in ipairs(names) do
    local pattern = types.of_name(bare, name).prefabs
    if pattern and pattern:find("^%.%.?/") then
      local file, keys = pattern:match("^([^:]*)(.*)$")
      patterns[errors.check(core.parse_path(file, name)) .. keys] = true
    end
  end
  -- A project may have no map yet.
  for _, project in ipairs(bare.types.projects or bare.types.find_projects()) do
    for _, rule in ipairs(project.rules) do
      local pattern = rule.options.prefabs
      if pattern and not pattern:find("^%.%.?/") then
        patterns[pattern] = true
      end
    end
  end
  return iteration.keys(patterns)
end

---Adds to `paths` the prefab of each class that `pattern` has one for.
---@param bare resource.Manager
---@param pattern string
---@param names string[]
---@param paths table<string, string>
local function add_classes(bare, pattern, names, paths)
  local before, after = pattern:match("^(.-)" .. CLASS .. "(.*)$")
  local classes = {}
  if before and before:find(":") then
    local holder = files.proxy(bare, "prefabs", before:sub(1, -2))
    classes = iteration.keys(tables.first_level(holder))
  elseif before then
    local function literal(text)
      return (text:gsub("%p", "%%%0"))
    end
    local ending = literal(after:match("^[^:]*")):gsub("%%{class%%}", "%%1")
    for _, name in ipairs(names) do
      classes[#classes + 1] = name:match("^" .. literal(before) .. "(.+)" .. ending .. "$")
    end
  end
  for _, class in ipairs(classes) do
    class = tostring(class)
    paths[class] = paths[class] or pattern:gsub(CLASS, { [CLASS] = class })
  end
end

---@param shared resource.Resolver
---@param class string
---@param path string
---@return table
local function describe(shared, class, path)
  local members, sum = {}, 0
  tables.mark_array(members)
  shared.chain = {}
  local proxy = access.require(files.proxy(shared.manager, "prefabs", path))
  add_members(members, resolver.resolve(shared, proxy).tree, "")
  for position = 1, #class do
    sum = sum + class:byte(position)
  end
  local color = "#ff" .. COLORS[sum % #COLORS + 1]
  local uses = { "object", "tile" }
  return {
    type = "class",
    name = class,
    color = color,
    drawFill = true,
    useAs = uses,
    members = members,
  }
end

---@param bare resource.Manager
---@param names string[]
---@param failures string[]
---@return string
local function write(bare, names, failures)
  local patterns, paths = patterns_in(bare, mounts.list(bare)), {}
  if not patterns[1] then
    errors.raise(
      'the project file gives no map its prefabs; add prefabs = "prefabs/{class}.prefab" below a '
        .. 'line such as [files."*.tmx"]'
    )
  end
  for _, pattern in ipairs(patterns) do
    add_classes(bare, pattern, names, paths)
  end
  local classes, shared = {}, resolver.new(bare)
  tables.mark_array(classes)
  for _, class in ipairs(iteration.keys(paths)) do
    local is_read, result = data.attempt(describe, shared, class, paths[class])
    table.insert(is_read and classes or failures, result)
  end
  for position, class in ipairs(classes) do
    class.id = position
  end
  return codec.encode(classes, "json")
end

---@param manager resource.Manager
---@param scope resource.Scope
---@return string text For Tiled's "Import Types".
---@return string[] failures Why prefabs were left out.
return function(manager, scope)
  local bare, failures = data.manager(manager, scope.mounts), {}
  local is_ok, result = core.protect(write, bare, scope.names, failures)
  managers.close(bare)
  return is_ok and result or error(result, 0), failures
end
