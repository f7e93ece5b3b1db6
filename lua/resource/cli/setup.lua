-- Runs the files of `--require`.

local errors = require "resource.errors"
local places = require "resource.tools.places"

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

---Each file may `require` the modules beside it.
---@param os_paths string[]
---@return string[] inputs Those files, and the Lua modules that they loaded.
return function(os_paths)
  local was_loaded, inputs, modules = {}, {}, {}
  for module in next, package.loaded do
    was_loaded[module] = true
  end
  for position, path in ipairs(os_paths) do
    local folder = path:match("^(.*[/\\])") or "./"
    package.path = ("%s;%s?.lua;%s?/init.lua"):format(package.path, folder, folder)
    local chunk, cause = loadfile(path)
    local is_ok = chunk ~= nil
    if chunk then
      is_ok, cause = pcall(chunk)
    end
    if not is_ok then
      errors.raise("--require %s: %s", path, errors.text_of(cause))
    end
    inputs[position] = path
  end
  for module in next, package.loaded do
    if not was_loaded[module] and type(module) == "string" and not module:find("^resource%.") then
      modules[#modules + 1] = module
    end
  end
  table.sort(modules)
  for _, module in ipairs(modules) do
    inputs[#inputs + 1] = file_of(module)
  end
  return inputs
end
