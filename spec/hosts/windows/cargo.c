/* Stands in for cargo, and prints what it was asked. */

#include <stdio.h>
#include <stdlib.h>

static const char *setting(const char *name) { return getenv(name) ? getenv(name) : "-"; }

int main(int argc, char **argv) {
  printf("%s in %s:", setting("LUA_LIB_NAME"), setting("LUA_LIB"));
  for (int i = 1; i < argc; i++) {
    printf(" %s", argv[i]);
  }
  return 0;
}
