# shellcheck shell=sh disable=SC2154,SC2034
# The systems that TARGET may name, and how to build for each. A machine builds for its own system
# with its own Rust. Linux builds for the others too, with tools that it fetches into build/tools.

ZIG_PACKAGES="ziglang==0.15.2 cargo-zigbuild==0.24.1"

# library_name TARGET: what Lua looks for. No target means this machine.
library_name() {
  case $1 in
    windows-*) echo resource.dll ;;
    '') echo "$library" ;;
    *) echo resource.so ;;
  esac
}

# A standard library works only with the very compiler that built it, so both come from one place.
use_conda_rust() {
  prefix=$(conda_prefix "$@")
  PATH=$prefix/bin:$PATH
}

use_newest_rust() { use_conda_rust rust-src=1.96.0 rust=1.96.0 rust-std-aarch64-apple-darwin=1.96.0; }

# conda-forge has these two standard libraries for no later Rust. It is also the oldest that the
# crate claims.
use_oldest_rust() {
  use_conda_rust rust=1.93.1 rust-std-aarch64-unknown-linux-gnu=1.93.1 \
    rust-std-wasm32-unknown-emscripten=1.93.1
}

has_rust_source() { [ -d "$(rustc --print sysroot)/lib/rustlib/src" ]; }

# Has Cargo compile the standard library too, for size and without its printer of backtraces.
use_small_std() {
  has_rust_source || rustup component add rust-src >/dev/null 2>&1 || true
  has_rust_source || use_newest_rust
  export RUSTC_BOOTSTRAP=1 CARGO_UNSTABLE_BUILD_STD=std,panic_unwind \
    CARGO_UNSTABLE_BUILD_STD_FEATURES=panic-unwind,optimize_for_size
}

# Zig links for macOS, and against an older glibc than this machine's.
use_zig() {
  prefix=$root/build/tools/zig
  if [ ! -e "$prefix/.complete" ]; then
    python3 -m pip --version >/dev/null 2>&1 || want_package python3-pip
    install_wanted
    say "Installing with pip, into build/tools: $ZIG_PACKAGES"
    # shellcheck disable=SC2086
    python3 -m pip install --quiet --upgrade --target "$prefix" $ZIG_PACKAGES >&2
    touch "$prefix/.complete"
  fi
  PATH=$prefix/bin:$prefix/ziglang:$PATH
  cargo=cargo-zigbuild
}

# use_target TARGET: sets $triple, $cargo, and $cargo_options for it.
use_target() {
  cargo=cargo triple='' abi='' cargo_options=''
  case $1 in
    '') need_cargo ;;
    linux-x86_64)
      triple=x86_64-unknown-linux-gnu abi=.2.17
      # A linker that is named would take the place of Zig.
      unset CARGO_TARGET_X86_64_UNKNOWN_LINUX_GNU_LINKER
      need_cargo
      use_zig
      ;;
    linux-aarch64)
      triple=aarch64-unknown-linux-gnu
      want_command aarch64-linux-gnu-gcc gcc-aarch64-linux-gnu
      want_file /usr/aarch64-linux-gnu/include/stdio.h libc6-dev-arm64-cross
      install_wanted
      use_oldest_rust
      export CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER=aarch64-linux-gnu-gcc
      ;;
    macos-arm64)
      triple=aarch64-apple-darwin
      export MACOSX_DEPLOYMENT_TARGET="${MACOSX_DEPLOYMENT_TARGET:-11.0}"
      if [ "$system" = macos ]; then need_cargo; else use_newest_rust && use_zig; fi
      ;;
    windows-x86_64)
      if [ "$system" = windows ]; then
        need_cargo
        triple=$(rustc --print host-tuple)
        # So that players need no redistributable.
        export RUSTFLAGS="${RUSTFLAGS:-} -C target-feature=+crt-static"
      else
        # conda-forge has no standard library for it, so that is compiled too.
        triple=x86_64-pc-windows-gnu cargo_options=-Zbuild-std=std,panic_unwind
        want_command x86_64-w64-mingw32-gcc gcc-mingw-w64-x86-64-win32
        install_wanted
        use_newest_rust
        export RUSTC_BOOTSTRAP=1
      fi
      ;;
    web)
      triple=wasm32-unknown-emscripten
      prefix=$(conda_prefix emscripten=4.0.9)
      PATH=$prefix/bin:$PATH
      use_oldest_rust
      ;;
    *) die "TARGET is linux-x86_64, linux-aarch64, macos-arm64, windows-x86_64 or web, not '$1'" ;;
  esac
  if [ -n "$1" ]; then
    # A release build is for shipping. A dev build is for one run of the specs, which would not
    # repay the time to optimise the dependencies.
    export CARGO_PROFILE_RELEASE_STRIP=symbols CARGO_PROFILE_DEV_DEBUG=false
    cargo_options="$cargo_options --config profile.dev.package.'*'.opt-level=0"
  fi
  cargo_options="$cargo_options ${triple:+--target $triple$abi}"
  cargo_folder=${CARGO_TARGET_DIR:-$root/target}${1:+/$1}
}
