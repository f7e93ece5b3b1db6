/* An engine that links Lua and the library into one program, so that nothing is loaded at run time.
 * docs/hosts/c.md shows how to build and run it. */

#include <stdio.h>

#ifdef __cplusplus
#include <lua.hpp>
#else
#include <lauxlib.h>
#include <lua.h>
#include <lualib.h>
#endif

#include <resource.h>

static const char GAME[] = "local resource = require 'resource'\n"
                           "resource.mount 'assets'\n"
                           "resource.request('cellar.json'):wait()\n"
                           "local level = resource.get 'cellar.json'\n"
                           "print(level.name .. ', entered at ' .. level.spawn.x .. ','\n"
                           "  .. level.spawn.y)";

int main(void) {
  lua_State *L = luaL_newstate();
  if (L == NULL) {
    fputs("not enough memory\n", stderr);
    return 1;
  }
  luaL_openlibs(L);

  /* package.preload.resource = luaopen_resource */
  lua_getglobal(L, "package");
  lua_getfield(L, -1, "preload");
  lua_pushcfunction(L, luaopen_resource);
  lua_setfield(L, -2, "resource");
  lua_pop(L, 2);

  int failed = luaL_dostring(L, GAME);
  if (failed) {
    fprintf(stderr, "%s\n", lua_tostring(L, -1));
  }
  lua_close(L);
  return failed;
}
