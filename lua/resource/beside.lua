-- Lua looks for `resource.core` in `resource.so`, but the searchers of Neovim and LÖVE do not.

---@return function? open That of the library beside this file's folder.
return function()
  local source = debug and debug.getinfo(1, "S").source or ""
  local folder = source:match("^@(.-)resource[/\\]beside%.lua$")
  if not (folder and package.loadlib) then
    return nil
  end
  local path = folder .. (package.config:sub(1, 1) == "\\" and "resource.dll" or "resource.so")
  local game_files = package.loaded["love.filesystem"]
  local game = game_files and game_files.getRealDirectory(path)
  -- The system would look for a bare name in folders of its own.
  local top = game and game .. "/" or folder == "" and "./" or ""
  return (package.loadlib(top .. path, "luaopen_resource_core"))
end
