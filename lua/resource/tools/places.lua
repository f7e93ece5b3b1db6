-- From a path of the operating system to a mount, or to mounts and a name in them.

local core = require "resource.tools.native"
local errors = require "resource.errors"
local mounts = require "resource.mounts"
local tops = require "resource.tops"
local types = require "resource.types"

local places = {}

---@class resource.Place
---@field given string The path as it was written.
---@field path string Absolute, with no `..` or link, and with `/` between its parts.
---@field found string The longest start of `path` that exists.
---@field rest string What follows that.
---@field kind "folder"|"file"|"in_zip"|"absent" `"in_zip"` is any path that leads through a file.

---@param folder string
---@param name string
---@return string
function places.join(folder, name)
  return folder .. ((folder == "" or name == "" or folder:sub(-1) == "/") and "" or "/") .. name
end

---What follows `folder` in `path`, if `path` is that folder or lies in it.
---@param path string
---@param folder string
---@return string?
function places.below(path, folder)
  local start = places.join(folder, "x"):sub(1, -2)
  return path == folder and "" or path:sub(1, #start) == start and path:sub(#start + 1) or nil
end

---@param path string
---@return string folder, string last
function places.split(path)
  local folder, last = path:match("^(.*)/(.*)$")
  return folder and (folder:find("/") and folder or folder .. "/") or "", last or path
end

---@param os_path string
---@return resource.Place
function places.resolve(os_path)
  local found, is_folder, rest = errors.check(core.resolve(os_path))
  local kind = rest == "" and (is_folder and "folder" or "file")
    or (is_folder and "absent" or "in_zip")
  return {
    given = os_path,
    path = places.join(found, rest),
    found = found,
    rest = rest,
    kind = kind,
  }
end

---@param name string
---@param in_project? boolean
---@return resource.Syntax?
function places.syntax_of(name, in_project)
  return types.syntax_of({ in_project = in_project }, name)
end

---A path as messages show it: from the current folder, if it lies in that.
---@param path string
---@return string
function places.shorten(path)
  local here = core.resolve(".")
  local short = here and places.below(path, here) or path
  return short == "" and "." or short
end

---@param path string
---@return boolean
function places.is_zip_name(path)
  local extension = path:lower():match("%.([^./]*)$")
  return extension == "zip" or extension == "love"
end

---Raises for a place that is not there, with the near match in the folder that is.
---@param manager resource.Manager
---@param place resource.Place
local function refuse_absent(manager, place)
  local io = tops.new_io({ mounts.open(manager, place.found) })
  local message = select(3, io:load(manager.host, place.rest, core.read_options({}), false, false))
  local hint = message and message:match("; did you mean .*$") or ""
  errors.raise("%s: no such file or folder%s", place.given, hint)
end

---The mount for a place that holds files: a folder, a zip, or a folder in a zip.
---@param manager resource.Manager
---@param place resource.Place
---@return resource.Mounted?
function places.container(manager, place)
  if place.kind == "folder" or place.kind == "file" and places.is_zip_name(place.path) then
    return mounts.open(manager, places.shorten(place.path))
  elseif place.kind == "absent" or place.kind == "file" and places.syntax_of(place.path, true) then
    return nil
  end
  local is_open, mounted = pcall(mounts.open, manager, place.found, { root = place.rest })
  return is_open and mounted or nil
end

---As `container`, for a place that has to be one.
---@param manager resource.Manager
---@param os_path string
---@return resource.Mounted
function places.require_container(manager, os_path)
  local place = places.resolve(os_path)
  if place.kind == "absent" then
    refuse_absent(manager, place)
  end
  return mounts.open(manager, places.shorten(place.found), { root = place.rest })
end

---The manager's mounts, with `mounted` above them all.
---@param manager resource.Manager
---@param mounted resource.Mounted
---@return resource.Mounted[]
function places.on_top(manager, mounted)
  local list = {}
  for _, other in ipairs(manager.mounts) do
    list[#list + 1] = other ~= mounted and other or nil
  end
  list[#list + 1] = mounted
  return list
end

---The name that `place` has in one of the manager's mounts, and that mount.
---@param manager resource.Manager
---@param place resource.Place
---@return string?, resource.Mounted?
function places.name_in_mounts(manager, place)
  for position = #manager.mounts, 1, -1 do
    local mounted = manager.mounts[position]
    local source = mounted.source
    local top = type(source) == "string" and places.resolve(places.join(source, mounted.root))
    local name = top and places.below(place.path, top.path)
    if name and name ~= "" then
      return core.parse_path(places.join(mounted.at, name)), mounted
    end
  end
  return nil
end

-- How many files are opened to judge one guess.
local MAX_PROBED = 200

---How many of the files that `name` leads to are in `list`, whether that is all of them, and the
---names among them that count from the top.
---@param manager resource.Manager
---@param list resource.Mounted[]
---@param name string
---@param reach integer How many links to follow in a row.
---@return integer, boolean, string[]
local function probe(manager, list, name, reach)
  local io, known, from_top = tops.new_io(list), mounts.types(manager, list), {}
  local queue, hops, score, is_whole = { name }, { [name] = 0 }, 0, true
  for position, own in ipairs(queue) do
    local spec = types.find(known, own)
    local is_followed = position == 1 or hops[own] < reach and types.syntax_of(spec, own)
    local options = is_followed and types.options(manager, spec) or types.RAW
    local _, store, message = io:load(manager.host, own, options, true, false)
    score = score + (store and 1 or 0)
    is_whole = is_whole and (store ~= nil or position == 1 and not message:find("$blob", 1, true))
    local links = store and hops[own] < reach and core.store_links(store)
    for _, link in ipairs(links or {}) do
      local other = core.parse_path(link, own)
      is_whole = is_whole and other ~= nil
      if other and not hops[other] and #queue < MAX_PROBED then
        queue[#queue + 1], hops[other] = other, hops[own] + 1
        from_top[#from_top + 1] = core.parse_path(link, "below/" .. own) == other and other or nil
      end
    end
    core.release(store)
  end
  return score, is_whole, from_top
end

---Whether all that the file at `path` leads to would be found if names counted from `folder`.
---@param manager resource.Manager
---@param folder string
---@param path string
---@return boolean
function places.may_be_top(manager, folder, path)
  local list = places.on_top(manager, mounts.open(manager, folder))
  return (select(2, probe(manager, list, places.below(path, folder) or path, math.huge)))
end

---@class resource.FoundFile
---@field name string
---@field mounts resource.Mounted[] The last has the file, unless it was given by its name.
---@field is_guess boolean Whether the top of that mount was guessed.
---@field doubt? string What to raise rather than follow its links, if another guess fits as well.

---Iterates over a mount of each folder above `place`, nearest first, and its name in that.
---@param manager resource.Manager
---@param place resource.Place
---@param ceiling? string The highest folder to try, if it is above the place.
---@return fun(): resource.Mounted?, string
function places.folders_above(manager, place, ceiling)
  local is_zipped = place.kind == "in_zip"
  local folder, name = is_zipped and place.rest or place.path, nil
  if place.kind == "absent" and place.rest:find("/") then
    -- Its own folder is not there either.
    local first, rest = place.rest:match("^([^/]*)/(.*)$")
    folder, name = places.join(place.found, first), rest
  end
  local is_first = true
  return function()
    local parent, last = places.split(folder)
    local may_climb = is_zipped
      or parent:sub(-1) ~= "/" and (not ceiling or places.below(parent, ceiling) ~= nil)
    if last == "" or not is_first and (not may_climb or last:find(":")) then
      return nil, ""
    end
    is_first = false
    folder, name = is_zipped and parent:gsub("/$", "") or parent, places.join(last, name or "")
    local source = places.shorten(is_zipped and place.found or folder)
    return mounts.open(manager, source, { root = is_zipped and folder or nil }), name
  end
end

---The mount of the nearest folder above `place` that has a project file, and its name in that.
---@param manager resource.Manager
---@param place resource.Place
---@return resource.Mounted?, string
function places.project_above(manager, place)
  for mounted, name in places.folders_above(manager, place) do
    if mounted.top.project and core.parse_path(name) == name then
      return mounted, name
    end
  end
  return nil, ""
end

---As `project_above`, for the folder that `mounted` is of. There is none if the folder has a
---project file of its own, or if the caller has named the mounts.
---@param manager resource.Manager
---@param place resource.Place
---@param mounted resource.Mounted
---@return resource.Mounted?, string
function places.project_around(manager, place, mounted)
  if mounted.top.project or manager.mounts[1] or place.kind == "file" then
    return nil, ""
  end
  return places.project_above(manager, place)
end

---As `container`, with the rules of the project that a folder lies in.
---@param manager resource.Manager
---@param place resource.Place
---@return resource.Mounted?
function places.container_with_rules(manager, place)
  local mounted = places.container(manager, place)
  if mounted then
    local above, name = places.project_around(manager, place, mounted)
    mounted.top.project = above and above.top.project:for_folder(name) or mounted.top.project
  end
  return mounted
end

---The mistakes in the project files of `list`.
---@param list resource.Mounted[]
---@return string[]
function places.mistakes(list)
  local all = {}
  for _, project in ipairs(tops.projects(list)) do
    for _, mistake in ipairs(project.mistakes) do
      all[#all + 1] = mistake
    end
  end
  return all
end

---@param list resource.Mounted[]
function places.refuse_mistakes(list)
  local mistake = places.mistakes(list)[1]
  if mistake then
    errors.raise(mistake)
  end
end

---The first of `names` that both mounts hold.
---@param names string[]
---@param one resource.Mounted
---@param other resource.Mounted
---@return string?
local function held_by_both(names, one, other)
  for _, name in ipairs(names) do
    local is_held = core.digest_file(other.top.io, other.top.host, name)
    if is_held and core.digest_file(one.top.io, one.top.host, name) then
      return name
    end
  end
  return nil
end

---@param mounted resource.Mounted
---@return string
local function path_of(mounted)
  return places.join(mounted.source --[[@as string]], mounted.root)
end

---Names in a file count from the top of its mount, which its path does not tell. So this takes the
---nearest folder above it in which the files that it names are found.
---@param manager resource.Manager
---@param place resource.Place
---@param reach integer
---@param ceiling? string
---@return resource.FoundFile
local function guess_top(manager, place, reach, ceiling)
  local best, best_score, linked
  for mounted, name in places.folders_above(manager, place, ceiling) do
    local list = places.on_top(manager, mounted)
    local nearer = linked and best.mounts[#best.mounts]
    local twice = linked and held_by_both(linked, nearer, mounted)
    if twice and select(2, probe(manager, list, name, reach)) then
      local message = "%s: it leads to %s, which is both in %s and in %s; "
        .. "name the folder that the game mounts with --mount"
      best.doubt = message:format(place.given, twice, path_of(nearer), path_of(mounted))
      break
    elseif not linked then
      local score, is_whole, from_top = probe(manager, list, name, reach)
      if not best or score > best_score or is_whole then
        best, best_score = { name = name, mounts = list, is_guess = true }, score
      end
      linked = is_whole and from_top or nil
    end
  end
  return best
end

---Finds a file by its path, or else by its name in the manager's mounts.
---@param manager resource.Manager
---@param place resource.Place
---@param reach integer How many links in a row the caller will follow from it.
---@param ceiling? string
---@return resource.FoundFile
function places.find_file(manager, place, reach, ceiling)
  if place.kind == "folder" then
    errors.raise("%s: is a folder, not a file", place.given)
  elseif place.kind == "absent" then
    local name = manager.mounts[1] and core.parse_path(place.given)
    return name and { name = name, mounts = manager.mounts, is_guess = false }
      or refuse_absent(manager, place)
  end
  local last = select(2, places.split(place.path))
  if core.parse_path(last) ~= last then
    errors.raise("%s: the name of a file must be UTF-8 text without ':' or '\\'", place.given)
  end
  local name, mounted = places.name_in_mounts(manager, place)
  if not mounted then
    mounted, name = places.project_above(manager, place)
  end
  if name and mounted then
    return { name = name, mounts = places.on_top(manager, mounted), is_guess = false }
  end
  return guess_top(manager, place, reach, ceiling)
end

return places
