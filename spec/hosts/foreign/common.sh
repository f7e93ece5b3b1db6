# shellcheck shell=sh disable=SC2154
# What the hosts on other systems share: Luas built from source, and runs of the specs on them.

. spec/hosts/common.sh
. scripts/lib/tally.sh

foreign=$root/spec/hosts/foreign

# crate_folder NAME: where Cargo has unpacked one of the crates that Cargo.lock names.
crate_folder() {
  need_cargo
  cargo metadata --locked --format-version 1 |
    grep -o "\"manifest_path\":\"[^\"]*/$1-[0-9][^\"/]*" | sed 's/.*":"//'
}

# lua_sources VERSION FOLDER: copies the sources of 5.1, 5.4 or jit there.
lua_sources() {
  rm -rf "$2"
  mkdir -p "$2"
  if [ "$1" = jit ]; then
    crate=$(crate_folder luajit-src)
    cp -R "$crate/luajit2/." "$2"
    cp "$crate/luajit_relver.txt" "$2/.relver"
  else
    crate=$(crate_folder lua-src)
    cp -R "$crate/lua-$1".* "$2/src"
  fi
}

# interpreter NAME COMMAND...: writes $work/NAME, a script that starts that Lua.
interpreter() {
  script=$work/$1
  shift
  printf '#!/bin/sh\nexport RESOURCE_PIPE="%s.$$"\nexec %s "$@"\n' "$work/pipes/pipe" "$*" >"$script"
  chmod +x "$script"
  mkdir -p "$work/pipes"
}

# use_library FOLDER/?.so: as use_module, with nothing of this machine's but its plain Lua files.
use_library() {
  share=/usr/share/lua/5.1
  export LUA_CPATH="$1" LUA_PATH="$root/lua/?.lua;$root/lua/?/init.lua;$root/?.lua"
  LUA_PATH="$LUA_PATH;$root/spec/support/?.lua;$foreign/modules/?.lua"
  LUA_PATH="$LUA_PATH;$share/?.lua;$share/?/init.lua;./?.lua"
}

# specs HOST NAME [BUSTED ARGUMENTS]: on the interpreter NAME, without spec/hosts/HOST/skipped.
specs() (
  export RESOURCE_EMULATOR=yes RESOURCE_SKIPPED="$root/spec/hosts/$1/skipped" RESOURCE_LUA="$work/$2"
  unset RESOURCE_CORPUS
  say "== specs on $1, $2"
  shift 2
  cd "$root" || exit
  timeout 3000 "$RESOURCE_LUA" scripts/lib/busted.lua "$@" </dev/null
)

# packs_alike NAME: `pack` on that interpreter writes the bytes that it writes on this machine.
packs_alike() (
  cd "$(mktemp -d "$work/packs.XXXXXX")" || exit
  cp -RL "$root/spec/fixtures/golden/1/source" in
  cp -R "$root/examples/assets" "$root/examples/ecs/assets/prefabs" "$root/spec/fixtures/items.xls" in/
  mkdir here there
  for output in out out.zip; do
    "$work/$1" "$root/bin/resource" pack in "there/$output" >/dev/null
    (
      unset LUA_PATH LUA_CPATH
      use_module dev 5.4
      lua5.4 "$root/bin/resource" pack in "here/$output" >/dev/null
    )
  done
  diff -r here there || die "$1: pack wrote other bytes than on this machine"
  ok "$1: pack writes the same $(find there -type f | wc -l) files as on this machine"
)

want_spec_tools lua5.1 lua5.4
