-- What a version was made from, and whether any of that has changed.

local core = require "resource.native"
local types = require "resource.types"

local origins = {}

---The further files that a load read, by its origin: those that a script required.
---@type table<resource.Origin, resource.Origin[]>
local further_origins = setmetatable({}, { __mode = "k" })

---@param origin resource.Origin
---@param further resource.Origin
function origins.extend(origin, further)
  further_origins[origin] = further_origins[origin] or {}
  table.insert(further_origins[origin], further)
end

---@param origin resource.Origin
---@return string[]
function origins.names(origin)
  local names = origin:names()
  for _, further in ipairs(further_origins[origin] or {}) do
    names[#names + 1] = further:names()[1]
  end
  return names
end

---Whether loading again could read something else.
---@param manager resource.Manager
---@param origin resource.Origin
---@param is_polling boolean
---@return boolean
function origins.has_changed(manager, origin, is_polling)
  local further = further_origins[origin]
  for position = 1, further and #further or 0 do
    if manager.io:has_changed(manager.host, further[position], is_polling) then
      return true
    end
  end
  return manager.io:has_changed(manager.host, origin, is_polling)
end

---Adds to `asked` each file that took one of them in, as a map does its tileset, and is outdated.
---@param manager resource.Manager
---@param asked resource.File[]
function origins.add_takers(manager, asked)
  local is_asked = {}
  for _, file in ipairs(asked) do
    is_asked[file.name] = true
  end
  for _, file in ipairs(core.list_keys(manager.composed)) do
    local origin, has_one = file.version and file.version.origin, false
    for _, name in ipairs(origin and not is_asked[file.name] and origins.names(origin) or {}) do
      has_one = has_one or is_asked[name]
    end
    if origin and has_one and origins.has_changed(manager, origin, false) then
      asked[#asked + 1] = file
    end
  end
end

---@param names string[]?
---@return string
function origins.digest_listing(names)
  return table.concat(names or {}, "\0")
end

---Whether the project files now say something else of a file than when its version was made.
---@param file resource.File
---@return boolean
function origins.has_new_rules(file)
  return file.version.spec.project_digest ~= types.of(file).project_digest
end

---Whether the file, its rules, or a folder that its loader listed, is not what its version was
---made from.
---@param file resource.File
---@return boolean
function origins.is_outdated(file)
  local manager, version = file.manager, file.version --[[@as resource.Version]]
  for dir, listing in next, version.folders or {} do
    if listing ~= origins.digest_listing((manager.io:list(manager.host, dir))) then
      return true
    end
  end
  return origins.has_new_rules(file) or origins.has_changed(manager, version.origin, false)
end

return origins
