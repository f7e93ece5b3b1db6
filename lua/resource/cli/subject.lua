-- The value that an argument such as `assets/items.csv:3.stats` stands for.

local access = require "resource.access"
local core = require "resource.native"
local data = require "resource.tools.data"
local errors = require "resource.errors"
local faults = require "resource.faults"
local files = require "resource.files"
local places = require "resource.tools.places"
local proxies = require "resource.proxies"

local subject = {}

-- How many keys are shown when none is near.
local MOST_SHOWN = 8

---The message for a key that is not among `keys`.
---@param key any
---@param keys any[]
---@return string
function subject.describe_absent(key, keys)
  local hint = errors.suggest(key, keys)
  if hint == "" and keys[1] ~= nil then
    local shown = {}
    for position = 1, math.min(#keys, MOST_SHOWN) do
      shown[position] = errors.show(keys[position])
    end
    hint = "; there are " .. table.concat(shown, ", ") .. (#keys > MOST_SHOWN and ", ..." or "")
  end
  return "there is no key " .. errors.show(key) .. hint
end

---Parts the file from the keys. A folder's name or a drive may hold a colon too.
---@param argument string
---@return resource.Place, string keys
function subject.split(argument)
  local first
  for colon in (argument .. ":"):gmatch("():") do
    local place = colon > 1 and places.resolve(argument:sub(1, colon - 1))
    if place and not (colon == 2 and argument:find("^%a:[/\\]")) then
      if place.kind == "file" or place.kind == "in_zip" then
        return place, argument:sub(colon + 1)
      end
      first = (not first or #place.found > #first[1].found) and { place, colon } or first
    end
  end
  if not first then
    errors.raise("%s: the path names no file", argument)
  end
  return first[1], argument:sub(first[2] + 1)
end

---The proxy for an argument, in a manager that runs no `load` hook.
---@param manager resource.Manager
---@param argument string
---@param reach? integer How many links in a row will be followed from the file.
---@return resource.Proxy, resource.Manager, resource.FoundFile
function subject.open(manager, argument, reach)
  local place, keys = subject.split(argument)
  if place.kind == "file" and places.is_zip_name(place.path) then
    errors.raise("%s: is a zip; name a file in it, as in %s/items.json", place.given, place.given)
  end
  local found = places.find_file(manager, place, reach or keys == "" and 0 or 1)
  places.refuse_mistakes(found.mounts)
  local bare = data.manager(manager, found.mounts)
  local path = keys == "" and found.name or found.name .. ":" .. keys
  local proxy = errors.check(files.find(bare, path))
  if found.doubt then
    local _, target = access.follow(core.locate, proxy, access.demand)
    if reach or core.file_of(target) ~= core.file_of(proxy) then
      errors.raise(found.doubt)
    end
  end
  return proxy, bare, found
end

---Where the value at `proxy`'s path is stored. It need not be a table.
---@param proxy resource.Proxy
---@return resource.Store, string keys
function subject.stored(proxy)
  local _, target, kind, detail, more = access.follow(core.locate, proxy, access.demand)
  local parent = core.parent_of(target)
  if kind == "absent" and rawequal(detail, parent) then
    local cause = subject.describe_absent(more, faults.some_keys(parent))
    errors.raise("%s: %s", proxies.path(proxy), cause)
  elseif kind and not (kind == "no_table" and rawequal(detail, parent)) then
    errors.raise(faults.describe(target, kind, detail, more))
  end
  return core.file_of(target).data, core.format_path(nil, core.keys_of(target))
end

return subject
