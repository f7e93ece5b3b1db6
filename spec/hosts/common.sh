# shellcheck shell=sh
# What every spec/hosts/*/run shares. They run from the project's root, on Linux.

. scripts/lib/common.sh

# Hosts must find only the library that a test hands them.
unset LUA_PATH LUA_CPATH LUA_INIT

work=$(mktemp -d)
stop_host() { :; }
trap 'stop_host; rm -rf "$work"' EXIT
trap 'exit 1' INT TERM

ok() { echo "ok: $*"; }

# expect WHAT ACTUAL PATTERN: ACTUAL must match the shell pattern.
expect() {
  # shellcheck disable=SC2254
  case $2 in
    $3) ok "$1" ;;
    *) die "$1: expected '$3', got '$2'" ;;
  esac
}

# drop_in PROFILE VERSION FOLDER: builds the library and copies it, alone, into FOLDER.
drop_in() {
  scripts/module "$1" "$2"
  mkdir -p "$3"
  cp "$(module_dir "$1" "$2")/resource.so" "$3/"
}

# The first example of the README, and what it says that it prints.
readme_example() {
  awk '/^```lua/ { inside = 1; next } inside && /^```/ { exit } inside' "$root/README.md"
}

readme_output() { readme_example | sed -n 's/.*--> //p'; }

# Prints the path of a Lua 5.5 interpreter, which Debian lacks.
lua55() { command -v lua5.5 || { prefix=$(conda_prefix lua=5.5.0) && echo "$prefix/bin/lua"; }; }
