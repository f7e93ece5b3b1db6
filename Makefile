# `make help` lists the targets. The work is done by scripts/.

# The Lua to build for: 5.1 (also LuaJIT) to 5.5. LuaRocks passes its interpreter as LUA.
LUA_VERSION = $(if $(LUA),$(shell "$(LUA)" -e "io.write(_VERSION:sub(5))"),5.4)
# The interpreters that run the specs.
LUAS = lua5.1 lua5.2 lua5.3 lua5.4 luajit
PROFILE = dev
REBUILD = yes
# The system to build for, if not this machine: see scripts/lib/targets.sh.
TARGET =
# What `dist` builds.
TARGETS = linux-x86_64 windows-x86_64 macos-arm64 source
LUA_VERSIONS = 5.1 5.2 5.3 5.4 5.5

PREFIX = /usr/local
LIBDIR = $(PREFIX)/lib/lua/$(LUA_VERSION)
LUADIR = $(PREFIX)/share/lua/$(LUA_VERSION)
BINDIR = $(PREFIX)/bin

.PHONY: all module static small dist rock install demo
.PHONY: test spec test-hosts test-slow valgrind fuzz bench lint format clean help
.NOTPARALLEL:
.SILENT:

all static dist install demo: PROFILE = release
small: PROFILE = small

all: module ## the release build, in build/release/LUA_VERSION/

module: ## [LUA_VERSION=5.4] [PROFILE=dev|release|small] [TARGET=]: build/PROFILE/LUA_VERSION/resource.so
	TARGET="$(TARGET)" scripts/module "$(PROFILE)" "$(LUA_VERSION)"

static: ## [PROFILE=small] [TARGET=]: build/release/LUA_VERSION/libresource.a, for include/resource.h
	STATIC=yes TARGET="$(TARGET)" scripts/module "$(PROFILE)" "$(LUA_VERSION)"

small: module ## the build for shipping packs, in build/small/LUA_VERSION/

dist: ## [TARGETS=...] [LUA_VERSIONS=...] [PROFILE=small]: what a release holds, in build/dist/
	scripts/dist "$(PROFILE)" "$(TARGETS)" "$(LUA_VERSIONS)"

rock: ## the source rock of the last commit, in build/dist/
	scripts/rock build/dist

install: module ## [PREFIX=/usr/local] [DESTDIR=]: the library, its Lua files and the command
	LUA="$(LUA)" scripts/install "$(PROFILE)" "$(LUA_VERSION)" \
		"$(DESTDIR)$(LIBDIR)" "$(DESTDIR)$(LUADIR)" "$(DESTDIR)$(BINDIR)"

demo: ## [FILE=my.json]: a tour of the example assets, or a reading of your own file
	scripts/demo "$(PROFILE)" "$(FILE)"

test: ## [LUAS=...]: the Rust tests, then the specs on every interpreter
	scripts/test "$(PROFILE)" $(LUAS)

spec: ## [LUAS=luajit] [SPEC=spec/x_spec.lua] [ARGS=busted options] [REBUILD=no]: specs alone
	REBUILD="$(REBUILD)" scripts/spec "$(PROFILE)" "$(LUAS)" $(ARGS) $(SPEC)

test-hosts: ## [HOSTS=nginx]: the real hosts and install routes under spec/hosts/
	scripts/test-hosts $(HOSTS)

test-slow: ## the hosts that test-hosts leaves out: aarch64, the web, Rust hosts, small and dist
	scripts/test-hosts --slow

valgrind: ## [SPEC=...]: the specs on Lua 5.4 under valgrind
	REBUILD="$(REBUILD)" VALGRIND=yes scripts/spec "$(PROFILE)" lua5.4 $(ARGS) $(SPEC)

fuzz: ## [ARGS=...]: the fuzzers
	scripts/fuzz $(ARGS)

bench: ## [ARGS="open copy" or --write-docs]: the benchmarks, on Lua 5.4 and LuaJIT
	scripts/bench $(ARGS)

lint: ## rustfmt, clippy, StyLua, luacheck and lua-language-server's type check
	scripts/lint

format: ## rewrites the Rust and Lua code in the project's style
	scripts/format

clean: ## removes everything that was built or downloaded
	rm -rf build target

help:
	sed -n 's/^\([a-z-]*\):[^#]*## /\1|/p' Makefile | awk -F'|' '{ printf "%-12s%s\n", $$1, substr($$0, length($$1) + 2) }'
