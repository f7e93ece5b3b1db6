-- Each run has a process of its own, as it collects often and the specs' heap is large.

local child = require "child"
local sandbox = require "sandbox"

local SEEDS = os.getenv "RESOURCE_SEEDS" or 150

describe("live tables agree with a model", function()
  it("whenever the collector runs, and whatever interrupts a call", function()
    local output = sandbox.shell(("%s spec/support/live_model.lua 1 %s"):format(child.LUA, SEEDS))
    assert.equal(SEEDS .. " seeds passed\n", output)
  end)
end)
