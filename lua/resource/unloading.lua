-- Takes files out of memory, each after those that depend on it.

local File = require "resource.file"
local calls = require "resource.calls"
local core = require "resource.native"
local events = require "resource.events"
local pooling = require "resource.pooling"
local recording = require "resource.recording"
local versions = require "resource.versions"

local unloading = {}

---`roots` and every file that `related` leads to from them, each after those that it read.
---@param roots resource.File[]
---@param related fun(file: resource.File, add: fun(other: resource.File))
---@return resource.File[]
function unloading.closure(roots, related)
  local found, serials = {}, {}
  local function add(file)
    if file.version and not serials[file] then
      found[#found + 1], serials[file] = file, file.version.serial
    end
  end
  for _, file in ipairs(roots) do
    add(file)
  end
  for _, file in ipairs(found) do
    related(file, add)
  end
  table.sort(found, function(a, b)
    return serials[a] < serials[b]
  end)
  return found
end

---The dependents of `file` whose data was made after `serial`.
---@param file resource.File
---@param serial integer
---@return resource.File[]
function unloading.newer_dependents(file, serial)
  local found, may_have_any = {}, file.dependents and file.manager.serial > serial
  for _, dependent in ipairs(may_have_any and core.list_keys(file.dependents) or {}) do
    found[#found + 1] = dependent.data and dependent.version.serial > serial and dependent or nil
  end
  return found
end

---Drops the data of `roots`, their dependents' first, and stops their loads.
---@param roots resource.File[]
---@param asked_at? integer The last serial when this was asked for, if it was put off. A loader
---that unloads a file which it has read keeps its own, unless it may have taken a handle.
function unloading.unload(roots, asked_at)
  local function dependents(file, add)
    for _, dependent in ipairs(core.list_keys(file.dependents)) do
      local is_newer = dependent.version.serial > (asked_at or math.huge)
      -- Nobody can name a view to retry it, so its failure must not outlive what caused it.
      if (dependent.data or dependent.subject) and (file.version.has_handles or not is_newer) then
        add(dependent)
      end
    end
  end
  for _, file in ipairs(roots) do
    if file.state == "queued" then
      pooling.cancel(file)
      File.tell_waiters(file)
    end
  end
  local all, started = unloading.closure(roots, dependents), roots[1] and roots[1].manager.serial
  for position = #all, 1, -1 do
    local file = all[position]
    local version = file.version
    File.clear(file)
    -- A hook or a finalizer may have loaded one meanwhile.
    local late = unloading.newer_dependents(file, started)
    if late[1] then
      unloading.unload(late)
    end
    if version and version.data then
      events.emit(file, "unload")
      versions.dispose(file, version)
    end
  end
end

---@param file resource.File
---@param add fun(other: resource.File)
function unloading.all_dependents(file, add)
  for _, dependent in ipairs(core.list_keys(file.dependents)) do
    add(dependent)
  end
end

---`unload`, for the game. It is put off while a loader that is running may have taken a handle.
---@param manager resource.Manager
---@param roots resource.File[]
function unloading.ask(manager, roots)
  local present, asked_at, must_wait = {}, manager.serial, calls.is_nested(manager)
  for _, file in ipairs(roots) do
    present[#present + 1] = (file.version or file.ticket) and file or nil
  end
  for _, file in
    ipairs(manager.building[1] and unloading.closure(roots, unloading.all_dependents) or {})
  do
    if file.data and file.version.has_handles and recording.is_read_by_loader(file) then
      must_wait = true
    end
  end
  local function unload()
    unloading.unload(present, asked_at)
  end
  if must_wait then
    calls.put_off(manager, unload, nil, present[1])
  else
    calls.run(manager, unload)
  end
end

return unloading
