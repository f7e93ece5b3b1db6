-- `index`: the keys of a table's rows, by the value of one field. It is a view, and so is live.

local access = require "resource.access"
local arguments = require "resource.arguments"
local core = require "resource.native"
local errors = require "resource.errors"
local files = require "resource.files"
local loops = require "resource.loops"
local proxies = require "resource.proxies"
local views = require "resource.views"

local index = {}

local IS_KEY = { string = true, number = true, boolean = true }

local FIELD = arguments.rule("a string, a number or a boolean", function(value)
  return IS_KEY[type(value)] and value == value or false
end)

---For a loader's tables, for rows that are references, and to say what is wrong with a value.
---@param rows resource.Proxy
---@param field any
---@return table<any, any[]>
local function read_each_row(rows, field)
  local map = {}
  for key, row in loops.pairs(rows) do
    local value ---@type any
    if proxies.is_proxy(row) then
      value = row[field]
    end
    if FIELD.accepts(value) then
      map[value] = map[value] or {}
      table.insert(map[value], key)
    elseif not (rawequal(value, nil) or rawequal(value, core.null)) then
      local what = proxies.is_proxy(value) and "a table" or errors.show(value)
      local message = "%s: cannot be indexed: it is %s, not %s"
      errors.raise(message, proxies.path(rows, { key, field }), what, FIELD.expected)
    end
  end
  return map
end

---@param manager resource.Manager
---@param path string That of the rows, with the field as one more key.
---@return any data
function index.make_view(manager, path)
  local rows, field = core.parent_of(files.proxy(manager, "index", path))
  local store, target, kind = access.follow(core.index, rows, access.demand, field)
  if store == nil and kind ~= "unreadable" then
    -- The rows are gone, which must not stop their file from reloading. So is the index, then.
    return rows
  end
  return kind ~= true and store or read_each_row(target, field)
end

---@param manager resource.Manager
---@param x any
---@param field any
---@return table<any, any[]>
function index.get(manager, x, field)
  local rows = files.proxy(manager, "index", x)
  arguments.check("index", "the field", field, FIELD)
  access.require(rows)
  local name = views.name_for(core.child(rows, field), "?indexed")
  local view = files.of(core.file_of(rows).manager, "index", name)
  return (access.call(core.table, view.root))
end

return index
