/* Usage: lua [-e CODE]... [SCRIPT [ARGUMENT...]]
 * As much of the stock interpreter as the specs use, which the crates of Lua's sources lack. */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <lauxlib.h>
#include <lua.h>
#include <lualib.h>

#ifdef LINKS_RESOURCE
int luaopen_resource_core(lua_State *L);
#endif

#ifdef _WIN32
#include <windows.h>

/* unix_shell(command) runs the shell of the machine that runs Wine, and returns its status. */
static int unix_shell(lua_State *L) {
  typedef LONG(WINAPI * Spawn)(const char *const *argv, int wait);
  FARPROC spawn = GetProcAddress(GetModuleHandleA("ntdll"), "__wine_unix_spawnvp");
  const char *argv[] = {"/bin/sh", "-c", luaL_checkstring(L, 1), NULL};
  lua_pushinteger(L, ((Spawn)(void (*)(void))spawn)(argv, 1));
  return 1;
}
#endif

static int argument_count;
static char **arguments;

static void call_loaded(lua_State *L, int failed, int first_argument) {
  if (failed) {
    lua_error(L);
  }
  luaL_checkstack(L, argument_count, "arguments");
  for (int i = first_argument; i < argument_count; i++) {
    lua_pushstring(L, arguments[i]);
  }
  lua_call(L, argument_count - first_argument, 0);
}

static int run(lua_State *L) {
  luaL_openlibs(L);
#ifdef _WIN32
  lua_register(L, "unix_shell", unix_shell);
#endif
#ifdef LINKS_RESOURCE
  /* The specs read lua/, as they do with the module. */
  lua_getglobal(L, "package");
  lua_getfield(L, -1, "preload");
  lua_pushcfunction(L, luaopen_resource_core);
  lua_setfield(L, -2, "resource.core");
#endif
  int script = 1;
  while (script + 1 < argument_count && strcmp(arguments[script], "-e") == 0) {
    script += 2;
  }
  lua_newtable(L);
  for (int i = 0; i < argument_count; i++) {
    lua_pushstring(L, arguments[i]);
    lua_rawseti(L, -2, i - script);
  }
  lua_setglobal(L, "arg");

  if (getenv("RESOURCE_PRELUDE")) {
    call_loaded(L, luaL_loadfile(L, getenv("RESOURCE_PRELUDE")), argument_count);
  }
  for (int i = 2; i < script; i += 2) {
    call_loaded(L, luaL_loadstring(L, arguments[i]), argument_count);
  }
  if (script < argument_count) {
    call_loaded(L, luaL_loadfile(L, arguments[script]), script + 1);
  }
  return 0;
}

int main(int argc, char **argv) {
  argument_count = argc;
  arguments = argv;
  lua_State *L = luaL_newstate();
  lua_pushcfunction(L, run);
  int failed = lua_pcall(L, 0, 0, 0);
  if (failed) {
    fprintf(stderr, "lua: %s\n", lua_tostring(L, -1));
  }
  lua_close(L);
  return failed != 0;
}
