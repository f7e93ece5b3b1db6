-- The page of files: what is in memory, and why.

local Draft = require "resource.love.inspector.draft"
local Ui = require "resource.love.inspector.ui"
local assets = require "resource.love.assets"
local core = require "resource.native"
local paint = require "resource.love.inspector.paint"
local proxies = require "resource.proxies"
local reasons = require "resource.love.inspector.reasons"
local types = require "resource.types"
local values = require "resource.love.inspector.values"

local graphics = love.graphics

---@class resource.MemoryPage: resource.Page
---@field stats resource.Stats
---@field listed { name: string, bytes: number, reason: resource.Reason }[]
---@field selected? string
---@field is_by_name? boolean
---@field trees table<string, resource.ValueTree> Of the files whose data has been opened.
local Memory = { title = "Memory", hint = "Filter by name or reason" }
Memory.__index = Memory

local UNLOADED = { status = "unloaded", bytes = 0, idle = 0, pins = 0, dependents = {} }

---@param panel resource.Panel
---@return resource.MemoryPage
function Memory.new(panel)
  return setmetatable({ panel = panel, filter = "", trees = {} }, Memory)
end

function Memory:refresh()
  local listed = {}
  self.stats, self.listed = self.panel.api.stats(), listed
  for name, stats in next, self.stats.files do
    local file = self.panel.manager.files[name]
    local reason = file
      and (stats.status ~= "unloaded" or stats.bytes > 0)
      and reasons(file, stats)[1]
    if reason and (name .. " " .. reason.word):lower():find(self.filter:lower(), 1, true) then
      listed[#listed + 1] = { name = name, bytes = stats.bytes, reason = reason }
    end
  end
  table.sort(listed, function(a, b)
    local is_failed = a.reason.colour == paint.RED
    if is_failed ~= (b.reason.colour == paint.RED) then
      return is_failed
    elseif a.bytes ~= b.bytes and not self.is_by_name then
      return a.bytes > b.bytes
    end
    return a.name < b.name
  end)
end

---@param name? string
function Memory:select(name)
  self.selected = name
end

---@return resource.Draft?
function Memory:draft()
  return self.trees[self.selected] and self.trees[self.selected].draft
end

---@param box resource.Box
function Memory:draw_summary(box)
  local stats, budget = self.stats, self.panel.manager.config.memory_budget
  local line = paint.inset(paint.cut(box, "top", paint.ROW), paint.PADDING, paint.PADDING)
  local total = paint.size(stats.bytes) .. (budget and " of " .. paint.size(budget) or "")
  paint.label(stats.over_budget and paint.GOLD or paint.TEXT, total, line, "left")
  local counts = { paint.count(stats.loaded, "file"), paint.count(stats.loads, "load") }
  counts[3] = paint.count(stats.evictions, "eviction")
  paint.text(paint.FAINT, table.concat(counts, " · "), line, 1)
  if budget then
    local bar = paint.inset(paint.cut(box, "top", 12), paint.PADDING, paint.PADDING, 3)
    paint.fill(paint.TRACK, bar, 3)
    bar.width = bar.width * math.min(stats.bytes / math.max(budget, 1), 1)
    paint.fill(stats.over_budget and paint.GOLD or paint.GREEN, bar, 3)
  end
  local heading = paint.inset(paint.cut(box, "top", paint.ROW), paint.PADDING, paint.PADDING)
  self.panel.ui:choice(paint.inset(heading, -4, -4), function()
    self.is_by_name = not self.is_by_name
  end)
  paint.text(
    self.is_by_name and paint.FAINT or paint.TEXT,
    "Size",
    paint.cut(heading, "right", 62),
    1
  )
  paint.text(paint.FAINT, "Why", paint.cut(heading, "right", 68))
  paint.text(self.is_by_name and paint.TEXT or paint.FAINT, "File", paint.inset(heading, 14, 0))
end

---@param box resource.Box
function Memory:draw_list(box)
  local ui = self.panel.ui
  self:draw_summary(box)
  ui:list(self.title, box, #self.listed, function(position, row)
    local entry = self.listed[position]
    ui:choice(paint.inset(row, -4, -4), function()
      self.panel:show(self.title, entry.name ~= self.selected and entry.name or nil)
    end, entry.name == self.selected)
    paint.dot(entry.reason.colour, paint.cut(row, "left", 14))
    paint.text(paint.FAINT, paint.size(entry.bytes), paint.cut(row, "right", 62), 1)
    paint.text(entry.reason.colour, entry.reason.word, paint.cut(row, "right", 68))
    paint.text(paint.TEXT, entry.name, paint.inset(row, 0, 8))
  end)
end

---@param file resource.File
---@return any Image
local function image_of(file)
  for _, object in next, assets.loans(file):of(file) do
    if object:typeOf("Image") then
      return object
    end
  end
  return nil
end

---@param image any
---@param box resource.Box
local function draw_preview(image, box)
  local width, height = image:getDimensions()
  box = paint.inset(box, paint.PADDING, paint.PADDING, 6)
  paint.text(
    paint.FAINT,
    ("%d × %d"):format(width, height),
    paint.cut(box, "bottom", paint.ROW),
    0.5
  )
  local scale = math.min(box.width / width, box.height / height, 4)
  scale = scale > 1 and math.floor(scale) or scale
  local x = math.floor(box.x + (box.width - width * scale) / 2)
  local y = math.floor(box.y + (box.height - height * scale) / 2)
  paint.fill(paint.TRACK, paint.box(x, y, width * scale, height * scale))
  graphics.setColor(1, 1, 1)
  graphics.draw(image, x, y, 0, scale)
end

---@param file resource.File
function Memory:open_data(file)
  local api, root = self.panel.api, file.root
  local draft = Draft.new(api, file.name, function(keys, value)
    if core.is_held(root) then
      api.get(proxies.descend(root, { unpack(keys, 1, #keys - 1) }))[keys[#keys]] = value
    end
  end)
  draft.stored = root
  self.trees[file.name] = { panel = self.panel, draft = draft, shown = {}, open_depth = 0 }
end

---@param heading resource.Box
---@param box resource.Box
function Memory:draw_details(heading, box)
  local ui, rows = self.panel.ui, {}
  local name = self.selected --[[@as string]]
  local file = core.file_of(self.panel.api.proxy(name))
  if file.version then
    ui:button(heading, "Reload", function()
      local is_reloaded, message = self.panel.api.reload(name)
      self.panel:say(is_reloaded and paint.GREEN or paint.RED, message or ("Reloaded " .. name))
    end)
  end
  local is_data = file.data and not assets.kind_of(types.of(file))
  if is_data and not self.trees[name] then
    -- On request, since reading it keeps it in memory.
    ui:button(heading, "Show data", function()
      self:open_data(file)
    end)
  end
  paint.text(paint.TEXT, name, heading)
  for _, reason in ipairs(reasons(file, self.stats.files[name] or UNLOADED)) do
    Ui.paragraph(rows, reason.colour, reason.sentence, box)
  end
  if is_data and self.trees[name] then
    values.add_rows(rows, self.trees[name], file.root, {})
  end
  local image = image_of(file)
  ui:rows("details", image and paint.cut(box, "top", #rows * paint.ROW) or box, rows)
  if image then
    draw_preview(image, box)
  end
end

return Memory
