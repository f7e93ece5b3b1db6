-- Keeps the library's loops over tables from a LuaJIT that miscompiles them. See `modules.lua`.

local jit = package.loaded.jit

-- The game's hot loops run through these. `make lint` sees that none uses `next` or `pairs`.
local IS_COMPILED = {
  ["resource.callbacks"] = true,
  ["resource.forward"] = true,
  ["resource.globals"] = true,
  ["resource.iteration"] = true,
  ["resource.loops"] = true,
  ["resource.proxies"] = true,
  ["resource.steps"] = true,
  ["resource.wide_pairs"] = true,
}

---Chunks that are yet to be marked as interpreted, which LuaJIT refuses within a finalizer.
local unmarked = {}

---Marks a module's chunk, and any that could not be marked before.
---@param name? string
---@param chunk? function
return function(name, chunk)
  if chunk and not IS_COMPILED[name] then
    unmarked[#unmarked + 1] = chunk
  end
  while unmarked[1] and pcall(jit.off, unmarked[#unmarked], true) do
    unmarked[#unmarked] = nil
  end
end
