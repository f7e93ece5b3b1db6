name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-latest
    # The tests use Debian's names for packages.
    container: rust:1-bookworm
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
      - run: .ci/run

  macos:
    runs-on: macos-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - run: rustup update stable
      - run: brew install luajit luarocks
      - name: Test and install on LuaJIT
        run: |
          rocks() { luarocks --lua-version 5.1 --lua-dir "$(brew --prefix luajit)" --local "$@"; }
          rocks install busted
          rocks install lua-cjson
          rocks install inspect
          eval "$(rocks path)"
          make test LUAS=luajit
          rocks make
          resource --version

  windows:
    runs-on: windows-latest
    timeout-minutes: 60
    defaults:
      run:
        shell: msys2 {0}
    steps:
      - uses: msys2/setup-msys2@v2
        with:
          msystem: UCRT64
          update: true
          install: make
          pacboy: gcc:p rust:p lua:p
      - uses: actions/checkout@v4
      - run: cargo test --locked
      - name: Build the module and run the smoke test
        run: |
          make LUA=lua
          cp build/release/*/resource.dll .
          lua spec/hosts/lua55/smoke.lua
