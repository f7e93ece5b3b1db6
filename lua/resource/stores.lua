-- Reads a store that is not, or not yet, a file's data.

local core = require "resource.native"
local errors = require "resource.errors"
local faults = require "resource.faults"

local stores = {}

---@param file resource.File
---@param store resource.Store
---@return table
function stores.copy(file, store)
  local tree, kind, cause, trail = core.copy_store(store, file)
  return tree or errors.raise(faults.describe(file.root, kind, cause, trail))
end

return stores
