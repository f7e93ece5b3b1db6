-- The rules by which changes go into a tree, for `patch` and for a prefab's overrides alike.

local compat = require "resource.compat"
local core = require "resource.native"
local deep_copy = require "resource.proxy.deep_copy"
local drafts = require "resource.patch.drafts"
local entities = require "resource.prefab.entities"
local errors = require "resource.errors"
local iteration = require "resource.iteration"
local keys = require "resource.patch.keys"
local metatables = require "resource.proxy.metatables"
local nodes = require "resource.proxy.nodes"
local references = require "resource.proxy.references"
local values = require "resource.values"

local is_plain, is_proxy, null = metatables.is_plain, metatables.is_proxy, core.null

local merge = {}

---One table of changes, on its way into one tree.
---@class resource.Merge
---@field caller? string The function that was given the changes, if they are a runtime table.
---@field file? string Else the name of the file that holds them.
---@field trail any[] The keys that lead to the change at hand, from the root of either.
---@field base? resource.Proxy What the tree was made from, for messages.
---@field base_depth? integer How many keys of the trail lead to the changes for `base` itself.
---@field drafts? resource.Drafts Without them, runtime tables are copied rather than changed.
---@field report? fun(message: string) Is given each refusal, and the other changes go ahead.
---@field spawn? fun(job: resource.Merge, definition: table): table Makes what `$prefab` asks for.

merge.MAX_DEPTH = 200

local SET, REMOVE, PREFAB = "$set", "$remove", "$prefab"
local NONE = {}
local IS_SCALAR = { boolean = true, number = true, string = true }

merge.IS_SCALAR = IS_SCALAR

---@param name string?
---@param trail any[]
---@return string
local function format_path(name, trail)
  local printable = {}
  for position, key in ipairs(trail) do
    printable[position] = not IS_SCALAR[type(key)] and tostring(key) or key
  end
  return core.format_path(name, printable)
end

