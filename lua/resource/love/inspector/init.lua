-- Puts the inspector between LÖVE and the game. It takes the pointer while that is over it, and
-- the keyboard while a field is being typed in. All else goes on to the game.

local Roster = require "resource.love.inspector.roster"
local assets = require "resource.love.assets"
local hooks = require "resource.love.hooks"

local keyboard, mouse = love.keyboard, love.mouse
local is_key_down = keyboard.isDown

local api ---@type resource
local roster ---@type resource.Roster
local toggle_key ---@type string
local panel ---@type resource.Panel Made when it is first opened.
local is_open = false

---The keys and buttons whose press the game did not get, so that it gets no release either.
local is_taken = {}

---Overrides one of LÖVE's switches for as long as it is wanted, and then puts it back.
---@param get fun(): boolean
---@param set fun(value: boolean)
---@param value boolean
---@return fun(is_wanted: boolean)
local function override(get, set, value)
  local original
  return function(is_wanted)
    if is_wanted and original == nil then
      original = get()
      set(value)
    elseif not is_wanted and original ~= nil then
      set(original)
      original = nil
    end
  end
end

local show_pointer = override(mouse.isVisible, mouse.setVisible, true)
local free_pointer = override(mouse.getRelativeMode, mouse.setRelativeMode, false)
local repeat_keys = override(keyboard.hasKeyRepeat, keyboard.setKeyRepeat, true)
local send_text = override(keyboard.hasTextInput, keyboard.setTextInput, true)

---@return boolean
local function has_keyboard()
  return is_open and panel.ui.field ~= nil
end

---@return boolean
local function has_pointer()
  return is_open and (panel.ui.press or panel.ui:under_pointer()) ~= nil
end

local function toggle()
  panel = panel or require("resource.love.inspector.panel").new(api, roster, toggle_key)
  is_open = not is_open
  panel.ui.field, panel.ui.press, panel.ui.regions = nil, nil, {}
  if is_open then
    panel.ui:move(mouse.getPosition())
    panel:turn_to(panel.page)
  end
end

---@param action function
---@param ... any
local function act(action, ...)
  panel:attempt(action, ...)
  panel:invalidate()
end

---Each returns whether it has taken the event.
---@type table<string, fun(...): boolean?>
local HANDLERS = {}

function HANDLERS.keypressed(key, _, is_repeat)
  local is_shortcut = is_open and is_key_down("lctrl", "rctrl", "lgui", "rgui")
  if key == toggle_key and not (has_keyboard() and #key == 1) then
    if not is_repeat then
      toggle()
    end
  elseif is_shortcut and key == "s" then
    if has_keyboard() then
      act(panel.ui.key, panel.ui, "return")
    end
    act(panel.save, panel)
  elseif has_keyboard() then
    act(panel.ui.key, panel.ui, key, is_shortcut)
  else
    return is_repeat and is_taken[key]
  end
  is_taken[key] = is_taken[key] or not is_repeat
  return true
end

function HANDLERS.keyreleased(key)
  local was_taken = is_taken[key]
  is_taken[key] = nil
  return was_taken
end

function HANDLERS.textinput(text)
  if has_keyboard() then
    act(panel.ui.field.type, panel.ui.field, text)
    return true
  end
  return is_taken[text]
end

function HANDLERS.mousemoved(x, y)
  if is_open then
    panel.ui.is_fine = is_key_down("lshift", "rshift")
    panel:attempt(panel.ui.move, panel.ui, x, y)
  end
  return is_open and panel.ui.press ~= nil
end

function HANDLERS.mousepressed(x, y, button)
  HANDLERS.mousemoved(x, y)
  is_taken[button] = has_pointer()
  if is_open and button == 1 then
    act(panel.ui.push, panel.ui)
  end
  return is_taken[button]
end

function HANDLERS.mousereleased(_, _, button)
  if is_open and button == 1 then
    act(panel.ui.release, panel.ui)
  end
  return HANDLERS.keyreleased(button)
end

function HANDLERS.wheelmoved(_, steps)
  local reactions = is_open and panel.ui:under_pointer("wheel")
  if reactions and reactions.wheel then
    reactions.wheel(steps)
  end
  return has_pointer()
end

local function draw()
  if is_open then
    panel:draw()
  end
  show_pointer(is_open)
  free_pointer(is_open)
  repeat_keys(has_keyboard())
  send_text(has_keyboard())
end

---@param given_api resource
---@param key string
return function(given_api, key)
  toggle_key = key
  if api then
    return
  end
  api, roster = given_api, Roster.new(assets.manager_of(given_api))
  for event, handler in next, HANDLERS do
    hooks.unless(love.handlers, event, handler)
  end
  hooks.unless(keyboard, "isDown", has_keyboard, false)
  hooks.unless(keyboard, "isScancodeDown", has_keyboard, false)
  hooks.unless(mouse, "isDown", function()
    return is_taken[1] or is_taken[2] or is_taken[3]
  end, false)
  hooks.before(love.graphics, "present", draw)
end
