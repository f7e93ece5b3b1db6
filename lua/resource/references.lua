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
local WEAK = { __mode = "k" }

---@param holder table
---@param proxy resource.Proxy
---@param key? any The one key at which it is a reference, if it is not at all of them.
local function add(holder, proxy, key)
  marked[holder] = marked[holder] or setmetatable({}, WEAK)
  local marks = marked[holder]
  marks[proxy] = key == nil or marks[proxy] or {}
  if marks[proxy] ~= true then
    marks[proxy][key] = true
  end
end

---@param holder table It has its children already, if they are proxies.
---@param proxy resource.Proxy
---@param key? any Where it goes, if `holder` may have such children.
function references.mark(holder, proxy, key)
  local parent, own_key = core.parent_of(proxy)
  if not parent then
    return
  end
  local is_also_child = key ~= own_key and rawequal(rawget(holder, own_key), proxy)
  if is_also_child or marked[holder] and marked[holder][proxy] then
    add(holder, proxy, key)
  else
    add(holder, proxy)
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
    for proxy, mark in next, marked[original] do
      if mark == true then
        add(copy, proxy)
      else
        for key in next, mark do
          add(copy, proxy, key)
        end
      end
    end
  end
end

---Whether `proxy`, found in `holder` at `key`, is a reference. A whole file always is.
---@param holder table
---@param proxy resource.Proxy
---@param key any
---@return boolean
function references.is_one(holder, proxy, key)
  local mark = marked[holder] and marked[holder][proxy]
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
