/* An engine in C that embeds stock Lua and reads a blob's bytes where they lie.
 * docs/hosts/c.md shows how to build and run it. */

#include <stdio.h>

#include <lauxlib.h>
#include <lua.h>
#include <lualib.h>

/* draw_tiles(pointer, size) prints a map and returns the number of its walls. */
static int draw_tiles(lua_State *L) {
  luaL_checktype(L, 1, LUA_TLIGHTUSERDATA);
  const char *tiles = lua_touserdata(L, 1);
  size_t size = (size_t)luaL_checkinteger(L, 2);

  lua_Integer walls = 0;
  for (size_t i = 0; i < size; i++) {
    walls += tiles[i] == '#';
  }
  fwrite(tiles, 1, size, stdout);
  lua_pushinteger(L, walls);
  return 1;
}

/* describe(level) reads a proxy as it would a table: lua_getfield follows metatables. */
static int describe(lua_State *L) {
  lua_getfield(L, 1, "name");
  lua_getfield(L, 1, "spawn");
  lua_getfield(L, -1, "x");
  lua_getfield(L, -2, "y");
  printf("%s, entered at %d,%d\n", luaL_checkstring(L, -4), (int)luaL_checkinteger(L, -2),
         (int)luaL_checkinteger(L, -1));
  return 0;
}

int main(void) {
  lua_State *L = luaL_newstate();
  if (L == NULL) {
    fputs("not enough memory\n", stderr);
    return 1;
  }
  luaL_openlibs(L);
  lua_register(L, "draw_tiles", draw_tiles);
  lua_register(L, "describe", describe);

  int failed = luaL_dofile(L, "game.lua");
  if (failed) {
    fprintf(stderr, "%s\n", lua_tostring(L, -1));
  }
  lua_close(L); /* Also stops the library's threads and closes its files. */
  return failed;
}
