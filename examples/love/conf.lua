function love.conf(t)
  t.identity = "resource-islands"
  t.window.title = "Islands"
  t.window.width, t.window.height = 1280, 720
  t.window.resizable = true
end
