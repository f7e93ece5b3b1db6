-- Reloads the files that a change of the mounts affects.

local calls = require "resource.calls"
local core = require "resource.native"
local pooling = require "resource.pooling"

local remounting = {}

---The files that now come from elsewhere.
---@param manager resource.Manager
---@param only? resource.File
---@return resource.File[]
local function outdated(manager, only)
  pooling.restart_all(manager)
  local changed = {}
  for _, file in ipairs(only and { only } or core.list_keys(manager.active)) do
    local is_outdated = file.data and require("resource.origins").is_outdated(file)
    if is_outdated or file.state == "failed" and not only then
      changed[#changed + 1] = file
    end
  end
  return changed
end

---@param manager resource.Manager
---@param only? resource.File
---@return resource.File[] reloaded
local function catch_up(manager, only)
  local changed = outdated(manager, only)
  if changed[1] then
    require("resource.reload").run(manager, changed, "mount")
  end
  return changed
end

---The function to call once the mounts have changed. It returns the files that it reloaded.
---@param manager resource.Manager
---@param is_nested boolean Whether the change has arrived in the middle of another.
---@return fun(): resource.File[]
function remounting.follower(manager, is_nested)
  local may_join = manager.reloading and require("resource.reload").may_join(manager)
  return function()
    if is_nested then
      calls.put_off(manager, catch_up)
      return may_join and require("resource.reload").join(manager, outdated(manager)) or {}
    end
    for _, file in ipairs(manager.building) do
      -- Its own bytes were read from the old mounts.
      calls.put_off(manager, catch_up, file, file)
    end
    return catch_up(manager)
  end
end

return remounting
