-- Puts a run's results into docs/performance.md, each between a pair of comments.

local system = require "bench.system"

local docs = { CHART = "docs/performance.svg" }

local PAGE = "docs/performance.md"

---@param luas bench.Lua[]
---@return string
local function machine(luas)
  local names = {}
  for position, lua in ipairs(luas) do
    names[position] = system.run({ "sh", "-c", lua.command .. " -v 2>&1" }):match("%S+ %S+")
  end
  return ("Measured on %s cores of %s (%s), with %s, built by Rust %s."):format(
    system.run({ "nproc" }):match("%d+"),
    system.read("/proc/cpuinfo"):match("model name%s*: ([^\n]+)") or "an unnamed processor",
    system.run({ "uname", "-sm" }):match("[^\n]+"),
    table.concat(names, " and "),
    system.run({ "rustc", "--version" }):match("%d%S+")
  )
end

---@param sections table<string, string>
---@param luas bench.Lua[]
function docs.write(sections, luas)
  sections.machine = machine(luas)
  local page = system.read(PAGE)
  for name, content in pairs(sections) do
    local opening, closing = ("<!-- %s -->\n"):format(name), ("<!-- /%s -->"):format(name)
    local _, last = page:find(opening, 1, true)
    local first = assert(last and page:find(closing, last, true), PAGE .. " lacks " .. closing)
    page = page:sub(1, last) .. content .. "\n" .. page:sub(first)
  end
  system.write(PAGE, page)
end

return docs
