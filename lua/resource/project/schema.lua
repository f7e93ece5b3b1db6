-- What a project file may say. `docs/project.md` is its reference.

local arguments = require "resource.arguments"
local core = require "resource.native"
local errors = require "resource.errors"
local registry = require "resource.registry"

local schema = {}

---@class resource.Mistake
---@field trail any[] The keys that lead to it.
---@field cause string

local TOP_RULES = { project = arguments.NUMBER, files = arguments.TABLE, pack = arguments.TABLE }
local PACK_RULES = { only = arguments.STRINGS, exclude = arguments.STRINGS }

local FILE_RULES = arguments.entries(registry.DATA_RULES)
FILE_RULES.prefabs = arguments.STRING

-- Each mistake in the columns of one rule takes a pass over all of them.
local MOST_PER_RULE = 50

---@param trail any[]
---@param more any[]
---@return any[]
local function extended(trail, more)
  local longer = arguments.entries(trail)
  for _, key in ipairs(more) do
    longer[#longer + 1] = key
  end
  return longer
end

---@param key any
---@param value any
---@param rules table<string, resource.Rule>
---@param trail any[]
---@return string
local function describe_unknown(key, value, rules, trail)
  if rules == FILE_RULES and registry.RULES[key] then
    return ("only register can give %s"):format(key)
  end
  local hint = errors.suggest(key, core.list_keys(rules))
  if rules == FILE_RULES and type(value) == "table" and (hint == "" or core.syntax_of(key)) then
    hint = ('; a name with a dot needs quotes, as in [files."%s.%s"]'):format(trail[2], key)
  elseif rules ~= FILE_RULES and FILE_RULES[key] then
    hint = '; it belongs below a line such as [files."*.csv"]'
  end
  return "unknown key " .. errors.show(key) .. hint
end

---Reports the entries of `given` that break `rules`, and takes them out.
---@param given table
---@param rules table<string, resource.Rule>
---@param trail any[]
---@param report fun(trail: any[], cause: string)
local function check_entries(given, rules, trail, report)
  for key, value in next, given do
    local cause
    if not rules[key] then
      cause = describe_unknown(key, value, rules, trail)
    elseif key == "syntax" and value == "script" then
      cause = 'a project file runs no code; only register can name the syntax "script"'
    elseif not rules[key].accepts(value) then
      cause = arguments.refusal(key, value, rules[key])
    end
    if cause then
      report(extended(trail, { key }), cause)
      given[key] = nil
    end
  end
end

---Takes out the column or option that `trail` leads into, so that the next mistake shows.
---@param options table
---@param trail any[]
---@return boolean is_removed
local function remove(options, trail)
  local holder, depth = options, 1
  while trail[depth + 1] ~= nil and type(holder[trail[depth]]) == "table" do
    if trail[depth - 1] == "columns" then
      break
    end
    holder, depth = holder[trail[depth]], depth + 1
  end
  local is_there = trail[depth] ~= nil and holder[trail[depth]] ~= nil
  if is_there then
    holder[trail[depth]] = nil
  end
  return is_there
end

---@param options table
---@param trail any[]
---@param report fun(trail: any[], cause: string)
local function check_rule(options, trail, report)
  check_entries(options, FILE_RULES, trail, report)
  for column, kind in next, options.types or {} do
    if type(column) ~= "string" or not registry.COLUMN_TYPE.accepts(kind) then
      local name = "the type of column " .. errors.show(column)
      report(
        extended(trail, { "types", column }),
        arguments.refusal(name, kind, registry.COLUMN_TYPE)
      )
      options.types[column] = nil
    end
  end
  options.key = type(options.key) == "string" and { options.key } or options.key
  for _ = 1, MOST_PER_RULE do
    local _, cause, inner = core.read_options(options)
    if cause then
      report(extended(trail, inner or {}), cause)
    end
    if not (inner and remove(options, inner)) then
      return
    end
  end
end

---Finds every mistake, and leaves in `tree` what is sound, with each `key` as a list.
---@param tree table
---@return resource.Mistake[]
function schema.check(tree)
  local mistakes = {}
  local function report(trail, cause)
    mistakes[#mistakes + 1] = { trail = trail, cause = cause }
  end
  if tree.project ~= 1 then
    report({ "project" }, ("project = %s is unknown; this version reads 1"):format(tree.project))
    tree.files, tree.pack = nil, nil
    return mistakes
  end
  check_entries(tree, TOP_RULES, {}, report)
  check_entries(tree.pack or {}, PACK_RULES, { "pack" }, report)
  for glob, options in next, tree.files or {} do
    if type(glob) ~= "string" or type(options) ~= "table" then
      report({ "files", glob }, 'the options of files go below a line such as [files."*.csv"]')
      tree.files[glob] = nil
    else
      check_rule(options, { "files", glob }, report)
    end
  end
  return mistakes
end

return schema
