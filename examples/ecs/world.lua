-- Which entities have which component. It makes none: only `instantiate` does.

local resource = require "resource"

local world = {}

---@type table<string, table[]> In the order in which they were made.
local members = {}

---Has the world list every entity with the component `key`, from `instantiate` until `destroy`.
---@param key string
---@param init? fun(data: any, entity: table): any
function world.track(key, init)
  local list = {}
  members[key] = list
  resource.component(key, {
    init = function(data, entity)
      local value = init and init(data, entity)
      list[#list + 1] = entity
      return value
    end,
    delete = function(_, entity)
      for position = #list, 1, -1 do
        if list[position] == entity then
          table.remove(list, position)
        end
      end
    end,
  })
end

---A list of its own, so that a system may make and destroy entities while it walks.
---@param key string
---@return table[]
function world.with(key)
  return { resource.unpack(members[key]) }
end

return world
