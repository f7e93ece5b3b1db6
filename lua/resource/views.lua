-- A view is a file that is made from a subtree of another, and so reloads and is evicted like any.
--
-- Its name says how: the resolved prefab of `boss.prefab` is `boss.prefab?resolved`, and that of
-- `units.json:boss` is `units.json?boss?resolved`. Such names are in saved files.

local core = require "resource.native"
local errors = require "resource.errors"
local proxies = require "resource.proxies"

local views = {}

---The module for each suffix. Its `make_view(manager, path)` returns the data.
local MAKERS = { ["?resolved"] = "resource.prefab.resolver", ["?indexed"] = "resource.index" }

---@param character string
---@return string
local function escape(character)
  return ("%%%02X"):format(character:byte())
end

---@param stem string A view's name, without its suffix.
---@return string
local function path_for(stem)
  return (
    stem:gsub("%?", ":", 1):gsub("%%(%x%x)", function(digits)
      return string.char(tonumber(digits, 16))
    end)
  )
end

---@param proxy resource.Proxy
---@param suffix "?resolved"|"?indexed"
---@return string
function views.name_for(proxy, suffix)
  local name = core.file_of(proxy).name
  local keys = proxies.path(proxy):sub(#name + 2):gsub("[^A-Za-z0-9_.-]", escape)
  return name:gsub("[%%?]", escape) .. (keys == "" and "" or "?" .. keys) .. suffix
end

---The name of the file that `name` is a view of, if it is one.
---@param name string
---@return string?
function views.subject_of(name)
  local is_view = MAKERS[name:match("%?[^?./]*$")]
  return is_view and path_for(name:match("^[^?]*")) or nil
end

---The path of the prefab that the file `name` resolves, if it is such a view.
---@param name string
---@return string?
function views.resolved_from(name)
  local stem = name:match("^(.*)%?resolved$")
  return stem and path_for(stem)
end

---Whether only its live tables can need the file, so that without any it need not be made again.
---@param file resource.File
---@return boolean
function views.is_disposable(file)
  return file.subject ~= nil and file.name:find("%?indexed$") ~= nil
end

---@type resource.Type
views.TYPE = {
  options = assert(core.read_options({ syntax = "none" })),
  make = function(file)
    local stem, suffix = file.name:match("^(.*)(%?.*)$")
    local make_view = require(MAKERS[suffix]).make_view
    local is_made, data = core.protect(make_view, file.manager, path_for(stem))
    -- The message is kept, and raised again at whichever line reads the view.
    return is_made and data or error(errors.without_blame(data), 0)
  end,
}

return views
