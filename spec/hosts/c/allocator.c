/* Runs each step of allocator.lua with Lua's allocator failing at its first request, then at its
 * second, and so on, until the step gets through untouched. Each attempt is a forked child, so
 * that all start from the same state and a crash names its place.
 *
 * Most requests go to loading the library's modules, so that pass skips more and more of them, unless
 * EVERY_REQUEST is set. A second pass, with the modules loaded, skips none. */

#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "host.h"

enum { CHILD_SECONDS = 60, UNTOUCHED = 42, REPORTS_PER_STEP = 3, DENSE_REQUESTS = 64 };

/* Lua 5.2 and later collect garbage and ask again, so a brief shortage refuses two requests. */
enum { BRIEF = LUA_VERSION_NUM >= 502 ? 2 : 1, LASTING = 1 << 30 };

static struct {
  long until_failure; /* Requests to grant first; negative for all. */
  long to_refuse;
  long refused;
} memory = {-1, 0, 0};

static void *allocate(void *unused, void *block, size_t old_size, size_t size) {
  (void)unused;
  if (size == 0) {
    free(block);
    return NULL;
  }
  /* Lua counts on shrinking to succeed. */
  if (block == NULL || size > old_size) {
    if (memory.until_failure > 0) {
      memory.until_failure--;
    } else if (memory.until_failure == 0 && memory.refused < memory.to_refuse) {
      memory.refused++;
      return NULL;
    }
  }
  return realloc(block, size);
}

static int attempt(lua_State *L, int step, long point, long to_refuse) {
  alarm(CHILD_SECONDS);
  memory.until_failure = point;
  memory.to_refuse = to_refuse;
  int status = try_call(L, "run", step);
  memory.until_failure = -1;

  if (status != 0) {
    const char *message = lua_tostring(L, -1);
    if (message == NULL || memory.refused == 0 || !strstr(message, "not enough memory")) {
      FAIL("the error does not name the cause: %s", message ? message : "it is no string");
    }
  }
  call(L, "recover", step);
  lua_close(L);
  return memory.refused ? 0 : UNTOUCHED;
}

static int has_modules;

static long next_point(long point) {
  return point + 1 + (has_modules || getenv("EVERY_REQUEST") ? 0 : point / DENSE_REQUESTS);
}

/* Returns the number of faults, and adds to `attempts`. */
static int fail_everywhere(lua_State *L, int step, long to_refuse, long *attempts) {
  int faults = 0;
  for (long point = 0; faults < REPORTS_PER_STEP; point = next_point(point), ++*attempts) {
    pid_t child = fork();
    if (child == 0) {
      _exit(attempt(L, step, point, to_refuse));
    }
    int status = 0;
    if (child < 0 || waitpid(child, &status, 0) < 0) {
      FAIL("fork failed");
    }
    if (WIFEXITED(status) && WEXITSTATUS(status) == UNTOUCHED) {
      break;
    }
    if (status != 0) {
      faults++;
      fprintf(stderr, "step %d, %s shortage from request %ld: %s\n", step,
              to_refuse == BRIEF ? "brief" : "lasting", point,
              WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "failed as above");
    }
  }
  return faults;
}

static int fail_each_step(long *attempts) {
  int faults = 0;
  for (int step = 1, steps = 1; step <= steps; step++) {
    lua_State *L = start(lua_newstate(allocate, NULL), "allocator.lua");
    lua_getfield(L, 1, "count");
    steps = (int)lua_tointeger(L, -1);
    if (has_modules) {
      call(L, "load_modules", step);
    }
    call(L, "prepare", step);
    faults += fail_everywhere(L, step, BRIEF, attempts);
    faults += fail_everywhere(L, step, LASTING, attempts);
    lua_close(L);
  }
  return faults;
}

int main(void) {
  long attempts = 0;
  int faults = fail_each_step(&attempts);
  has_modules = 1;
  faults += fail_each_step(&attempts);
  printf("%ld failure points, %d faults\n", attempts, faults);
  return faults != 0;
}
