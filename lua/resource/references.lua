-- Which proxies in a runtime table came from stored references. They stay references when that
-- table is copied or saved, where any other proxy of a subtree would be written out.
--
-- The native half marks the tables that it makes, and `tables.lua` keeps the marks in step.

local core = require "resource.native"
local files = require "resource.files"

local references = {}

---A proxy is a reference anywhere in its holder, so that it may move within a list. But a table may
---hold a child and a reference to that child. Then the mark is the set of the reference's keys.
---@type table<table, table<resource.Proxy, true|table<any, true>>>
local marked = setmetatable({}, { __mode = "k" })

-- A proxy leads to its whole manager, which on 5.1 would keep the marked table alive.
local WEAK, NONE = { __mode = "k" }, {}

---@param holder table
---@return table<resource.Proxy, true|table<any, true>>
local function marks_of(holder)
  marked[holder] = marked[holder] or setmetatable({}, WEAK)
  return marked[holder]
end

---Makes `proxy` a reference in `holder`.
---@param holder table
---@param proxy resource.Proxy
---@param key? any The one key at which it is, if `holder` has it as a child too.
function references.mark(holder, proxy, key)
  if core.parent_of(proxy) then
    local marks = marks_of(holder)
    marks[proxy] = key == nil or marks[proxy] or {}
    if marks[proxy] ~= true then
      marks[proxy][key] = true
    end
  end
end

---Comes before `holder[key] = proxy`. A proxy that is no reference counts as a child at its own
---key, the last of its path.
---@param holder table
---@param key any
---@param proxy resource.Proxy
---@param is_reference boolean
function references.admit(holder, key, proxy, is_reference)
  local mark, own_key = (marked[holder] or NONE)[proxy], select(2, core.parent_of(proxy))
  local is_at_own_key = rawequal(rawget(holder, own_key), proxy)
  if is_reference and (mark or is_at_own_key and key ~= own_key) then
    references.mark(holder, proxy, key)
  elseif is_reference then
    references.mark(holder, proxy)
  elseif mark == true and key == own_key and not is_at_own_key then
    local keys = {}
    for other, value in next, holder do
      keys[other] = rawequal(value, proxy) or nil
    end
    marked[holder][proxy] = keys
  end
end

---Follows the closing of a list's gaps. A reference to a position in it becomes that child's data.
---@param list table
function references.renumbered(list)
  for proxy, mark in next, marked[list] or NONE do
    marked[list][proxy] = mark == true or {}
  end
end

---@param holder table
---@param proxy resource.Proxy
---@return boolean
function references.has(holder, proxy)
  return (marked[holder] or NONE)[proxy] ~= nil
end

---@param holder table
---@return boolean
function references.has_any(holder)
  return marked[holder] ~= nil
end

---Gives `copy`, which has the entries of `original`, its marks too.
---@param original table
---@param copy table
function references.carry(original, copy)
  if marked[original] then
    local marks = marks_of(copy)
    for proxy, mark in next, marked[original] do
      marks[proxy] = mark == true or core.copy_level(mark)
    end
  end
end

---Whether `proxy`, found in `holder` at `key`, is a reference. A whole file always is.
---@param holder table
---@param proxy resource.Proxy
---@param key any
---@return boolean
function references.is_one(holder, proxy, key)
  local mark = (marked[holder] or NONE)[proxy]
  return mark == true or mark and mark[key] or not core.parent_of(proxy)
end

---For each file with no extension that a `$ref` has named, the file that holds the `$ref`. Such a
---`$ref` is likely to be another tool's.
---@type table<resource.File, string>
references.doubtful = setmetatable({}, { __mode = "k" })

---As `files.find`, for a `$ref`, which is marked as a reference in the table that will hold it.
---@param manager resource.Manager
---@param path string
---@param relative_to? string
---@param holder? table
---@return resource.Proxy?, string?
function references.find(manager, path, relative_to, holder)
  local proxy, cause = files.find(manager, path, relative_to)
  if proxy and holder then
    references.mark(holder, proxy)
  end
  if proxy and not path:find("[.:]") then
    references.doubtful[core.file_of(proxy)] = relative_to or "decoded data"
  end
  return proxy, cause and ("bad $ref: %s (%s)"):format(cause, core.MARKERS_HINT)
end

---As `find`, for a reference in `file`.
---@param path string
---@param holder table?
---@param file resource.File
---@return resource.Proxy?, string?
function references.resolve(path, holder, file)
  return references.find(file.manager, path, file.name, holder)
end

return references
