/* What the C test hosts share. They run in a folder that holds resource.so and their scripts. */

#include <stdio.h>
#include <stdlib.h>

#include <lauxlib.h>
#include <lua.h>
#include <lualib.h>

#define FAIL(...) (fprintf(stderr, __VA_ARGS__), fputc('\n', stderr), exit(1))

/* Opens the standard libraries and leaves the table that `script` returns at index 1. */
static inline lua_State *start(lua_State *L, const char *script) {
  luaL_openlibs(L);
  if (luaL_loadfile(L, script) || lua_pcall(L, 0, 1, 0)) {
    FAIL("%s", lua_tostring(L, -1));
  }
  return L;
}

/* Calls the script's function `name` with one number. An error stays on the stack. */
static inline int try_call(lua_State *L, const char *name, int argument) {
  lua_getfield(L, 1, name);
  lua_pushinteger(L, argument);
  return lua_pcall(L, 1, 0, 0);
}

static inline void call(lua_State *L, const char *name, int argument) {
  if (try_call(L, name, argument)) {
    FAIL("%s(%d): %s", name, argument, lua_tostring(L, -1));
  }
}
