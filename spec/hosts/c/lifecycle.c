/* Usage: lifecycle restart|threads|fork ROUNDS
 * Opens and closes Lua states with loads in flight. lifecycle.lua is the Lua half. */

#include <string.h>

#include "host.h"
#include "process.h"

enum { CHILD_SECONDS = 60, HEAP_SLACK = 64 * 1024 };

static int rounds;

static lua_State *new_state(void) { return start(luaL_newstate(), "lifecycle.lua"); }

/* The kernel lists a thread for a moment after it has been joined. */
static void expect_one_thread(void) {
  for (int tries = 0; count_threads() != 1; tries++) {
    if (tries == 2000) {
      FAIL("%d threads are left after lua_close", count_threads() - 1);
    }
    pause_briefly();
  }
}

static void restart(void) {
  int descriptors = count_open_files();
  size_t settled_heap = 0;
  for (int round = 0; round < rounds; round++) {
    lua_State *L = new_state();
    if (count_threads() != 1) {
      FAIL("require started a thread");
    }
    call(L, "queue", 1);
    if (count_threads() == 1) {
      FAIL("request started no thread, so this test proves nothing");
    }
    if (round % 4 == 1) {
      call(L, "finish_some", 1);
    } else if (round % 4 == 2 && !try_call(L, "raise", round / 4)) {
      FAIL("raise(%d) did not raise", round / 4);
    } else if (round % 4 == 3) {
      call(L, "suspend", 1);
    }
    lua_close(L);
    expect_one_thread();
    if (round == rounds / 5) {
      settled_heap = heap_in_use();
    }
  }
  if (count_open_files() != descriptors) {
    FAIL("files are left open");
  }
  size_t heap = heap_in_use();
  if (heap > settled_heap + HEAP_SLACK) {
    FAIL("the heap grew from %ld to %ld bytes", (long)settled_heap, (long)heap);
  }
}

static THREAD_RESULT use_own_world(void *world) {
  for (int round = 0; round < rounds; round++) {
    lua_State *L = new_state();
    call(L, "queue", *(int *)world);
    call(L, "finish", *(int *)world);
    lua_close(L);
  }
  return 0;
}

static void two_threads(void) {
  int worlds[] = {1, 2};
  Thread threads[2];
  for (int i = 0; i < 2; i++) {
    if (!start_thread(&threads[i], use_own_world, &worlds[i])) {
      FAIL("a thread did not start");
    }
  }
  for (int i = 0; i < 2; i++) {
    join_thread(threads[i]);
  }
  expect_one_thread();
}

#ifndef _WIN32
/* Rounds vary whether the parent's pool is busy or idle, and whether the child uses it. */
static void fork_after_start(void) {
  for (int round = 0; round < rounds; round++) {
    lua_State *L = new_state();
    call(L, "queue", 1);
    if (round % 2) {
      call(L, "finish", 1);
    }
    pid_t child = fork();
    if (child == 0) {
      alarm(CHILD_SECONDS);
      if (round % 3) {
        call(L, "finish", 1);
        call(L, "load_again_and_close", 1);
      }
      lua_close(L);
      expect_one_thread();
      _exit(0);
    }
    int status = 0;
    if (child < 0 || waitpid(child, &status, 0) < 0 || status != 0) {
      FAIL("round %d: the child ended with wait status %d", round, status);
    }
    call(L, "finish", 1);
    lua_close(L);
  }
}
#endif

int main(int argc, char **argv) {
  const char *scenario = argc == 3 ? argv[1] : "";
  rounds = argc == 3 ? atoi(argv[2]) : 0;
  if (strcmp(scenario, "restart") == 0) {
    restart();
  } else if (strcmp(scenario, "threads") == 0) {
    two_threads();
#ifndef _WIN32
  } else if (strcmp(scenario, "fork") == 0) {
    fork_after_start();
#endif
  } else {
    FAIL("usage: lifecycle restart|threads|fork ROUNDS");
  }
  return 0;
}
