-- busted runs this first. It lets the support code skip a spec, and skips those that the file
-- RESOURCE_SKIPPED lists: under each "# reason", a part of each one's full title.

local busted = require "busted"
local running = require "running"

local reasons = {}
if os.getenv "RESOURCE_SKIPPED" then
  local reason
  for line in io.lines(os.getenv "RESOURCE_SKIPPED") do
    if line:find "^# " then
      reason = line:sub(3)
    elseif line ~= "" then
      reasons[line] = reason
    end
  end
end

local function title_of(element)
  local parent = busted.parent(element)
  return (parent.descriptor == "file" and "" or title_of(parent) .. " ") .. element.name
end

busted.subscribe({ "test", "start" }, function(element)
  if element.descriptor == "pending" then
    return nil, true
  end
  running.pending = element.env.pending
  for part, reason in pairs(reasons) do
    if title_of(element):find(part, 1, true) then
      element.run = function()
        running.skip(reason)
      end
    end
  end
  return nil, true
end)
