# `make help` lists the targets. The work is done by scripts/.

# The Lua to build for: 5.1 (also LuaJIT) to 5.5. LuaRocks passes its interpreter as LUA.
LUA_VERSION = $(if $(LUA),$(shell "$(LUA)" -e "io.write(_VERSION:sub(5))"),5.4)
# The interpreters that run the specs.
LUAS = lua5.1 lua5.2 lua5.3 lua5.4 luajit
PROFILE = dev
REBUILD = yes

PREFIX = /usr/local
LIBDIR = $(PREFIX)/lib/lua/$(LUA_VERSION)
LUADIR = $(PREFIX)/share/lua/$(LUA_VERSION)
BINDIR = $(PREFIX)/bin

.PHONY: all module install demo test spec test-hosts valgrind fuzz bench lint format clean help
.NOTPARALLEL:
.SILENT:

all install demo: PROFILE = release

all: module ## the release build, in build/release/LUA_VERSION/

module: ## [LUA_VERSION=5.4] [PROFILE=dev|release]: build/PROFILE/LUA_VERSION/resource.so
	scripts/module "$(PROFILE)" "$(LUA_VERSION)"

install: module ## [PREFIX=/usr/local] [DESTDIR=]: the library, its Lua files and the command
	scripts/install "$(PROFILE)" "$(LUA_VERSION)" \
		"$(DESTDIR)$(LIBDIR)" "$(DESTDIR)$(LUADIR)" "$(DESTDIR)$(BINDIR)"

demo: ## [FILE=my.json]: a tour of the example assets, or a reading of your own file
	scripts/demo "$(PROFILE)" "$(FILE)"

test: ## [LUAS=...]: the Rust tests, then the specs on every interpreter
	scripts/test "$(PROFILE)" $(LUAS)

spec: ## [LUAS=luajit] [SPEC=spec/x_spec.lua] [ARGS=busted options] [REBUILD=no]: specs alone
	REBUILD="$(REBUILD)" scripts/spec "$(PROFILE)" "$(LUAS)" $(ARGS) $(SPEC)

test-hosts: ## [HOSTS=nginx]: the real hosts and install routes under spec/hosts/
	scripts/test-hosts $(HOSTS)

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
