Saved = Saved or { 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17 }
Saved[17], _G.Old = nil
Atlas["caves"].en = { Saved, #Saved, Saved[3] }
tile({ id = "grass" })
tile { id = "rock", Atlas.caves }
