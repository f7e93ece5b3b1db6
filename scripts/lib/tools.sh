# shellcheck shell=sh disable=SC2154
# Finds the tools that a script needs, and installs those that are missing.
# The want_* functions collect Debian packages; install_wanted installs them in one go.

wanted=

want_package() {
  case " $wanted " in *" $1 "*) ;; *) wanted="$wanted $1" ;; esac
}

# want_command COMMAND [PACKAGE]
want_command() { have "$1" || want_package "${2:-$1}"; }

# want_file PATH PACKAGE
want_file() { [ -e "$1" ] || want_package "$2"; }

# want_lua INTERPRETER [MODULE=PACKAGE ...]
want_lua() {
  interpreter=$1
  shift
  case $interpreter in
    lua5.[1-4] | luajit) want_command "$interpreter" ;;
    *) have "$interpreter" || die "there is no interpreter named '$interpreter' on PATH" ;;
  esac
  for pair; do
    "$interpreter" -e "require '${pair%=*}'" >/dev/null 2>&1 || want_package "${pair#*=}"
  done
}

want_spec_tools() {
  for each_lua; do
    want_lua "$each_lua" busted.core=lua-busted cjson=lua-cjson dkjson=lua-dkjson \
      pl.tablex=lua-penlight
  done
  ! have apt-get || want_file /usr/share/lua/5.1/inspect.lua lua-inspect
  # It injects faults into `pack`. Elsewhere those specs are pending.
  ! have apt-get || want_command strace
  # The corpus is checked against other readers.
  [ -z "${RESOURCE_CORPUS:-}" ] ||
    /usr/bin/python3 -c 'import openpyxl, PIL, ruamel.yaml' 2>/dev/null ||
    for package in openpyxl pil ruamel.yaml; do want_package "python3-$package"; done
}

take_turn_installing() {
  mkdir -p "$root/build/tools"
  take_turn "$root/build/tools/.lock"
}

install_wanted() {
  [ -n "$wanted" ] || return 0
  have apt-get || die "missing:$wanted
These are Debian's names. Install the same from your package manager; a name that starts with
'lua-' is a rock, as in: luarocks --lua-version 5.4 install busted
To test on only the interpreters that you have: make test LUAS=\"lua luajit\""
  by_hand="As root, run: apt-get update && apt-get install$wanted"
  as_root=
  if [ "$(id -u)" != 0 ]; then
    { have sudo && { [ -t 0 ] || sudo -n true 2>/dev/null; }; } || die "missing:$wanted. $by_hand"
    as_root=sudo
  fi
  say "Installing with ${as_root:+sudo }apt-get:$wanted"
  (
    take_turn_installing
    # One unreachable repository fails the update, yet the install may still work.
    $as_root apt-get update -qq >&2 || true
    # shellcheck disable=SC2086
    $as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends \
      --no-remove -o DPkg::Lock::Timeout=300 -o Acquire::Retries=3 $wanted >/dev/null 9>&-
  ) || die "could not install$wanted. $by_hand"
  wanted=
}

# unpacked_prefix PACKAGE...: prints a folder that holds these Debian packages' files. It is for
# packages that would start a service or displace others if they were installed.
unpacked_prefix() {
  prefix=$root/build/tools/$1
  if [ ! -e "$prefix/.complete" ]; then
    have apt-get || die "this needs Debian's packages: $*"
    say "Downloading with apt-get, into build/tools: $*"
    rm -rf "$prefix"
    mkdir -p "$prefix"
    (
      take_turn_installing
      cd "$prefix" || exit
      download() { apt-get download -qq -o APT::Sandbox::User="$(id -un)" "$@"; }
      download "$@" 2>/dev/null || { apt-get update -qq && download "$@"; }
    ) >&2 || die "could not download $*. As root, run: apt-get update"
    for package in "$prefix"/*.deb; do dpkg-deb --extract "$package" "$prefix"; done
    touch "$prefix/.complete"
  fi
  printf '%s\n' "$prefix"
}

# conda_prefix PACKAGE=VERSION...: prints the folder that holds these conda-forge packages.
conda_prefix() (
  prefix=$root/build/tools/${1%%=*}-${1#*=}
  is_complete() { [ "$(cat "$prefix/.complete" 2>/dev/null)" = "$*" ]; }
  is_complete "$@" || take_turn_installing
  if ! is_complete "$@"; then
    have micromamba || die "missing: ${1%%=*} ${1#*=}. Install it, or install micromamba," \
      "which this script then uses to fetch it from conda-forge."
    say "Installing with micromamba, into build/tools: $*"
    rm -rf "$prefix"
    micromamba create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge \
      "$@" >&2 || die "could not install $* from conda-forge"
    echo "$*" >"$prefix/.complete"
  fi
  printf '%s\n' "$prefix"
)

# need_conda_command COMMAND VERSION: uses the one on PATH, else conda-forge's of the same name.
need_conda_command() {
  have "$1" && return
  prefix=$(conda_prefix "$1=$2")
  PATH=$PATH:$prefix/bin
}

need_stylua() { need_conda_command stylua 2.5.2; }

need_cargo() {
  # rustup's folder is not on PATH in a shell that was started before it was installed.
  have cargo || PATH=$PATH:${CARGO_HOME:-${HOME:-}/.cargo}/bin
  have cargo || die "missing: cargo. Install Rust from https://rustup.rs. If it is installed," \
    "run this without sudo, which hides it (luarocks make --local needs no root)."
}

# need_rust_component SUBCOMMAND COMPONENT
need_rust_component() {
  need_cargo
  cargo "$1" --version >/dev/null 2>&1 && return
  say "Installing with rustup: $2"
  rustup component add "$2" || die "missing: $2. Install it as you installed Rust."
}
