rockspec_format = "3.0"
package = "resource"
version = "0.2.0-1"

-- `make rock` writes this archive, and the source rock that holds it.
source = { url = "file://resource-0.2.0.tar.gz" }

description = {
  summary = "Game data for Lua and LuaJIT, read lazily through proxies",
  detailed = [[
    Reads JSON, Lua, TOML, YAML, sheets and its own memory-mapped format through read-only
    proxies, with background loading, eviction, hot reload, patches and prefabs.
    Building it needs Rust and, except on Windows, GNU make.
  ]],
  license = "MIT",
}

dependencies = { "lua >= 5.1, < 5.6" }

build = {
  type = "make",
  variables = { LUA = "$(LUA)" },
  -- No C is compiled, but LuaRocks warns unless this is passed.
  build_variables = { CFLAGS = "$(CFLAGS)" },
  install_variables = { LIBDIR = "$(LIBDIR)", LUADIR = "$(LUADIR)", BINDIR = "$(BINDIR)" },
  platforms = {
    -- The library holds its Lua files.
    windows = {
      type = "command",
      build_command = 'call "$(LUA)" scripts/build_windows_rock.lua "$(LUALIB)" "$(LUA_LIBDIR)"',
      install = { lib = { resource = "build/resource.dll" }, bin = { resource = "bin/resource" } },
    },
  },
}
