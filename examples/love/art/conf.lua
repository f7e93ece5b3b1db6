function love.conf(t)
  for module in pairs(t.modules) do
    t.modules[module] = module == "image"
      or module == "math"
      or module == "data"
      or module == "event"
  end
end
