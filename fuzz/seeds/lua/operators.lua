local MINUTE <const>, Kind = 60, { fire = 1, ice = 2 }
do
  local t = { [Kind.fire] = { wait = 2 * MINUTE // 7 % 5, mask = ~1 << 3 | 4 & 5 ~ 6 >> 1 } }
  t[#t + 1] = { name = "ice " .. 2.5 .. 1, far = 2 ^ -3 <= inf and not nan or nil, t[1] }
  t[1].link, t.same = { ["$ref"] = ":2" }, t[1] == t[2]
  return t
end
