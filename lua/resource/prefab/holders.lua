-- The tables of resolved prefabs that have an entity somewhere below them.

---@type table<table, true>
local holders = setmetatable({}, { __mode = "k" })

return holders
