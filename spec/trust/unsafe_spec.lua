local sandbox = require "sandbox"

describe("unsafe code", function()
  it("is denied by the compiler, and allowed only for mappings and the binding", function()
    local manifest = sandbox.read_file("Cargo.toml")
    sandbox.mentions(manifest, 'unsafe_code = "deny"', 'undocumented_unsafe_blocks = "deny"')
    local files = sandbox.shell("grep -rlE 'unsafe_code|undocumented_unsafe' src build.rs")
    sandbox.mentions(files, "src/storage/mapping.rs")
    for name in files:gmatch("[^\n]+") do
      assert(name == "src/storage/mapping.rs" or name:find("^src/binding/"), name)
    end
  end)
end)
