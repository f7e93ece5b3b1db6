-- A pretend engine: textures are handles that must be freed exactly once, and materials take them.

local engine = {}

--- Registers the types `tex` and `mat`. Both are JSON; the key `"raise"` makes a loader raise.
function engine.new(resource, texture_spec)
  local self = { alive = 0, log = {}, loads = {} }

  local function make(name, fields)
    self.alive, self.loads[name] = self.alive + 1, (self.loads[name] or 0) + 1
    return resource.opaque(fields)
  end

  local function free(loaded, name)
    assert(not loaded.handle.is_freed, "freed twice")
    loaded.handle.is_freed, self.alive = true, self.alive - 1
    self.log[#self.log + 1] = name
  end

  local texture = {
    syntax = "json",
    load = function(tree, name)
      assert(not tree.raise, tree.raise)
      return { handle = make(name, { color = tree.color }), size = tree.size }
    end,
    unload = free,
  }
  for key, value in pairs(texture_spec or {}) do
    texture[key] = value
  end
  resource.register("tex", texture)

  resource.register("mat", {
    syntax = "json",
    load = function(tree, name)
      assert(not tree.raise, tree.raise)
      local taken = {}
      for position, used in ipairs(tree.uses) do
        taken[position] = used.handle
        assert(taken[position].color ~= "ugly", "ugly texture")
      end
      return { handle = make(name, { taken = taken }) }
    end,
    unload = free,
  })
  return self
end

function engine.texture(color)
  return ('{ "color": "%s", "size": { "width": %d } }'):format(color, #color)
end

function engine.material(...)
  local uses = {}
  for position, name in ipairs({ ... }) do
    uses[position] = ('{ "$ref": "%s" }'):format(name)
  end
  return '{ "uses": [' .. table.concat(uses, ", ") .. "] }"
end

return engine
