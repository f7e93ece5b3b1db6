-- Pins, which keep files from eviction.

local core = require "resource.native"
local defer = require "resource.defer"
local usage = require "resource.usage"

local errors = defer "resource.errors"
local locating = defer "resource.locating"

local pins = {}

---@param change 1|-1
---@param file resource.File
---@param proxy resource.Proxy One of the file's. What references on its path lead to stays too.
function pins.add(change, file, proxy)
  local pinned, subtrees = file.manager.pinned, {}
  if not file.pins and change < 0 then
    errors.raise("unpin: %s is not pinned", file.name)
  end
  local total = (file.pins or 0) + change
  subtrees, file.pins = pinned[file] or subtrees, total > 0 and total or nil
  local count = (subtrees[proxy] or 0) + change
  subtrees[proxy] = proxy ~= file.root and count > 0 and count or nil
  pinned[file] = file.pins and subtrees
  usage.reconsider(file)
end

---The files that pinned paths lead to. They cannot be counted ahead, as loads change them.
---@param manager resource.Manager
---@return table<resource.File, true>
function pins.files_behind(manager)
  local found = {}
  for _, pinned in ipairs(core.list_keys(manager.pinned)) do
    for _, proxy in ipairs(core.list_keys(manager.pinned[pinned])) do
      for _, file in ipairs(locating.files_on_path(proxy)) do
        found[file] = true
      end
    end
  end
  return found
end

return pins
