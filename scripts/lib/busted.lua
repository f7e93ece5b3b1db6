-- The `busted` command is tied to one interpreter; this file runs on whichever is given it.

-- Some LuaJITs miscompile loops over `pairs`, as `lua/resource/modules.lua` explains. The library
-- looks after itself; busted and the specs are interpreted, unless a spec asks otherwise.
if jit then
  local function interpreted(load)
    return function(name, ...)
      local chunk, message = load(name, ...)
      if type(chunk) == "function" and not (name .. "."):find("^resource%.") then
        jit.off(chunk, true)
      end
      return chunk, message
    end
  end
  _G.loadfile, package.loaders[2] = interpreted(loadfile), interpreted(package.loaders[2])
end

require("busted.runner")({ standalone = false })
