-- Joins in the game's frames without any call of the game's. A game replaces `love.update` and
-- `love.draw` as it likes, and may have its own `love.run`, but that still pumps and presents.

local hooks = {}

---Has `work` called before each call of `module[name]`.
---@param module table
---@param name string
---@param work fun()
function hooks.before(module, name, work)
  local original = module[name]
  module[name] = function(...)
    work()
    return original(...)
  end
end

---Has `module[name]` return `instead`, and do nothing, when `test` holds for its arguments.
---@param module table
---@param name string
---@param test fun(...): any
---@param instead? any
function hooks.unless(module, name, test, instead)
  local original = module[name]
  module[name] = function(...)
    if test(...) then
      return instead
    end
    return original(...)
  end
end

return hooks
