-- Parsed, never run.
local COMMON, RARE = "common", "rare"

return {
  axe = { name = "Notched axe", rarity = COMMON, price = 40, stats = { atk = 7, speed = 0.8 } },
  bow = { name = "Yew bow", rarity = COMMON, price = 55, stats = { atk = 5, speed = 1.2 } },
  staff = { name = "Ember staff", rarity = RARE, price = 300, stats = { atk = 9, speed = 0.6 } },
}
