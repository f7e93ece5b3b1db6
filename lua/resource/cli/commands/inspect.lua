local core = require "resource.tools.native"
local errors = require "resource.errors"
local output = require "resource.cli.output"
local subject = require "resource.cli.subject"
local usage = require "resource.cli.usage"

local count = output.count

local DEPTH, MAX_DEPTH = 3, 200

-- Of each subtree's parts, only the largest are shown.
local MOST_SHOWN = 10

---@param bytes integer
---@param total integer
---@param label string
local function row(bytes, total, label)
  output.line(("%13s %5.1f%%  %s"):format(count(bytes), 100 * bytes / total, label))
end

---@param sizes table
local function show_kinds(sizes)
  local kinds = {
    { sizes.table_bytes, count(sizes.tables, "table") .. ", " .. count(sizes.values, "value") },
    { sizes.key_bytes, count(sizes.key_lists, "key list") },
    { sizes.string_bytes, count(sizes.strings, "shared string") },
    { sizes.link_bytes, count(sizes.links, "link") },
    { sizes.blob_bytes, count(sizes.blobs, "blob") },
    { sizes.body_bytes - sizes.root.bytes, "directory, indexes and padding" },
    { sizes.bytes - sizes.body_bytes, "header and checksums" },
  }
  for _, kind in ipairs(kinds) do
    row(kind[1], sizes.bytes, kind[2])
  end
end

---@param share table
---@param path string
---@param total integer
local function show_parts(share, path, total)
  local rest = 0
  for position, part in ipairs(share) do
    if position > MOST_SHOWN then
      rest = rest + part.bytes
    elseif part.bytes > 0 then
      local own = path .. ((path == "" or part.key:find("^%[")) and "" or ".") .. part.key
      row(part.bytes, total, own)
      show_parts(part, own, total)
    end
  end
  if rest > 0 then
    local others = count(#share - MOST_SHOWN, "more key")
    row(rest, total, path == "" and "(" .. others .. ")" or ("%s (%s)"):format(path, others))
  end
end

---@type resource.Command
return {
  name = "inspect",
  operands = "FILE",
  summary = "show a file's version, its counts, and where its bytes go",
  details = [[
Verifies a binary file, and shows its version, its counts and the bytes of each subtree.
A source file is shown as pack would write it. What several subtrees share counts for the first.
"*" stands for all entries of a list or of a wide table.
]],
  options = { { name = "depth", value = "N", help = "how many levels to show; 3 by default" } },
  run = function(manager, operands, options)
    local depth = tonumber((options.depth or tostring(DEPTH)):match("^%d+$") or "")
    if not depth then
      usage.refuse("--depth must be a whole number, not %s", errors.show(options.depth))
    elseif select(2, subject.split(operands[1])) ~= "" then
      usage.refuse("inspect takes a whole file, without keys")
    end
    local store = subject.stored((subject.open(manager, operands[1])))
    local sizes, cause = core.sizes(store, math.min(depth or DEPTH, MAX_DEPTH))
    if not sizes then
      errors.raise("%s: %s", operands[1], cause)
    end
    output.line(operands[1] .. (sizes.is_stored and "" or ", as pack would write it"))
    output.line(
      ("format version %d, %s, content id %s%s"):format(
        sizes.version,
        count(sizes.bytes, "byte"),
        sizes.content_id,
        sizes.is_built and ", built" or ""
      )
    )
    output.raw("\nBytes by kind\n")
    show_kinds(sizes)
    if sizes.root[1] then
      output.raw("\nBytes by subtree\n")
      show_parts(sizes.root, "", sizes.bytes)
    end
    return 0
  end,
}
