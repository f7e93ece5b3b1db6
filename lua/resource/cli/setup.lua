-- Runs the files of `--require`.

local core = require "resource.tools.native"
local errors = require "resource.errors"
local iteration = require "resource.iteration"
local places = require "resource.tools.places"

---On Windows, `loadfile` and `require` cannot take a path in UTF-8.
local c_path = core.c_path or tostring

---@param module string
---@return string? os_path
local function file_of(module)
  local name = module:gsub("%.", "/"):gsub("%%", "%%%%")
  for template in package.path:gmatch("[^;]+") do
    local path = template:gsub("%?", name)
    if places.resolve(path).kind == "file" then
      return path
    end
  end
  return nil
end

---Adds to `modules` those that the file names, and so on: a `build` may require one later.
---@param os_path string?
---@param modules table<string, true>
---@param is_ignored fun(module: string): boolean
local function add_named(os_path, modules, is_ignored)
  local text = os_path and core.read_file(os_path) or ""
  for module in text:gmatch("require%s*%(?%s*[\"']([%w_./-]+)[\"']") do
    if not (modules[module] or is_ignored(module)) then
      modules[module] = true
      add_named(file_of(module), modules, is_ignored)
    end
  end
end

---Each file may `require` the modules beside it.
---@param os_paths string[]
---@return string[] inputs Those files, and the Lua modules that they load or name.
return function(os_paths)
  local was_loaded, inputs, modules = {}, {}, {}
  for module in next, package.loaded do
    was_loaded[module] = true
  end
  for position, path in ipairs(os_paths) do
    local folder = c_path(path:match("^(.*[/\\])") or "./")
    package.path = ("%s;%s?.lua;%s?/init.lua"):format(package.path, folder, folder)
    local chunk, cause = loadfile(c_path(path))
    local is_ok = chunk ~= nil
    if chunk then
      is_ok, cause = pcall(chunk)
    end
    if not is_ok then
      errors.raise("--require %s: %s", path, errors.text_of(cause))
    end
    inputs[position] = path
  end
  local function is_ignored(module)
    return was_loaded[module] or type(module) ~= "string" or module:find("^resource%.") ~= nil
  end
  for _, path in ipairs(os_paths) do
    add_named(path, modules, is_ignored)
  end
  for module in next, package.loaded do
    if not (modules[module] or is_ignored(module)) then
      modules[module] = true
      add_named(file_of(module), modules, is_ignored)
    end
  end
  for _, module in ipairs(iteration.keys(modules)) do
    inputs[#inputs + 1] = file_of(module)
  end
  return inputs
end
