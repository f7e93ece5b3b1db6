local command = require "command"
local sandbox = require "sandbox"

describe("docs/pipeline.md", function()
  it("prints what it shows, when its steps are followed", function()
    local box, steps = command.sandbox(), 0
    finally(box.close)
    local guide = sandbox.read_file "docs/pipeline.md"
    for prose, language, block in guide:gmatch("(.-)```(%l+)\n(.-)```") do
      if language == "console" then
        for line, shown in block:gmatch("%$ ([^\n]*)\n([^$]*)") do
          assert.equal(shown, (box.shell(line)), line)
          steps = steps + 1
        end
      else
        box.write_all({ [prose:match("`([^`]*)`:%s*$")] = block })
      end
    end
    assert.equal(select(2, guide:gsub("\n%$ ", "")), steps)
  end)
end)
