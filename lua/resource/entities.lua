-- Which tables are entities, and so are never merged or copied as data. Each has the path of its
-- prefab, or `true` if it has none.
--
-- The values lead nowhere, so that an entity is collected even on a Lua without ephemerons.

---@type table<table, string|true>
local entities = setmetatable({}, { __mode = "k" })

return entities
