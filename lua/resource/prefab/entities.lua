-- Which tables are entities: the path of each one's prefab, or `true` if it has none.
--
-- The values lead nowhere, so that an entity is collected even on a Lua without ephemerons.

---@type table<table, string|true>
local entities = setmetatable({}, { __mode = "k" })

return entities
