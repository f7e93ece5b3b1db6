-- One table of changes on its way into one tree: where it has got to, and how it fails.

local compat = require "resource.compat"
local core = require "resource.native"
local drafts = require "resource.patch.drafts"
local errors = require "resource.errors"
local iteration = require "resource.iteration"
local keys = require "resource.patch.keys"
local proxies = require "resource.proxies"
local tables = require "resource.tables"

local jobs = {}

---@class resource.Merge
---@field caller? string The function that was given the changes, if they are a runtime table.
---@field file? string Else the name of the file that holds them.
---@field trail any[] The keys that lead to the change at hand, from the root of either.
---@field base? table|resource.Proxy The proxy or the live table the tree was made from.
---@field base_depth? integer How many keys of the trail lead to the changes for `base` itself.
---@field drafts? resource.Drafts Without them, runtime tables are copied rather than changed.
---@field report? fun(message: string) Is given each refusal, and the other changes go ahead.
---@field make_child? fun(job: resource.Merge, definition: table): table For each `$prefab`.
---@field is_below_shared? boolean Then a table that the game put there is copied too.
---@field is_owned? boolean Whether the tree is for `spawn`, and keeps no shared table.
---@field changed? table<table, table> With `live_edits`: the changes of each level.
---@field on_copy? fun(level: table, size: integer?) Is given each copy of a level. May raise.

jobs.MAX_DEPTH = 200

local IS_SCALAR = { boolean = true, number = true, string = true }
jobs.IS_SCALAR = IS_SCALAR

---A job for the changes that are written at `proxy`.
---@param proxy resource.Proxy
---@return resource.Merge
function jobs.at(proxy)
  return { file = core.file_of(proxy).name, trail = core.keys_of(proxy) }
end

---A job for changes that a caller gave, and those changes as a runtime table.
---@param caller string
---@param name string What messages call the argument.
---@param changes any
---@return resource.Merge, table
function jobs.begin(caller, name, changes)
  if proxies.is_proxy(changes) then
    return jobs.at(changes), tables.copy_proxy(changes)
  elseif core.is_live(changes) then
    local proxy = proxies.of_live(changes)
    local job = proxy and jobs.at(proxy) or { caller = caller, trail = {} }
    return job, tables.deep_copy(changes, caller)
  elseif not proxies.is_plain(changes) then
    jobs.refuse_argument(caller, name, changes)
  end
  return { caller = caller, trail = {} }, changes
end

---@param caller string
---@param name string
---@param given any Neither a plain table nor a proxy.
function jobs.refuse_argument(caller, name, given)
  local what = type(given) == "table" and "a table with a metatable" or errors.show(given)
  errors.raise("%s: %s must be a plain table or a proxy, not %s", caller, name, what)
end

---@param name string?
---@param trail any[]
---@return string
local function format_path(name, trail)
  local printable = {}
  for position = 1, #trail do
    local key = trail[position]
    printable[position] = not IS_SCALAR[type(key)] and tostring(key) or key
  end
  return core.format_path(name, printable)
end

---A new trail: `trail`, then the first `count` keys of `more`.
---@param trail any[]
---@param more any[]
---@param count integer
---@return any[]
function jobs.join(trail, more, count)
  local joined = { compat.unpack(trail) }
  for position = 1, count do
    joined[#trail + position] = more[position]
  end
  return joined
end

---Where the change at hand was written.
---@param job resource.Merge
---@return string
function jobs.place(job)
  if job.file then
    return format_path(job.file, job.trail)
  end
  local caller = job.caller --[[@as string]]
  return job.trail[1] == nil and caller or caller .. ": at " .. format_path(nil, job.trail)
end

---Raises for the change of `key`, naming where it was written and what it was to change.
---@param job resource.Merge
---@param key any
---@param cause string
function jobs.refuse(job, key, cause)
  local trail, base =
    job.trail, proxies.is_proxy(job.base) and job.base or proxies.of_live(job.base)
  trail[#trail + 1] = key
  if not base then
    errors.raise("%s: %s", jobs.place(job), cause)
    return
  end
  local below = core.keys_of(base)
  for position = job.base_depth + 1, #trail do
    below[#below + 1] = trail[position]
  end
  local target = format_path(core.file_of(base).name, below)
  if job.file then
    errors.raise("%s: cannot override %s: %s", jobs.place(job), target, cause)
  end
  errors.raise("%s: %s: %s", job.caller, target, cause)
end

---The end of a message that says what was probably meant by a key that `level` lacks, or nothing.
---@param job resource.Merge
---@param level table
---@param key any
---@param is_removal? boolean
---@return string
local function hint_for(job, level, key, is_removal)
  local present, text = iteration.keys(level), type(key) == "string" and key or ""
  local near = errors.suggest(key, present)
  if text == "$prefab" and not job.make_child then
    return "; patch makes no entity, but stores one that instantiate has made"
  elseif text == "$ref" then
    local in_file = '; a reference has no key beside "$ref"'
    return job.file and in_file or '; only files have "$ref": give a proxy instead'
  elseif not rawequal(level[text:match("^([^.]+)%.")], nil) then
    return "; a key is not a path: nest a table for each level"
  elseif near == "" and text:sub(1, 1) == "$" then
    return errors.suggest(key, { "$set", "$remove", "$prefab" })
  elseif near == "" and present[1] ~= nil and keys.is_list(level) then
    local remedy = is_removal and '"$remove" takes those, not values' or 'only "$set" adds one'
    return ("; the list has the keys 1 to %d, and %s"):format(#present, remedy)
  end
  return near
end

---@param job resource.Merge
---@param level table
---@param key any
---@param is_removal? boolean
function jobs.refuse_absent(job, level, key, is_removal)
  local hint = hint_for(job, drafts.complete(level), key, is_removal)
  if hint == "" and not is_removal then
    hint = '; "$set" adds one'
  end
  local purpose = is_removal and " to remove" or ""
  jobs.refuse(job, key, "there is no key " .. errors.show(key) .. purpose .. hint)
end

---Takes one step of a job. If the job has `report`, a step that fails is left out.
---@param step function
---@param job resource.Merge
---@param ... any
function jobs.take_step(step, job, ...)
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

return jobs
