/* Usage: states SCRIPT [ARGUMENT...]
 * A host with many Lua states, as a game server has. SCRIPT directs them from a state of its own:
 * `run(number, code)` runs code in that state, which is made on first use, and returns its number. */

#include <lauxlib.h>
#include <lualib.h>
#include <stdio.h>
#include <time.h>

enum { MAX_STATES = 4096 };

static lua_State *states[MAX_STATES];

static int now(lua_State *L) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  lua_pushnumber(L, (double)time.tv_sec + (double)time.tv_nsec / 1e9);
  return 1;
}

static lua_State *new_state(void) {
  lua_State *L = luaL_newstate();
  luaL_openlibs(L);
  lua_register(L, "now", now);
  return L;
}

static int run(lua_State *director) {
  lua_Integer number = luaL_checkinteger(director, 1);
  luaL_argcheck(director, number >= 0 && number < MAX_STATES, 1, "no such state");
  lua_State *L = states[number] = states[number] ? states[number] : new_state();
  if (luaL_dostring(L, luaL_checkstring(director, 2))) {
    return luaL_error(director, "state %d: %s", (int)number, lua_tostring(L, -1));
  }
  lua_pushnumber(director, lua_gettop(L) ? lua_tonumber(L, -1) : 0);
  lua_settop(L, 0);
  return 1;
}

int main(int argc, char **argv) {
  lua_State *director = new_state();
  lua_register(director, "run", run);
  int failed = argc < 2 || luaL_loadfile(director, argv[1]);
  for (int i = 2; i < argc && !failed; i++) {
    lua_pushstring(director, argv[i]);
  }
  if (failed || lua_pcall(director, argc - 2, 0, 0)) {
    fprintf(stderr, "%s\n", argc < 2 ? "usage: states SCRIPT" : lua_tostring(director, -1));
    return 1;
  }
  return 0;
}
