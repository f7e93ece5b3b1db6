-- Mounts what `love.filesystem` shows: the game, and the save directory over it.

local filesystem = {}

---@class resource.LoveMounts
---@field layout string
---@field prefix string What comes before a name in LÖVE's path of the same file.
---@field sources (string|resource.TableMount)[]

---@type table<resource, resource.LoveMounts>
local mounted = setmetatable({}, { __mode = "k" })

---@param name string
---@return boolean
local function is_in_game(name)
  local real = love.filesystem.getRealDirectory(name)
  return real ~= nil and real ~= love.filesystem.getSaveDirectory()
end

---@param dir string
---@param names string[]
---@return string[]
local function list(dir, names)
  for _, item in ipairs(love.filesystem.getDirectoryItems(dir)) do
    local name = dir == "" and item or dir .. "/" .. item
    if love.filesystem.getInfo(name, "directory") then
      list(name, names)
    elseif is_in_game(name) then
      names[#names + 1] = name
    end
  end
  return names
end

---For a game that only LÖVE can open, such as one in an Android package or a 7z archive.
---@type resource.TableMount
local THROUGH_LOVE = {
  read = function(name)
    if is_in_game(name) and not love.filesystem.getInfo(name, "directory") then
      return (assert(love.filesystem.read(name)))
    end
  end,
  list = function(dir)
    return list(dir, {})
  end,
}

---The game's folder, archive or executable. LÖVE 11.5 names none if it has had to look for the
---archive in front of an executable's signature.
---@return string
function filesystem.source()
  local source = love.filesystem.getSource()
  if source == "" and love.filesystem.isFused() then
    return love.filesystem.getExecutablePath() -- luacheck: ignore 143
  end
  return source
end

---@param name any
---@return boolean
function filesystem.is_folder(name)
  local info = type(name) == "string" and love.filesystem.getInfo(name)
  return info and info.type ~= "file" or false
end

---@param manager resource
---@param options resource.LoveOptions
function filesystem.mount(manager, options)
  local save_directory = options.save_directory and love.filesystem.getSaveDirectory() or ""
  local root = options.root:match("^/*(.-)/*$")
  local layout, old = save_directory .. "\0" .. root, mounted[manager]
  -- Mounting the same again would put it over the mods that have been mounted since.
  if old and old.layout == layout then
    return
  end
  for _, source in ipairs(old and old.sources or {}) do
    -- The game may have unmounted it.
    pcall(manager.unmount, source)
  end

  local place = { root = root }
  local game = filesystem.source() ---@type string|resource.TableMount
  if game == "" or not pcall(manager.mount, game, place) then
    game = THROUGH_LOVE
    manager.mount(game, place)
  end
  mounted[manager] =
    { layout = layout, prefix = root == "" and "" or root .. "/", sources = { game } }

  if save_directory ~= "" then
    -- LÖVE makes the folder at the first write, and a mount must exist. Where it cannot be made,
    -- there is nothing in it to read either.
    love.filesystem.createDirectory(options.root)
    if pcall(manager.mount, save_directory, place) then
      table.insert(mounted[manager].sources, save_directory)
    end
  end
end

---@param api resource
---@param manager resource.Manager
---@return boolean
function filesystem.has_mods(api, manager)
  return #manager.mounts > #mounted[api].sources
end

---The name under which the mounts have what LÖVE would read at `path`, or a mod's version of it.
---A file in the save directory has none: a game may write it anew for each object that it makes.
---@param api resource
---@param manager resource.Manager
---@param path string
---@return string?
function filesystem.name_of(api, manager, path)
  local own, real = mounted[api], love.filesystem.getRealDirectory(path)
  if real == filesystem.source() or not real and filesystem.has_mods(api, manager) then
    local name = path:gsub("/+", "/"):gsub("^/", "")
    return name:sub(1, #own.prefix) == own.prefix and name:sub(#own.prefix + 1) or nil
  end
end

return filesystem
