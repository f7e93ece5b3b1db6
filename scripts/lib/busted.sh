# shellcheck shell=sh disable=SC2154
# Runs the specs.

# run_busted PROFILE INTERPRETER [BUSTED ARGUMENTS]: the module must have been built.
run_busted() (
  use_module "$1" "$(lua_version "$2")"
  export RESOURCE_LUA="$2" LUA_PATH="$base/spec/support/?.lua;$LUA_PATH"
  shift 2
  say "== specs on $RESOURCE_LUA"
  set -- "$RESOURCE_LUA" scripts/lib/busted.lua "$@"
  [ -z "${VALGRIND:-}" ] || set -- valgrind --quiet --error-exitcode=99 "$@"
  "$@"
)
