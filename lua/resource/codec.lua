-- Values to bytes and files, and back.

local arguments = require "resource.arguments"
local core = require "resource.native"
local errors = require "resource.errors"
local expand = require "resource.expand"
local proxies = require "resource.proxies"
local references = require "resource.references"
local types = require "resource.types"

local codec = {}

---Bytes that are shared rather than copied. `#blob` is their number.
---@class resource.Blob: userdata
---@field string fun(self, first?: integer, last?: integer): string As `string.sub` would cut them.
---@field pointer fun(self): lightuserdata Valid while the blob is held; not to be written through.
---@operator len: integer

local WRITABLE = arguments.one_of({ "binary", "json", "lua" })
local READABLE = arguments.one_of(core.SYNTAXES)
local ENCODE_RULES = { keys = arguments.one_of({ "text" }) }
local DECODE_RULES = { markers = arguments.BOOLEAN }

---@param value any
---@return boolean
local function is_indexable(value)
  return type(value) == "table" or proxies.is_proxy(value)
end

---@param value any
---@param syntax? "binary"|"json"|"lua"
---@param options? { keys?: "text" }
---@return string
function codec.encode(value, syntax, options)
  syntax = syntax == nil and "binary" or syntax
  arguments.check("encode", "the syntax", syntax, WRITABLE)
  options = arguments.options("encode", type(options) == "table" and options or nil, ENCODE_RULES)
  if options.keys and syntax ~= "json" then
    errors.raise('encode: the option keys is only for "json"')
  end
  local bytes, cause = core.encode(value, expand.by_copying(), syntax, options.keys == "text")
  return bytes or errors.raise("encode: %s", cause)
end

---@param os_path string
---@param value table|resource.Proxy
function codec.save(os_path, value)
  arguments.check("save", "the path", os_path, arguments.STRING)
  local syntax = core.syntax_of(os_path:match("%.([^./\\]*)$") or "") or "binary"
  if not WRITABLE.accepts(syntax) then
    errors.raise("save: %s: %s cannot be written; json, lua and binary can", os_path, syntax)
  elseif expand.target_of(value) then
    errors.raise("save: %s: the root of a file must be a table, not a reference", os_path)
  elseif not is_indexable(value) then
    errors.raise(
      "save: %s: the root of a file must be a table, not %s",
      os_path,
      errors.show(value)
    )
  end
  local is_saved, cause = core.save(value, expand.by_copying(), syntax, os_path)
  if not is_saved then
    errors.raise("save: %s", cause)
  end
end

-- Stands in for the name of the file that decoded bytes do not have.
local NAMELESS = "?"

---Replaces each reference to the decoded value itself with the table that it names.
---@param root any
---@param inner table<table, table> Each one's `holder` and `path`, by the token in its place.
local function link_inner(root, inner)
  local function resolve(token, hops)
    local link = inner[token]
    if link.target then
      return link.target
    end
    local value = hops < 100 and link.holder and root or nil
    for _, key in ipairs(select(2, core.parse_path(link.path, NAMELESS)) or {}) do
      value = value and is_indexable(value) and value[key] or nil
      value = inner[value] and resolve(value, hops + 1) or value
    end
    if not is_indexable(value) then
      local path = errors.show(link.path)
      errors.raise("decode: bad $ref: %s leads to no table (%s)", path, core.MARKERS_HINT)
    end
    link.target = value
    return value
  end
  local holders = {}
  for token, link in next, inner do
    resolve(token, 0)
    holders[link.holder] = true
  end
  for holder in next, holders do
    for key, value in next, holder do
      holder[key] = inner[value] and inner[value].target or value
    end
  end
end

---@param manager resource.Manager
---@param bytes string|resource.Blob
---@param syntax? resource.Syntax|number
---@param options? { markers?: boolean }
---@return any
function codec.decode(manager, bytes, syntax, options)
  if bytes == nil and type(syntax) == "string" and not READABLE.accepts(syntax) then
    -- What a function that reads a file returns when it fails.
    errors.raise("decode: there are no bytes: %s", syntax)
  end
  bytes = core.is_blob(bytes) and (bytes --[[@as resource.Blob]]):string() or bytes
  arguments.check("decode", "the bytes", bytes, arguments.STRING)
  -- `love.filesystem.read` returns the size after the bytes.
  syntax = (syntax == nil or type(syntax) == "number") and "binary" or syntax
  arguments.check("decode", "the syntax", syntax, READABLE)
  -- A call that gives the bytes may give more values, such as an error's code.
  options = arguments.options("decode", type(options) == "table" and options or nil, DECODE_RULES)
  local store, cause = core.parse(bytes, syntax, options.markers)
  if not store then
    errors.raise("decode: %s%s", cause, syntax == "lua" and types.SCRIPT_HINT or "")
  end
  if manager.config.null == "drop" then
    core.drop_nulls(store)
  end
  local inner = {}
  local value, kind, detail, trail = core.copy_store(store, function(path, holder)
    if path:sub(1, 1) == ":" and core.parse_path(path, NAMELESS) then
      local token = {}
      inner[token] = { holder = holder, path = path }
      return token
    end
    return references.find(manager, path, nil, holder)
  end)
  core.release(store)
  if kind then
    errors.raise(
      "decode: %s%s",
      trail and "at " .. core.format_path(nil, trail) .. ": " or "",
      detail
    )
  end
  link_inner(value, inner)
  return value
end

return codec
