-- Which proxies in a runtime table came from stored references. They stay references when that
-- table is copied or saved, where any other proxy of a subtree would be written out.
--
-- The native half marks the tables that it makes, and `tables.lua` keeps the marks in step.

local core = require "resource.native"
local files = require "resource.files"

local references = {}

---@type table<table, table<resource.Proxy, true>>
local marked = setmetatable({}, { __mode = "k" })

-- A proxy leads to its whole manager, which on 5.1 would keep the marked table alive.
local WEAK = { __mode = "k" }

---@param holder table
---@param proxy resource.Proxy
function references.mark(holder, proxy)
  if core.parent_of(proxy) then
    marked[holder] = marked[holder] or setmetatable({}, WEAK)
    marked[holder][proxy] = true
  end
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
    for proxy in next, marked[original] do
      references.mark(copy, proxy)
    end
  end
end

---Whether `proxy`, found in `holder`, is a reference. A whole file always is.
---@param holder table
---@param proxy resource.Proxy
---@return boolean
function references.is_one(holder, proxy)
  return marked[holder] and marked[holder][proxy] or not core.parent_of(proxy)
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