---A new trail: `trail`, then the first `count` keys of `more`.
---@param trail any[]
---@param more any[]
---@param count integer
---@return any[]
function merge.join(trail, more, count)
  local joined = { compat.unpack(trail) }
  for position = 1, count do
    joined[#trail + position] = more[position]
  end
  return joined
end

---Where the change at hand was written.
---@param job resource.Merge
---@return string
function merge.place(job)
  local path = format_path(job.file, job.trail)
  return job.file and path or job.trail[1] == nil and job.caller or job.caller .. ": at " .. path
end

---Raises for the change of `key`, naming where it was written and what it was to change.
---@param job resource.Merge
---@param key any
---@param cause string
local function refuse(job, key, cause)
  local trail, base = job.trail, job.base
  trail[#trail + 1] = key
  if not base then
    errors.raise("%s: %s", merge.place(job), cause)
    return
  end
  local below = nodes.keys_of(base)
  for position = job.base_depth + 1, #trail do
    below[#below + 1] = trail[position]
  end
  local target = format_path(nodes.file_of(base).name, below)
  if job.file then
    errors.raise("%s: cannot override %s: %s", merge.place(job), target, cause)
  end
  errors.raise("%s: %s: %s", job.caller, target, cause)
end

---@param job resource.Merge
---@param level table
---@param key any
---@param advice string For when there is no near match.
local function refuse_absent(job, level, key, advice)
  local hint = errors.suggest(key, iteration.keys(drafts.complete(level)))
  refuse(job, key, "there is no key " .. errors.show(key) .. (hint == "" and advice or hint))
end

---Takes one step of a job. If the job has `report`, a step that fails is left out.
---@param step function
---@param job resource.Merge
---@param ... any
local function take_step(step, job, ...)
  if not job.report then
    return step(job, ...)
  end
  local trail, depth, base, base_depth = job.trail, #job.trail, job.base, job.base_depth
  local is_ok, message = core.protect(step, job, ...)
  if not is_ok then
    for position = #trail, depth + 1, -1 do
      trail[position] = nil
    end
    job.trail, job.base, job.base_depth = trail, base, base_depth
    job.report(message)
  end
end

---@param value any
---@return boolean
local function is_subtree(value)
  return is_plain(value) or is_proxy(value) or entities[value] ~= nil
end

---Whether `value` is a table to merge or to copy, rather than something to store as it is.
---@param value any
---@return boolean
local function is_data(value)
  return is_plain(value) and not entities[value]
end

---@param proxy resource.Proxy
---@return resource.Proxy
local function as_it_is(proxy)
  return proxy
end

---A copy of `data` that the tree may keep, with the children that it asks for.
---@param job resource.Merge Its trail leads to `data`.
---@param data table
---@return table
function merge.adopt(job, data)
  local spawn, trail = job.spawn, job.trail
  if spawn and data[PREFAB] ~= nil then
    return spawn(job, data)
  end
  return deep_copy(data, merge.place(job), as_it_is, function(inner, below, depth)
    if entities[inner] then
      return inner
    elseif spawn and is_plain(inner) and inner[PREFAB] ~= nil then
      job.trail = merge.join(trail, below, depth)
      local child = spawn(job, inner)
      job.trail = trail
      return child
    end
    return nil
  end)
end

---Puts `holder[written]` in place of whatever `level` has at `key`.
---@param job resource.Merge
---@param level table
---@param key any
---@param holder table
---@param written any
local function store(job, level, key, holder, written)
  local value, trail = holder[written], job.trail
  if is_data(value) then
    trail[#trail + 1] = key
    value = merge.adopt(job, value)
    trail[#trail] = nil
  elseif is_proxy(value) and references.is_one(holder, value) then
    references.mark(level, value)
  end
  level[key] = value
end

---@param job resource.Merge
---@return boolean
local function takes_decimals(job)
  return job.file ~= nil or job.spawn ~= nil
end

---@param job resource.Merge
---@param level table
---@param written any
---@return any
local function key_for(job, level, written)
  return takes_decimals(job) and keys.existing(level, written) or written
end

---@param job resource.Merge
---@param level table
---@param written any The key as `changes` has it.
---@param changes table
local function change(job, level, written, changes)
  local key, value = key_for(job, level, written), changes[written]
  local old = level[key]
  if old == nil then
    refuse_absent(job, level, key, '; "$set" adds one')
  elseif rawequal(old, null) then
    if is_data(value) and (value[SET] or value[REMOVE]) and not (job.spawn and value[PREFAB]) then
      refuse(job, key, 'null has no keys for "$set" or "$remove" to change')
    end
  elseif not is_subtree(old) then
    if is_data(value) or is_proxy(value) then
      refuse(job, key, ('a table cannot replace %s; "$set" can'):format(errors.show(old)))
    end
  elseif IS_SCALAR[type(value)] then
    refuse(job, key, ('%s cannot replace a table; "$set" can'):format(errors.show(value)))
  elseif is_data(value) and not (job.spawn and value[PREFAB] ~= nil) then
    local trail = job.trail
    trail[#trail + 1] = key
    level[key] = merge.into(job, old, value)
    trail[#trail] = nil
    return
  end
  store(job, level, key, changes, written)
end

---What `changes` has for `$set` or `$remove`, as a runtime table.
---@param job resource.Merge
---@param changes table
---@param name string
---@return table
local function operand(job, changes, name)
  local given = changes[name]
  given = given == nil and NONE or is_proxy(given) and values.first_level(given) or given
  if not (changes[name] == nil or is_data(given) and (name == SET or keys.is_list(given))) then
    local expected = name == SET and "a table of keys and values" or "a list of keys"
    refuse(job, nil, ('"%s" must be %s, not %s'):format(name, expected, errors.show(given)))
  end
  return given
end

---@param level table
---@param is_removed table<any, true>
local function remove_all(level, is_removed)
  local length, kept = keys.sequence(level) or 0, 0
  for key in next, is_removed do
    level[key] = nil
  end
  for position = 1, length do
    local value = level[position]
    if value ~= nil then
      kept = kept + 1
      level[position] = nil
      level[kept] = value
    end
  end
end

---Applies `$set`, then `$remove`. Positions in either are those from before any gap is closed.
---@param job resource.Merge
---@param level table
---@param changes table
local function restructure(job, level, changes)
  local added, removed = operand(job, changes, SET), operand(job, changes, REMOVE)
  local is_taken, is_removed = {}, {}
  for written in next, changes do
    if written ~= SET and written ~= REMOVE then
      is_taken[key_for(job, level, written)] = true
    end
  end
  local function take(key)
    if is_taken[key] then
      refuse(job, key, "it is changed twice; set it, remove it or patch it, but only one of them")
    end
    is_taken[key] = true
  end
  for _, written in ipairs(removed) do
    local key = key_for(job, level, written)
    if level[key] == nil then
      take_step(refuse_absent, job, level, key, " to remove")
    end
    take(key)
    is_removed[key] = true
  end
  local is_numbered = takes_decimals(job) and keys.are_numbered(drafts.complete(level), added)
  local spellings = {}
  for written in next, added do
    local key = takes_decimals(job) and keys.added(level, written, is_numbered) or written
    take(key)
    spellings[key] = written
  end
  for key, written in next, spellings do
    store(job, level, key, added, written)
  end
  if removed[1] ~= nil then
    remove_all(drafts.complete(level), is_removed)
  end
end

---@param job resource.Merge
---@param list table
---@param array table
local function replace_list(job, list, array)
  for position = 1, math.max(#list, #array) do
    store(job, list, position, array, position)
  end
end

---Merges `changes` into `tree`, and returns what stands for `tree` afterwards.
---@param job resource.Merge
---@param tree table|resource.Proxy
---@param changes table
---@return table
function merge.into(job, tree, changes)
  local depth, base, result, level = #job.trail, job.base, nil, nil
  if depth > merge.MAX_DEPTH then
    local message = "%s: the changes are cyclic, or nest deeper than the limit of %d"
    errors.raise(message, job.file or job.caller, merge.MAX_DEPTH)
  elseif is_proxy(tree) then
    level = values.first_level(tree)
    if not base then
      job.base, job.base_depth = tree, depth
    end
  elseif job.drafts then
    result, level = tree, drafts.open(job.drafts, tree)
  else
    level = values.shallow_copy(tree)
    entities[level] = entities[tree]
  end
  local may_replace = job.file and not (entities[tree] and next(changes) == nil)
  if may_replace and keys.is_list(changes) and keys.is_list(drafts.complete(level)) then
    replace_list(job, level, changes)
    changes = NONE
  end
  for written in next, changes do
    if written ~= SET and written ~= REMOVE then
      take_step(change, job, level, written, changes)
    end
  end
  if changes[SET] ~= nil or changes[REMOVE] ~= nil then
    take_step(restructure, job, level, changes)
  end
  job.base = base
  return result or level
end

---A job for changes that a caller gave, and those changes as a runtime table.
---@param caller string
---@param name string What messages call the argument.
---@param changes any
---@return resource.Merge, table
function merge.begin(caller, name, changes)
  if is_proxy(changes) then
    local job = { file = nodes.file_of(changes).name, trail = nodes.keys_of(changes) }
    return job, values.copy_proxy(changes)
  elseif not is_plain(changes) then
    local what = type(changes) == "table" and "a table with a metatable" or errors.show(changes)
    errors.raise("%s: %s must be a plain table or a proxy, not %s", caller, name, what)
  end
  return { caller = caller, trail = {} }, changes
end

return merge
