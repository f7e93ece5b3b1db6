/* Usage: server ROUNDS
 * Several threads, each with several Lua states, read while deploys land. server.lua is the Lua half. */

#include <pthread.h>
#include <stdatomic.h>
#include <time.h>

#include "host.h"

enum { THREADS = 3, STATES_PER_THREAD = 4 };

static atomic_int is_deploying = 1;
static atomic_int passes[THREADS];
static int last_version;

static lua_State *new_state(void) { return start(luaL_newstate(), "server.lua"); }

static void *serve(void *argument) {
  int thread = (int)(size_t)argument;
  lua_State *states[STATES_PER_THREAD];
  for (int i = 0; i < STATES_PER_THREAD; i++) {
    states[i] = new_state();
    call(states[i], "open", thread * STATES_PER_THREAD + i);
  }
  while (is_deploying) {
    for (int i = 0; i < STATES_PER_THREAD; i++) {
      call(states[i], "serve", passes[thread]);
    }
    passes[thread]++;
  }
  for (int i = 0; i < STATES_PER_THREAD; i++) {
    call(states[i], "finish", last_version);
    lua_close(states[i]);
  }
  return NULL;
}

/* So that every state meets the deploy that has just landed. */
static void await_passes(int count) {
  for (int thread = 0; thread < THREADS; thread++) {
    for (int until = passes[thread] + count; passes[thread] < until;) {
      nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
    }
  }
}

int main(int argc, char **argv) {
  last_version = argc == 2 ? atoi(argv[1]) : 0;
  lua_State *deployer = new_state();
  call(deployer, "deploy", 0);
  pthread_t threads[THREADS];
  for (size_t thread = 0; thread < THREADS; thread++) {
    if (pthread_create(&threads[thread], NULL, serve, (void *)thread)) {
      FAIL("a thread did not start");
    }
  }
  await_passes(1);
  for (int version = 1; version <= last_version; version++) {
    if (version % 4 == 1) {
      call(deployer, "deploy_broken", -version);
      await_passes(3);
    }
    call(deployer, "deploy", version);
  }
  is_deploying = 0;
  for (int thread = 0; thread < THREADS; thread++) {
    pthread_join(threads[thread], NULL);
  }
  lua_close(deployer);
  return 0;
}
