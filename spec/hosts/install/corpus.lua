-- Usage: lua corpus.lua FOLDER, which it changes.
-- Every data file reads the same through `get` and `rows` as through `copy`, from source and from a
-- pack, and follows a reload in place.

-- Some LuaJITs miscompile `pairs`.
if jit then
  jit.off(true, true)
end

local resource = require "resource"

local IS_DATA = {}
for extension in ("json ldtk gltf tmj tsj lua toml yaml csv xlsx png"):gmatch("%S+") do
  IS_DATA[extension] = true
end

local function is_plain(value)
  return type(value) == "table" and getmetatable(value) == nil
end

local function expect_same(expected, actual, place)
  if not is_plain(expected) then
    local is_same = expected == actual or expected ~= expected and actual ~= actual
    return assert(is_same and tostring(expected) == tostring(actual), place)
  end
  assert(is_plain(actual), place)
  for key, value in pairs(expected) do
    expect_same(value, actual[key], place)
  end
  for key in pairs(actual) do
    assert(expected[key] ~= nil, place)
  end
end

local function tables_in(tree, list)
  list[#list + 1] = tree
  for _, value in resource.pairs(tree) do
    if is_plain(value) then
      tables_in(value, list)
    end
  end
  return list
end

--- Changes every string and boolean, and gives each table one more key.
local function edit(tree)
  for _, level in ipairs(tables_in(tree, {})) do
    for key, value in pairs(level) do
      if type(value) == "string" then
        level[key] = value .. "!"
      elseif type(value) == "boolean" then
        level[key] = not value
      end
    end
    level["new key"] = 1
  end
  return tree
end

--- Returns whether the file has a table that this Lua can hold.
local function check(manager, folder, name)
  local is_read, expected = pcall(manager.copy, manager.proxy(name))
  if not is_read then
    local _, message = pcall(manager.get, name)
    assert(message:gsub("^.-%.lua:%d+: ", "") == expected:gsub("^.-%.lua:%d+: ", ""), message)
    assert(expected:find("2^53", 1, true) or expected:find("must be a table", 1, true), expected)
    return false
  end
  local rows = {}
  for key, row in manager.pairs(manager.rows(name)) do
    rows[key] = row
  end
  expect_same(expected, rows, name .. " through rows")
  local live = manager.get(name)
  expect_same(expected, live, name .. " through get")
  for key, row in pairs(rows) do
    assert(not is_plain(row) or rawequal(row, live[key]), name .. " has two tables for a row")
  end

  local before = tables_in(live, {})
  manager.save(folder .. "/edited.res", edit(expected))
  assert(os.rename(folder .. "/edited.res", folder .. "/" .. name))
  assert(manager.reload(name))
  expect_same(expected, live, name .. " after a reload")
  for position, level in ipairs(tables_in(live, {})) do
    assert(rawequal(level, before[position]), name .. " has a new table after a reload")
  end
  manager.unload(name)
  return true
end

local function new_manager()
  local manager = resource.new()
  manager.register("png", { syntax = "image" })
  return manager
end

local source = ...
local packed, scout, names, others = source .. "-packed", new_manager(), {}, {}
scout.mount(source)
for _, name in ipairs(scout.list()) do
  -- A file whose root is a bare value cannot be packed.
  local is_data = IS_DATA[name:match("[^.]*$")]
  names[#names + 1] = is_data and name or nil
  others[#others + 1] = not (is_data and pcall(scout.load, name)) and "/" .. name or nil
end
scout.close()
assert(scout.pack(source, packed, { copy = others }))

for _, folder in ipairs({ source, packed }) do
  local manager, count = new_manager(), 0
  manager.mount(folder)
  for _, name in ipairs(names) do
    count = count + (check(manager, folder, name) and 1 or 0)
  end
  assert(count > #names * 0.9)
  io.write(("%d of %d files; "):format(count, #names))
end
print "the same"
