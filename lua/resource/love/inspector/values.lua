-- A table as rows that fold, in which numbers, strings and booleans can be changed.

local Draft = require "resource.love.inspector.draft"
local core = require "resource.native"
local entities = require "resource.entities"
local iteration = require "resource.iteration"
local paint = require "resource.love.inspector.paint"
local proxies = require "resource.proxies"
local references = require "resource.references"

local values = {}

---@class resource.ValueTree
---@field panel resource.Panel
---@field draft resource.Draft
---@field shown table<string, integer> How many entries each table shows, if not the default.
---@field open_depth integer Tables down to this depth start open.

local PAGE, INDENT, PIXELS_PER_STEP = 100, 14, 4

---@param value any
---@return string
function values.show(value)
  local kind = type(value)
  return kind == "number" and ("%.7g"):format(value)
    or (kind == "string" or kind == "boolean") and tostring(value)
    or rawequal(value, core.null) and "null"
    or kind == "userdata" and select(2, pcall(tostring, value)):gsub(": 0x%x+$", "")
    or kind
end

---A drag changes the second digit, and keeps a whole number whole unless it is fine.
---@param start number
---@param pixels number
---@param is_fine? boolean
---@return number
local function dragged(start, pixels, is_fine)
  local step = start == 0 and 1 or 10 ^ (math.floor(math.log10(math.abs(start))) - 1)
  step = (start % 1 == 0 and math.max(step, 1) or step) / (is_fine and 10 or 1)
  local moved = start + math.floor(pixels / PIXELS_PER_STEP + 0.5) * step
  return math.abs(moved) < step / 1e6 and 0 or tonumber(("%.12g"):format(moved)) or start
end

---@param tree resource.ValueTree
---@param keys any[]
---@param value number|string|boolean
---@return resource.Reactions
local function reactions_of(tree, keys, value)
  local ui, draft = tree.panel.ui, tree.draft
  local text = type(value) == "number" and ("%.14g"):format(value) or tostring(value)
  local function accept(typed)
    local new = type(value) == "string" and typed or tonumber(typed)
    -- Infinity and NaN fail the comparison.
    local is_valid = type(new) == "string" or new ~= nil and new - new == 0
    if is_valid and typed ~= text then
      draft:set(keys, value, new)
    end
    return is_valid
  end
  local reactions = {}
  function reactions.click()
    if type(value) == "boolean" then
      draft:set(keys, value, not value)
    else
      ui:focus(Draft.id_of(keys), text, accept)
    end
  end
  if type(value) == "number" and value - value == 0 then
    function reactions.drag(right)
      draft:set(keys, value, dragged(value, right, ui.is_fine))
    end
  end
  return reactions
end

---@param tree resource.ValueTree
---@param keys any[]
---@param value any
---@param box resource.Box
local function draw_editable(tree, keys, value, box)
  local id, ui, draft = Draft.id_of(keys), tree.panel.ui, tree.draft
  local change, stored = draft.changes[id], draft:stored_at(keys)
  if change and proxies.is_proxy(draft.stored) then
    -- A proxy shows nothing of a change until that is saved.
    value = change.value
  end
  if ui:draw_field(id, box) then
    return
  end
  local is_hovered = ui:region(box, reactions_of(tree, keys, value))
  paint.fill(is_hovered and paint.TRACK or paint.SUNKEN, box, 4)
  local inner = paint.inset(box, 6, 6)
  if stored == nil and draft.path then
    paint.label(paint.FAINT, "not in file", inner, "right")
  elseif stored ~= nil and stored ~= value and #values.show(stored) < 14 then
    paint.label(paint.FAINT, "file: " .. values.show(stored), inner, "right")
  end
  local colour = change and paint.GOLD or type(value) == "string" and paint.GREEN or paint.TEXT
  paint.text(colour, values.show(value), inner)
end

