function love.conf(t)
  t.identity = "resource-spec"
  t.window.width, t.window.height, t.window.vsync = 64, 64, 0
  t.modules.joystick = false
  for module in (os.getenv("WITHOUT") or ""):gmatch("%S+") do
    t.modules[module] = false
  end
  if os.getenv("LATE_WINDOW") then
    t.window = nil
  end
end
