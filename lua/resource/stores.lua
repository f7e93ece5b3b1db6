-- A store as the data of a version.

local core = require "resource.native"
local defer = require "resource.defer"

local errors = defer "resource.errors"
local faults = defer "resource.faults"

local stores = {}

---@param file resource.File
---@param version resource.Version
---@param store resource.Store?
---@param message string?
---@return boolean is_built
function stores.set(file, version, store, message)
  core.release(version.data)
  version.data = store or error(message, 0)
  if (version.spec.null or file.manager.config.null) == "drop" then
    core.drop_nulls(store)
  end
  local size, is_built = core.describe(store)
  version.bytes = size
  return is_built
end

---Plain tables from a store that is not, or not yet, the file's data.
---@param file resource.File
---@param store resource.Store
---@return table
function stores.copy(file, store)
  local tree, kind, cause, trail = core.copy_store(store, file)
  return tree or errors.raise(faults.describe(file.root, kind, cause, trail))
end

return stores