---@param panel resource.Panel
---@param target table|resource.Proxy An entity or a reference.
---@param box resource.Box
local function draw_link(panel, target, box)
  local origin, weak = entities[target], setmetatable({ target }, { __mode = "v" })
  local name = not origin and core.file_of(target).name
  panel.ui:choice(box, function()
    panel:show(name and "Memory" or "Entities", name or weak[1])
  end)
  local text = origin == true and "an entity" or origin or proxies.path(target)
  ---@cast text string
  paint.text(paint.BLUE, text, paint.inset(box, 6, 6))
end

---The first `limit` keys, and whether there are more. A proxy may have millions.
---@param level table|resource.Proxy
---@param limit integer
---@return any[], boolean
local function first_keys(level, limit)
  local is_proxy, found = proxies.is_proxy(level), {}
  local step, state, start
  if is_proxy then
    step, state, start = iteration.pairs(level)
  else
    step, state, start = ipairs(iteration.keys(level))
  end
  for key, listed in step, state, start do
    if #found == limit then
      return found, true
    elseif is_proxy then
      found[#found + 1] = key
    else
      found[#found + 1] = listed
    end
  end
  return found, false
end

---@param level table|resource.Proxy
---@param key any
---@return any value, "editable"|"link"|"table"|"other" kind
local function entry_of(level, key)
  local is_in_proxy = proxies.is_proxy(level)
  local value = (is_in_proxy and function()
    return level[key]
  end or rawget)(level, key)
  if proxies.is_proxy(value) then
    local is_reference = is_in_proxy and not proxies.is_child(value, level, key)
      or not is_in_proxy and references.is_one(level, value, key)
    return value, is_reference and "link" or "table"
  end
  return value,
    Draft.is_editable(value) and "editable"
      or entities[value] and "link"
      or type(value) == "table" and "table"
      or "other"
end

---Adds a row for each entry of `level`, and for those of the tables in it that are open.
---@param rows resource.Row[]
---@param tree resource.ValueTree
---@param level table|resource.Proxy
---@param trail any[] The keys that lead to `level`.
function values.add_rows(rows, tree, level, trail)
  local ui, indent, own_id = tree.panel.ui, #trail * INDENT, Draft.id_of(trail)
  local limit = tree.shown[own_id] or PAGE
  local own_keys, has_more = first_keys(level, limit)
  for _, key in ipairs(own_keys) do
    local keys, value, kind = { unpack(trail) }, entry_of(level, key)
    keys[#keys + 1] = key
    if kind == "table" then
      local id, shown = Draft.id_of(keys), tree.shown
      local is_data = proxies.is_proxy(value) or proxies.is_plain(value)
      local is_open = (shown[id] or is_data and #keys <= tree.open_depth and PAGE or 0) > 0
      rows[#rows + 1] = function(box)
        ui:choice(paint.inset(box, -4, -4), function()
          shown[id] = is_open and 0 or PAGE
        end)
        box = paint.inset(box, indent, 0)
        paint.arrow(is_open, paint.cut(box, "left", INDENT))
        paint.text(paint.TEXT, values.show(key), box)
      end
      if is_open then
        values.add_rows(rows, tree, value, keys)
      end
    else
      rows[#rows + 1] = function(box)
        local right = paint.inset(paint.cut(box, "right", box.width * 0.56), 0, 0, 1)
        paint.text(paint.FAINT, values.show(key), paint.inset(box, indent + INDENT, 6))
        if kind == "editable" then
          draw_editable(tree, keys, value, right)
        elseif kind == "link" then
          draw_link(tree.panel, value, right)
        else
          paint.text(paint.FAINT, values.show(value), paint.inset(right, 6, 6))
        end
      end
    end
  end
  if has_more then
    local shown = tree.shown
    rows[#rows + 1] = function(box)
      ui:choice(box, function()
        shown[own_id] = limit + PAGE
      end)
      paint.text(paint.BLUE, "Show more", paint.inset(box, indent + INDENT, 0))
    end
  end
end

return values
