-- The code runs on every Lua and probes for what each one has.
std = "max"
max_line_length = 100

include_files = { "**/*.lua", "bin/resource", "rockspec/*.rockspec", ".busted", ".luacheckrc" }
exclude_files = { "build", "target", "fuzz", "**/fixtures/**", "**/assets/**" }

files["spec"] = { std = "+busted" }
files["**/love/**"] = { std = "+love" }
files["**/nginx/**"] = { std = "+ngx_lua" }
files["**/neovim/**"] = { read_globals = { "vim" } }
