-- Serves resolved prefabs as files of their own, so that they reload and are evicted like any.
--
-- Each prefab has its own view, so that a file's other prefabs cost it nothing and cannot break
-- it. That of `boss.prefab` is `boss.prefab?resolved`, and of `units.json:boss`,
-- `units.json?boss?resolved`.

local access = require "resource.life.access"
local core = require "resource.native"
local errors = require "resource.errors"
local files = require "resource.files"
local loading = require "resource.life.loading"
local nodes = require "resource.proxy.nodes"
local resolver = require "resource.prefab.resolver"
local types = require "resource.types"

local views = {}

local SUFFIX = "?resolved"

---@param character string
---@return string
local function escape(character)
  return ("%%%02X"):format(character:byte())
end

---@param digits string
---@return string
local function unescape(digits)
  return string.char(tonumber(digits, 16))
end

---@param proxy resource.Proxy
---@return string
local function name_for(proxy)
  local name = nodes.file_of(proxy).name
  local keys = nodes.path_of(proxy):sub(#name + 2):gsub("[^A-Za-z0-9_.-]", escape)
  return name:gsub("[%%?]", escape) .. (keys == "" and "" or "?" .. keys) .. SUFFIX
end

---@param stem string A view's name, without its suffix.
---@return string
local function path_for(stem)
  return (stem:gsub("%?", ":", 1):gsub("%%(%x%x)", unescape))
end

---@param stem string
---@return string
local function subject_of(stem)
  return path_for(stem:match("^[^?]*"))
end

---@param manager resource.Manager
---@param stem string
---@return table|resource.Proxy
local function make(manager, stem)
  local proxy = files.proxy(manager, "instantiate", path_for(stem))
  access.require(nodes.file_of(proxy).root)
  -- Deleting a prefab must not stop its file from reloading. Its instances raise, as proxies do.
  if access.status(proxy) == "missing" then
    return proxy
  end
  return resolver.resolve(resolver.new(manager), (access.require(proxy))).tree
end

---@param manager resource.Manager
function views.attach(manager)
  types.add_view(manager, SUFFIX, function(stem)
    local is_made, result = core.protect(make, manager, stem)
    -- The message is kept, and raised again at whichever line reads the view.
    return is_made and result or error(errors.without_blame(result), 0)
  end, subject_of)
end

---The file that a view was made from; any other file is its own.
---@param file resource.File
---@return resource.File
function views.subject(file)
  local name_of = types.of(file).subject_of
  return name_of and files.of(file.manager, "reload", name_of(file.name)) or file
end

---The view of a prefab, loaded.
---@param manager resource.Manager
---@param proxy resource.Proxy
---@return resource.File
function views.load(manager, proxy)
  local view = files.of(manager, "instantiate", name_for(proxy))
  if view.version and not (view.source or view.rebuild or view.is_building) then
    loading.unload({ view })
  end
  access.require(view.root)
  return view
end

return views
