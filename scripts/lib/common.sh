# shellcheck shell=sh
# What every script shares. Source it from the project's root.

set -eu
root=$(pwd)

case $(uname -s) in
  MINGW* | MSYS* | CYGWIN*) system=windows library=resource.dll ;;
  Darwin) system=macos library=resource.so ;;
  *) system=unix library=resource.so ;;
esac

say() { printf '%s\n' "$*" >&2; }

die() {
  say "error: $*"
  exit 1
}

have() { command -v "$1" >/dev/null 2>&1; }

# lua_version INTERPRETER: prints 5.1 to 5.5.
lua_version() { "$1" -e 'io.write(_VERSION:sub(5))'; }

crate_version() { sed -n 's/^version = "\(.*\)"$/\1/p' "$root/Cargo.toml" | head -n 1; }

# module_dir PROFILE VERSION [TARGET]: where scripts/module leaves the library.
module_dir() { printf '%s\n' "$root/build/${3:+$3/}$1/$2"; }

# take_turn FILE: waits until no other script holds this lock, and holds it until the shell ends.
take_turn() {
  have flock || return 0
  exec 9>>"$1"
  flock 9
}

# The project's root as a native program spells it.
native_root() {
  if [ "$system" = windows ]; then cygpath -m "$root"; else printf '%s\n' "$root"; fi
}

# use_module PROFILE VERSION: makes `require "resource"` find lua/ and that build, from any folder
# and in child processes too. Call it once per shell.
use_module() {
  base=$(native_root)
  suffix=$(printf '%s' "$2" | tr . _)
  # Lua prefers the variables that carry its version, so they are folded in and removed.
  eval "own_path=\${LUA_PATH_$suffix-\${LUA_PATH-;}} own_cpath=\${LUA_CPATH_$suffix-\${LUA_CPATH-;}}"
  unset "LUA_PATH_$suffix" "LUA_CPATH_$suffix"
  # shellcheck disable=SC2154
  export LUA_PATH="$base/lua/?.lua;$base/lua/?/init.lua;$base/?.lua;$own_path" \
    LUA_CPATH="$base/build/$1/$2/?.${library#*.};$own_cpath"
}

. scripts/lib/tools.sh
. scripts/lib/targets.sh
