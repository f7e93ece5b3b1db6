# shellcheck shell=sh disable=SC2154
# Starts a Wine of the test's own, which ends with it.

# Debian's Wine has no preloader, so one start in some thousands finds its heap at an address that
# Windows reserves, and exits with 1. Without random addresses that cannot happen.
if [ -z "${RESOURCE_FIXED_ADDRESSES:-}" ] && setarch -R true 2>/dev/null; then
  RESOURCE_FIXED_ADDRESSES=yes exec setarch -R "$0" "$@"
fi

. spec/hosts/foreign/common.sh

mingw=x86_64-w64-mingw32
want_command "$mingw-gcc" gcc-mingw-w64-x86-64-win32
want_file /usr/lib/wine/wine64 wine64
want_file /usr/lib/wine/wineserver wine
install_wanted

wine=/usr/lib/wine/wine64
export WINEPREFIX="$root/build/windows-x86_64/wine" WINEDEBUG=-all LC_ALL=C.UTF-8 \
  WINEDLLOVERRIDES='mscoree,mshtml,winemenubuilder.exe,winedbg.exe='
unset DISPLAY

wineserver() { /usr/lib/wine/wineserver "$@" </dev/null >/dev/null 2>&1 9>&-; }

start_wine() {
  mkdir -p "$WINEPREFIX"
  take_turn "$WINEPREFIX/.lock"
  stop_host() { wineserver --kill && wineserver --wait || true; }
  # It would otherwise end, and have to boot again, between one program and the next.
  wineserver --persistent
  timeout 600 "$wine" wineboot </dev/null >"$work/boot.log" 2>&1 9>&- ||
    die "Wine did not start: $(cat "$work/boot.log")"
  prng=$WINEPREFIX/drive_c/windows/system32/bcryptprimitives.dll
  [ -e "$prng" ] || "$mingw-gcc" -shared -o "$prng" "$root/spec/hosts/windows/prng.c" -ladvapi32
}

# select_lua 5.4|jit: sets $version, $dll and $home, the folder that holds that Lua.
select_lua() {
  if [ "$1" = jit ]; then version=5.1; else version=$1; fi
  dll=lua5${version#5.}.dll home=$root/build/windows-x86_64/lua-$1/src
}

# compile SOURCE PROGRAM: for the selected Lua.
compile() { "$mingw-gcc" -O1 -Wall -Wextra -Werror -I"$home" -o "$2" "$root/$1" "$home/$dll"; }

# build_lua 5.4|jit: selects it, and makes its DLL and the interpreter $work/5.4 or $work/jit.
build_lua() {
  select_lua "$1"
  if [ ! -f "$home/$dll" ]; then
    lua_sources "$1" "${home%/src}"
    if [ "$1" = jit ]; then
      MAKEFLAGS='' make -s -C "$home" HOST_CC=cc CROSS="$mingw-" TARGET_SYS=Windows CCOPT=-O1 \
        BUILDMODE=dynamic >/dev/null
    else
      "$mingw-gcc" -O1 -shared -DLUA_BUILD_AS_DLL -o "$home/$dll" "$home"/*.c
    fi
  fi
  compile spec/hosts/foreign/lua.c "$home/lua.exe"
  interpreter "$1" env -u WINELOADERNOEXEC "$wine" "'$home/lua.exe'"
}
