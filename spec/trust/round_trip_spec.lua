local decoder = require "decoder"
local exact = require "exact"
local generate = require "generate"
local resource = require "resource"

local MAKE = { null = resource.null, blob = resource.blob, reference = resource.proxy }

--- An equal table whose keys were added in another order, and which shares no subtree.
local function rebuilt(value)
  if type(value) ~= "table" then
    return value
  end
  local keys, result = exact.keys(value), {}
  for position = #keys, 1, -1 do
    result[keys[position]] = rebuilt(value[keys[position]])
  end
  return result
end

describe("any value", function()
  for _, syntax in ipairs({ "binary", "json", "lua" }) do
    it("comes back from " .. syntax .. ", and equal values give equal bytes", function()
      generate.for_seeds(150, syntax, function(random)
        for _, value in ipairs({ random:table(), random:scalar() or 0 }) do
          local bytes = resource.encode(value, syntax)
          exact.same(value, resource.decode(bytes, syntax))
          assert(resource.encode(rebuilt(value), syntax) == bytes, "the bytes differ")
        end
      end)
    end)
  end

  it("is read from the Lua text by Lua itself", function()
    generate.for_seeds(150, "lua", function(random)
      local value = random:table()
      local text = "local null = ...\n" .. resource.encode(value, "lua")
      exact.same(resource.decode(resource.encode(value, "lua"), "lua"), value)
      local evaluated = assert((loadstring or load)(text))(resource.null)
      -- Lua knows nothing of markers, so data that looks like one keeps its escape.
      -- Lua 5.1 keeps one constant for both 0 and -0.
      local has_both_zeros = _VERSION == "Lua 5.1" and not jit and text:find("%-0%.0%f[%D]")
      if not (text:find('"$$', 1, true) or has_both_zeros) then
        exact.same(value, evaluated)
      end
    end)
  end)

  it("is written as text that holds no control character", function()
    for _, syntax in ipairs({ "json", "lua" }) do
      generate.for_seeds(100, syntax, function(random)
        local text = resource.encode(random:table(), syntax)
        assert(not text:gsub("\n", ""):find("%c"), "an ASCII control character")
        assert(not text:find("\194[\128-\159]"), "a C1 control character")
        assert(not text:find("\226\128[\168-\174]"), "a line separator or a change of direction")
        assert(not (utf8 and not utf8.len(text)), "not UTF-8")
      end)
    end
  end)

  it("is read alike by a decoder written from docs/format.md", function()
    generate.for_seeds(150, "binary", function(random)
      local value = random:table()
      value.link = resource.proxy("other.json")
      local decoded, seen = decoder.decode(resource.encode(value), MAKE)
      exact.same(value, decoded)
      for plain, order in next, seen.orders do
        exact.same(exact.keys(plain), order)
      end
    end)
  end)
end)

describe("any path", function()
  it("prints as text that leads back to its proxy", function()
    local manager = resource.new()
    local bytes
    manager.mount({
      read = function()
        return bytes
      end,
    })
    generate.for_seeds(300, "binary", function(random)
      local keys, value = {}, { found = true }
      for depth = random:int(1, 5), 1, -1 do
        keys[depth] = random:key()
        value = { [keys[depth]] = value }
      end
      bytes = manager.encode(value)
      local proxy = manager.proxy("some dir/é.res")
      manager.unload(proxy)
      for depth = 1, #keys do
        proxy = proxy[keys[depth]]
      end
      local path = tostring(proxy)
      assert(not path:find("%c") and rawequal(proxy, manager.proxy(path)), path)
      manager.unload(proxy)
      assert(manager.proxy(path).found, path)
    end)
    manager.close()
  end)
end)
