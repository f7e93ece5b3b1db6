-- a comment
local base <const> = { hp = 0x1p4, [1.5] = -math.huge, [true] = 0/0 }
local name = [==[
long]==] --[[ another ]]
return { base, name; 'a\z  \x41\u{e9}\065\n', 1e-3, -9223372036854775808, nil, null,
  ["a b"] = { ["$ref"] = "./b.lua:c.1" }, bytes = { ["$blob"] = "d.bin" }, { ["$$ref"] = "" } }
