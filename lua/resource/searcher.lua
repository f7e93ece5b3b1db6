-- Has `require` serve data files as live tables.

local access = require "resource.access"
local calls = require "resource.calls"
local core = require "resource.native"
local files = require "resource.files"
local globs = require "resource.globs"
local loading = require "resource.loading"
local locating = require "resource.locating"
local pooling = require "resource.pooling"
local types = require "resource.types"
local versions = require "resource.versions"

local searchers = package.searchers or package.loaders

-- From 5.4 on, `require` puts this between the searchers' messages itself.
local SEPARATOR = _VERSION < "Lua 5.4" and "\n\t" or ""

---Loads the file if it is data. Otherwise it stays as it was, as nothing has gone wrong.
---@param file resource.File
---@return string? refusal
local function load_if_data(file)
  -- Even a loaded file is read, as it may be data for `get` and yet set globals as a module.
  local manager = file.manager
  local options = core.options_for_module(types.options(manager, types.of(file)))
  local may_map = versions.may_map(manager)
  local origin, store, message = manager.io:load(manager.host, file.name, options, may_map, false)
  if store and not file.version then
    pooling.cancel(file)
    loading.load(file, function()
      return origin, store
    end)
  elseif store then
    core.release(store)
  end
  return message
end

---@param manager resource.Manager
---@param wanted string[] Globs of files, or of modules if they have a dot and look like no file's.
return function(manager, wanted)
  local of_files, of_modules = {}, {}
  for _, glob in ipairs(wanted) do
    local is_of_module = glob:find(".", 1, true) and not (glob:find("/") or glob:find("%.lua$"))
    table.insert(is_of_module and of_modules or of_files, glob)
  end
  local has_file, has_module = globs.matcher(of_files), globs.matcher(of_modules)
  -- After `package.preload`, and before the searcher that would run the file.
  table.insert(searchers, 2, function(module)
    local stem, refusal = module:gsub("%.", "/"), nil
    for _, name in ipairs({ stem .. ".lua", stem .. "/init.lua" }) do
      local is_wanted = not module:find("^resource%.") and (has_file(name) or has_module(module))
      local root = is_wanted and core.parse_path(name) == name and files.find(manager, name)
      local own = root and calls.run(manager, load_if_data, core.file_of(root))
      if root and not own then
        return function()
          locating.load(root)
          return (access.call(core.table, root))
        end,
          name
      elseif root and core.digest_file(manager.io, manager.host, name) then
        -- It is there but is no data, and Lua would take it before any `init.lua`.
        return SEPARATOR .. own
      end
      refusal = refusal or own
    end
    return refusal and SEPARATOR .. refusal or nil
  end)
end
