local exact = require "exact"
local generate = require "generate"
local module = require "resource"

local null = module.null

-- Few keys, so that changes meet them, and those that overrides could misread.
local WORDS = { "a", "b", "c", "1", "2", "3", "07", "$set", "$remove", "$ref", "a.b" }

local function any_key(random)
  local kind = random.syntax == "json" and 1 or random:int(1, 8)
  return kind <= 5 and random:pick(WORDS) or random:pick({ 0, 1, 2, 3, 4, 1001, 0.5, true })
end

local function any_scalar(random)
  local scalar = random:scalar()
  return scalar ~= nil and type(scalar) ~= "userdata" and scalar or random:pick({ false, null })
end

--- A small list or record, in which `leaf` may put values of its own.
local function any_table(random, depth, leaf)
  local result, is_list = {}, random:int(1, 3) == 1
  for position = 1, random:int(0, 4) do
    local value = leaf and leaf()
      or depth > 0 and random:int(1, 2) == 1 and any_table(random, depth - 1, leaf)
      or any_scalar(random)
    result[is_list and position or any_key(random)] = value
  end
  return result
end

local function any_value(random)
  return random:int(1, 2) == 1 and any_table(random, 1) or any_scalar(random)
end

--- A manager whose files are the entries of the table that comes with it.
local function in_memory()
  local resource, bytes = module.new(), {}
  resource.mount({
    read = function(name)
      return bytes[name]
    end,
  })
  return resource, bytes
end

