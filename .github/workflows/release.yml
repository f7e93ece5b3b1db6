name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      matrix:
        include:
          - { runner: ubuntu-latest, targets: linux-x86_64 source }
          - { runner: macos-latest, targets: macos-arm64 }
          - { runner: windows-latest, targets: windows-x86_64 }
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v4
      - run: rustup update stable --no-self-update
      - if: runner.os == 'Windows'
        run: choco install zip --no-progress
      # What `make dist` runs. The Windows runner has Git's shell, and Rust for MSVC.
      - run: |
          scripts/dist release "${{ matrix.targets }}" "5.1 5.2 5.3 5.4 5.5"
          scripts/dist small "${{ matrix.targets }}" "5.1 5.2 5.3 5.4 5.5"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.runner }}
          path: |
            build/dist/*.zip
            build/dist/*.tar.gz
            build/dist/*.rock
            build/dist/*.rockspec

  publish:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - run: sha256sum resource-* >SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" --draft --verify-tag resource-* SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
