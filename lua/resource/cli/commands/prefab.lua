local Overrides = require "resource.cli.overrides"
local check = require "resource.tools.check"
local codec = require "resource.codec"
local core = require "resource.tools.native"
local data = require "resource.tools.data"
local errors = require "resource.errors"
local mounts = require "resource.mounts"
local output = require "resource.cli.output"
local places = require "resource.tools.places"
local prefab = require "resource.prefab"
local proxies = require "resource.proxies"
local subject = require "resource.cli.subject"
local tables = require "resource.tables"
local usage = require "resource.cli.usage"

---The way from `folder` to `path`, as a name that starts with `./` or `../`.
---@param folder string
---@param path string
---@return string name, string common The nearest folder that holds both.
local function relative(folder, path)
  local up = ""
  while not places.below(path, folder) do
    local parent = places.split(folder)
    if parent == folder then
      errors.raise("no relative name leads to %s; name its folder with --mount", path)
    end
    folder, up = parent, up .. "../"
  end
  return (up == "" and "./" or up) .. places.below(path, folder), folder
end

---A relative name is right wherever the top of the mount is, unless `out` is in another mount, as
---a mod's files are. The base shows that if its own names cannot count from a folder above both.
---@param manager resource.Manager
---@param base resource.Place
---@param found resource.FoundFile
---@param out resource.Place
---@return string
local function name_of_base(manager, base, found, out)
  if not found.is_guess or base.kind ~= "file" then
    return found.name
  end
  local name, common = relative((places.split(out.path)), base.path)
  local top = base.path:sub(1, -#found.name - 1)
  local is_apart = not places.below(out.path, top)
    and not places.may_be_top(manager, common, base.path)
    and places.may_be_top(manager, top, base.path)
  return is_apart and found.name or name
end

---Checks the variant as if it were saved already, so that a cycle through the old file shows.
---@param manager resource.Manager
---@param bare resource.Manager
---@param out resource.Place
---@param variant table
---@return resource.CheckReport
local function try_out(manager, bare, out, variant)
  local outside = "(new)/" .. select(2, places.split(out.path))
  local name = places.name_in_mounts(bare, out) or outside
  local bytes = codec.encode(variant)
  local overlay = mounts.open(manager, {
    read = function(wanted)
      return wanted == name and bytes or nil
    end,
  })
  return check.files(manager, { mounts = places.on_top(bare, overlay), names = { name } })
end

---What the file holds, if it is a variant or is empty.
---@param manager resource.Manager
---@param os_path string
---@return table?
local function read_variant(manager, os_path)
  local is_empty = errors.check(core.read_file(os_path)) == ""
  local written = is_empty and {} or tables.copy_proxy((subject.open(manager, os_path)))
  return (is_empty or written["$prefab"] ~= nil) and written or nil
end

---@type resource.Command
return {
  name = "prefab",
  operands = "BASE OUT [path=value...]",
  summary = "write a checked variant of a prefab",
  details = [[
Writes a variant of BASE with these overrides, such as stats.hp=50 or 'tags=["big"]', unless
instantiate would refuse it. A value is JSON or Lua data. Where BASE has a string, quotes may be
left out; where it has a reference, a name is enough.
]],
  options = {
    {
      name = "set",
      value = "PATH=VALUE",
      is_repeated = true,
      help = "add a key, or replace its value whole",
    },
    { name = "remove", value = "PATH", is_repeated = true, help = "remove a key" },
    { name = "force", help = "replace OUT even if it is no variant" },
  },
  run = function(manager, operands, options)
    if operands[2]:find("^[^/\\]*=") and not places.syntax_of(operands[2]) then
      usage.refuse("prefab needs OUT before %s", errors.show(operands[2]))
    end
    local base, bare, found = subject.open(manager, operands[1], math.huge)
    local overrides = Overrides.new(bare, prefab.flatten(bare, base))
    for position = 3, #operands do
      overrides:change(operands[position])
    end
    for _, word in ipairs(options.set or {}) do
      overrides:set(word)
    end
    for _, path in ipairs(options.remove or {}) do
      overrides:remove(path)
    end
    local variant, out, link = overrides.written, places.resolve(operands[2]), proxies.path(base)
    variant["$prefab"] = link
    local report = try_out(manager, bare, out, variant)
    local findings = report.findings
    for _, warning in ipairs(report.warnings) do
      output.complain("warning: " .. warning)
    end
    for _, finding in ipairs(findings) do
      output.complain(finding)
    end
    if findings[1] then
      return 1
    end
    local is_read, old = data.attempt(read_variant, manager, out.path)
    if out.kind == "file" and not (is_read and old or options.force) then
      errors.raise("%s: exists, and is no variant; replace it with --force", operands[2])
    end
    local dropped = Overrides.dropped(is_read and old or {}, variant)
    link = name_of_base(manager, subject.split(operands[1]), found, out)
      .. link:sub(#found.name + 1)
    variant["$prefab"] = link
    codec.save(operands[2], variant)
    output.line(("%s: a variant of %s"):format(operands[2], link))
    if dropped[1] then
      local message = "warning: %s: dropped what it overrode before: %s; to keep that, give all "
        .. "the overrides again, or use resource edit"
      output.complain(message:format(operands[2], table.concat(dropped, " ")))
    end
    return 0
  end,
}