describe("patch", function()
  local function is_table(value)
    return type(value) == "table"
  end

  local function any_changes(random, tree, has_operators)
    local changes, set, removed = {}, {}, {}
    for _, key in ipairs((exact.keys(tree))) do
      local kind, old = random:int(1, 9), tree[key]
      if kind == 1 then
        removed[#removed + 1] = key
      elseif kind == 2 then
        set[key] = any_value(random)
      elseif kind <= 6 and key ~= "$set" and key ~= "$remove" then
        changes[key] = is_table(old) and any_changes(random, old, has_operators)
          or any_scalar(random)
      end
    end
    local key, kind = any_key(random), random:int(1, 12)
    if kind <= 3 then
      set[key] = any_value(random)
    elseif kind == 4 and key ~= "$set" and key ~= "$remove" then
      changes[key] = random:pick({ 1, {}, null })
    end
    if has_operators then
      changes["$set"], changes["$remove"] = next(set) ~= nil and set or nil, removed[1] and removed
    end
    return changes
  end

  --- Changes `tree` by the documented rules, and raises where they refuse.
  local function model(tree, changes)
    local is_taken = {}
    for key, value in pairs(changes) do
      if key ~= "$set" and key ~= "$remove" then
        local old = tree[key]
        assert(old ~= nil and (old == null or value == null or is_table(old) == is_table(value)))
        tree[key], is_taken[key] = is_table(old) and value ~= null and model(old, value) or value, 1
      end
    end
    for key, value in pairs(changes["$set"] or {}) do
      assert(not is_taken[key])
      tree[key], is_taken[key] = value, true
    end
    local removed, numbers = module.copy(changes["$remove"] or {}), 0
    for key in pairs(tree) do
      numbers = numbers + (type(key) == "number" and 1 or 0)
    end
    local length = module.len(tree)
    for position = #removed, 1, -1 do
      local key = removed[position]
      assert(not is_taken[key])
      tree[key] = nil
      for moved = numbers == length and type(key) == "number" and key or length + 1, length do
        tree[moved] = tree[moved + 1]
      end
    end
    return tree
  end

  it("agrees with a naive model, on proxies, on tables and on mixes of the two", function()
    local resource, bytes = in_memory()
    local accepted, refused = 0, 0
    generate.for_seeds(250, "binary", function(random)
      local expected = any_table(random, 3)
      bytes["a.res"] = resource.encode(expected)
      resource.unload "a.res"
      local proxy, original = resource.proxy "a.res", module.copy(expected)
      local values = { proxy, module.copy(expected) }
      for round = 1, 4 do
        local changes = any_changes(random, expected, round % 2 == 0)
        local given = module.copy(changes)
        local is_valid, modelled = pcall(model, module.copy(expected), module.copy(changes))
        expected = is_valid and modelled or expected
        for position, value in ipairs(values) do
          local is_ok, result = pcall(resource.patch, value, given)
          assert(is_ok == is_valid, is_ok and "accepted" or result)
          values[position] = is_ok and result or value
          exact.same(expected, resource.copy(values[position]))
        end
        exact.same(changes, given)
        accepted, refused = accepted + (is_valid and 1 or 0), refused + (is_valid and 0 or 1)
      end
      exact.same(original, resource.copy(proxy))
    end)
    assert.is_true(accepted > 100 and refused > 20)
  end)
end)

describe("any edited entity", function()
  --- Makes one change somewhere below `level`, as a game or an editor would.
  local function edit(random, resource, level, spawn)
    local keys, length = exact.keys(level)
    local key = keys[1] ~= nil and random:pick(keys)
    local kind, old = random:int(1, 12), level[key]
    local is_list = random.syntax == "json" and length > 0
    if kind <= 6 and (resource.is_proxy(old) or type(old) == "table") then
      level[key] = resource.patch(old, {})
      edit(random, resource, level[key], spawn)
    elseif kind == 7 and old ~= nil and is_list then
      table.remove(level, key)
    elseif kind == 7 and old ~= nil then
      level[key] = nil
    else
      key = kind <= 10 and old ~= nil and key or is_list and length + 1 or any_key(random)
      level[key] = random:int(1, 5) == 1 and spawn() or any_value(random)
    end
  end

  --- The prefab of every entity below `level`, at its keys. One with a component whose name is a
  --- decimal may have to be written as data.
  local function origins(level)
    local is_spelt = level["1"] == nil and level["2"] == nil and level["3"] == nil
    local found = { prefab = is_spelt and module.prefab_of(level) or nil }
    for key, value in pairs(level) do
      found[key] = type(value) == "table" and not module.is_proxy(value) and origins(value) or nil
    end
    return next(found) ~= nil and found or nil
  end

  local function check(random, extension)
    local resource, bytes = in_memory()
    local names = {}
    local function save(name, tree)
      bytes[name] = resource.encode(tree, random.syntax)
      resource.unload(name)
    end
    local function spawn()
      return resource.instantiate(random:pick(names))
    end
    for position = 1, 2 do
      local name = "base" .. position .. extension
      local base = any_table(random, 3, function()
        return names[1] and random:int(1, 6) == 1 and { ["$prefab"] = names[1] }
      end)
      save(name, base)
      names[position] = name
    end
    for position = 3, 6 do
      local entity, name = spawn(), "variant" .. position .. extension
      for _ = 1, random:int(0, 6) do
        edit(random, resource, entity, spawn)
      end
      local expected, children = resource.copy(entity), origins(entity) or {}
      exact.same(expected, resource.copy(resource.instantiate(resource.to_prefab(entity))))
      -- The last is saved over a prefab that it may have come from.
      name = position == 6 and random:pick(names) or name
      local variant = resource.to_prefab(entity, { as = name })
      save(name, variant)
      local rebuilt = resource.instantiate(name)
      exact.same(expected, resource.copy(rebuilt))
      assert.same({ ["$prefab"] = name }, resource.to_prefab(rebuilt))
      if position < 6 and random.syntax == "json" then
        local kept = origins(rebuilt) or {}
        children.prefab, kept.prefab = nil, nil
        exact.same(children, kept)
      end
      names[position] = name
    end
  end

  for syntax, extension in pairs({ json = ".prefab", lua = ".lua", binary = ".res" }) do
    it("is rebuilt by its to_prefab, saved in " .. syntax, function()
      generate.for_seeds(60, syntax, function(random)
        check(random, extension)
      end)
    end)
  end
end)
