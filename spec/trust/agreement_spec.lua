-- Reads a proxy and the plain table side by side, while the file is cooled, evicted and reloaded.

local exact = require "exact"
local generate = require "generate"
local resource = require "resource"

local same = exact.same

local function pack(...)
  return { n = select("#", ...), ... }
end

local Walk = {}
Walk.__index = Walk

--- Checks one value that was read. A subtree joins those that are held and read later.
function Walk:expect(expected, actual)
  if type(expected) ~= "table" then
    return same(expected, actual)
  end
  assert(resource.is_proxy(actual), "a subtree is no proxy")
  assert(rawequal(actual, self.manager.proxy(tostring(actual))), "a path has two proxies")
  self.held[self.random:int(2, math.min(#self.held + 1, 12))] = { expected, actual }
end

--- Now and then, does something to the file that no read should notice.
function Walk:disturb(one_in)
  local choice, manager, root = self.random:int(1, 5 * one_in), self.manager, self.held[1][2]
  if choice == 1 then
    manager.unload(root)
  elseif choice == 2 then
    assert(manager.reload(root))
  elseif choice <= 4 then
    manager.update(self.random:pick({ 0.5, 3, 3, 400 }))
  elseif choice == 5 then
    collectgarbage("step", 200)
  end
end

--- Checks that an iterator gives the first `count` of `keys` with their values, and no more.
function Walk:iterate(plain, keys, count, ...)
  local position = 0
  for key, value in ... do
    position = position + 1
    same(keys[position], key)
    self:expect(plain[key], value)
    self:disturb(40)
  end
  same(count, position)
end

local READS = {}

function READS.present(walk, plain, proxy, keys)
  for _ = 1, math.min(#keys, 20) do
    local key = walk.random:pick(keys)
    walk:expect(plain[key], proxy[key])
  end
end

function READS.any_key(walk, plain, proxy, _, length)
  for _, key in ipairs({ 0, length + 1, 1.0, 1.5, "1", 0 / 0, {}, print, 2 ^ 32 + 1, math.huge }) do
    walk:expect(plain[key], proxy[key])
  end
  local key = walk.random:key()
  walk:expect(plain[key], proxy[key])
  same(nil, proxy[nil])
end

function READS.length(_, plain, proxy, _, length)
  same({ length, length, length }, { #proxy, resource.len(proxy), resource.len(plain) })
end

function READS.pairs(walk, plain, proxy, keys)
  walk:iterate(plain, keys, #keys, (_VERSION == "Lua 5.1" and resource.pairs or pairs)(proxy))
end

function READS.ipairs(walk, plain, proxy, keys, length)
  walk:iterate(plain, keys, length, (_VERSION == "Lua 5.1" and resource.ipairs or ipairs)(proxy))
end

function READS.next(walk, plain, proxy, keys)
  local position = walk.random:int(0, #keys)
  local key, value = resource.next(proxy, keys[position])
  same(keys[position + 1], key)
  walk:expect(plain[key], value)
  same(key, (resource.next(plain, keys[position])))
end

function READS.nested_pairs(walk, plain, proxy, keys)
  local position = 0
  for key in resource.pairs(proxy) do
    position = position + 1
    same(keys[position], key)
    if position % 30 == 1 then
      walk:iterate(plain, keys, #keys, resource.next, proxy)
    end
  end
  same(#keys, position)
end

function READS.unpack(walk, plain, proxy, _, length)
  local first, last = walk.random:int(-1, 3), walk.random:int(0, length + 2)
  local values = pack(resource.unpack(proxy, first, last))
  same(math.max(last - first + 1, 0), values.n)
  for position = 1, values.n do
    walk:expect(plain[first + position - 1], values[position])
  end
  same(length, select("#", resource.unpack(proxy)))
end

function READS.whole(walk, plain, proxy)
  same(plain, resource.copy(proxy))
  same(plain, walk.manager.plain(proxy))
  assert(resource.encode(plain) == resource.encode(proxy), "the bytes differ")
end

local READ_NAMES = exact.keys(READS)

local function identity(tree)
  return tree
end

describe("a proxy agrees with its plain table under every read", function()
  for _, case in ipairs({
    { "of a binary file", "binary", {} },
    { "of a JSON file", "json", { syntax = "json" } },
    { "of what a build made", "lua", { syntax = "lua", build = identity } },
    { "of what a loader made", "binary", { load = identity } },
  }) do
    local syntax, spec = case[2], case[3]

    it(case[1], function()
      generate.for_seeds(30, syntax, function(random)
        local value = random:table()
        local bytes, manager = resource.encode(value, syntax), resource.new({ threads = 0 })
        manager.register("data", spec)
        manager.mount({
          read = function()
            return bytes
          end,
        })
        local held = { { value, manager.proxy("any.data") } }
        local walk = setmetatable({ random = random, manager = manager, held = held }, Walk)
        for _ = 1, 50 do
          local pair = random:pick(held)
          READS[random:pick(READ_NAMES)](walk, pair[1], pair[2], exact.keys(pair[1]))
          walk:disturb(2)
        end
        manager.close()
      end)
    end)
  end
end)
