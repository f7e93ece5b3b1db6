-- Usage: lua scripts/build_windows_rock.lua LUALIB LUA_LIBDIR
-- Builds build/resource.dll for the Lua that runs this, where there may be no make and no shell.

local library, folder = ...
local feature = "lua" .. _VERSION:sub(5):gsub("%.", "")
local name = library:gsub("^lib", ""):gsub("%.a$", ""):gsub("%.dll$", ""):gsub("%.lib$", "")

-- mlua imports from lua54.dll and the like unless it is given a name, and misses a change of name.
local cargo_folder = "target\\" .. name
local settings = ('set "LUA_LIB_NAME=%s" && set "LUA_LIB=%s" && '):format(name, folder)
local command = (name == feature and "" or settings)
  .. "cargo rustc --lib --crate-type cdylib --locked --release"
  .. (' --features %s --target-dir "%s"'):format(feature, cargo_folder)
  .. " && (if not exist build mkdir build)"
  .. (' && copy /y "%s\\release\\resource.dll" build\\resource.dll'):format(cargo_folder)

local status = os.execute(command)
os.exit((status == true or status == 0) and 0 or 1)
