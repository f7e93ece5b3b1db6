-- Each run has a process of its own, as it collects often and the specs' heap is large.

local child = require "child"
local sandbox = require "sandbox"

local SEEDS = 150 * tonumber(os.getenv "RESOURCE_SEEDS" or "1")

describe("live tables agree with a model", function()
  it("whenever the collector runs, and whatever interrupts a call", function()
    local command = "ulimit -t %d; %s spec/support/live_model.lua 1 %d"
    local output = sandbox.shell(command:format(5 * SEEDS, child.LUA, SEEDS))
    assert.equal(SEEDS .. " seeds passed\n", output)
  end)
end)
