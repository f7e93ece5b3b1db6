-- The inspector's window: tabs, a filter, a list, the details of one entry, and a bar for saving.

local Entities = require "resource.love.inspector.entities"
local Memory = require "resource.love.inspector.memory"
local Ui = require "resource.love.inspector.ui"
local assets = require "resource.love.assets"
local core = require "resource.native"
local errors = require "resource.errors"
local paint = require "resource.love.inspector.paint"

local graphics = love.graphics

---@class resource.Page
---@field panel resource.Panel
---@field title string
---@field hint string
---@field filter string
---@field selected any
---@field refresh fun(self) Works out the list again.
---@field select fun(self, entry: any)
---@field draft fun(self): resource.Draft? That of the selected entry.
---@field draw_list fun(self, box: resource.Box)
---@field draw_details fun(self, heading: resource.Box, box: resource.Box)

---@class resource.Panel
---@field api resource
---@field manager resource.Manager
---@field roster resource.Roster
---@field key string
---@field ui resource.Ui
---@field pages resource.Page[]
---@field page resource.Page
---@field width number
---@field refresh_at number
---@field notice? { colour: number[], text: string }
local Panel = {}
Panel.__index = Panel

local WIDTH, MIN_WIDTH, BAR, REFRESH_SECONDS, LIST_SHARE = 400, 280, 36, 0.25, 0.42

---@param api resource
---@param roster resource.Roster
---@param key string
---@return resource.Panel
function Panel.new(api, roster, key)
  local self = { api = api, manager = assets.manager_of(api), key = key, ui = Ui.new() }
  self.roster, self.width, self.refresh_at = roster, WIDTH, 0
  self.pages = { Memory.new(self), Entities.new(self) }
  self.page = self.pages[1]
  return setmetatable(self, Panel)
end

---@param colour number[]
---@param text string
function Panel:say(colour, text)
  self.notice = { colour = colour, text = text }
end

---Runs `action`. The game goes on if it raises, and the message is shown.
---@param action function
---@param ... any
function Panel:attempt(action, ...)
  local is_ok, raised = pcall(action, ...)
  if not is_ok then
    self:say(paint.RED, errors.without_blame(errors.text_of(raised)))
  end
end

---Has the next frame show the effect of some input.
function Panel:invalidate()
  self.refresh_at = 0
end

---@param page resource.Page
function Panel:turn_to(page)
  -- What the game has dropped would be listed until the collector came by.
  collectgarbage()
  self.page, self.notice = page, nil
  self:invalidate()
end

---@param title string Of a page.
---@param entry any
function Panel:show(title, entry)
  for _, page in ipairs(self.pages) do
    if page.title == title then
      page:select(entry)
      self.page, self.notice, self.ui.scrolls.details = page, nil, 0
    end
  end
end

function Panel:save()
  local draft = self.page:draft()
  local count = draft and #draft:savable() or 0
  if draft and count > 0 then
    draft:save()
    self:say(paint.GREEN, ("Saved %s to %s"):format(paint.count(count, "value"), draft.path))
  end
end

---@param box resource.Box
function Panel:draw_tabs(box)
  for _, page in ipairs(self.pages) do
    local tab = paint.inset(paint.cut(box, "left", paint.width_of(page.title) + 28), 0, 4)
    self.ui:choice(tab, function()
      self:turn_to(page)
    end, page == self.page)
    paint.text(page == self.page and paint.TEXT or paint.FAINT, page.title, tab, 0.5)
  end
  paint.text(paint.FAINT, self.key:upper() .. " closes", paint.inset(box, 0, 4), 1)
end

---@param box resource.Box
function Panel:draw_filter(box)
  local page = self.page
  local function set(text)
    page.filter = text
  end
  if not self.ui:draw_field("filter", box) then
    paint.fill(paint.SUNKEN, box, 4)
    self.ui:choice(box, function()
      self.ui:focus("filter", page.filter, set, set)
    end)
    local is_empty, inner = page.filter == "", paint.inset(box, 6, 6)
    paint.text(is_empty and paint.FAINT or paint.TEXT, is_empty and page.hint or page.filter, inner)
  end
end

---Takes the notice and the buttons off the bottom of `box`.
---@param box resource.Box
function Panel:draw_footer(box)
  local draft = self.page:draft()
  if draft then
    local bar = paint.cut(box, "bottom", BAR)
    paint.fill(paint.SUNKEN, bar)
    bar = paint.inset(bar, paint.PADDING, paint.PADDING, 6)
    local savable, others = draft:savable()
    if savable[1] then
      self.ui:button(bar, "Save", function()
        self:save()
      end, paint.GREEN)
    end
    if savable[1] or others > 0 then
      self.ui:button(bar, "Revert", function()
        self.notice = nil
        draft:revert()
      end)
      local unsaved = others > 0 and (", %d not in the file"):format(others) or ""
      paint.text(paint.GOLD, paint.count(#savable + others, "change") .. unsaved, bar)
    else
      paint.text(paint.FAINT, "Click a value to type, or drag a number.", bar)
    end
  end
  if self.notice then
    local rows = {}
    Ui.paragraph(rows, self.notice.colour, self.notice.text, box)
    local strip = paint.cut(box, "bottom", math.min(#rows, 5) * paint.ROW)
    paint.fill(paint.SUNKEN, strip)
    self.ui:rows("notice", strip, rows)
  end
end

---@param box resource.Box
function Panel:draw_page(box)
  local page = self.page
  if core.now() >= self.refresh_at then
    self.refresh_at = core.now() + REFRESH_SECONDS
    page:refresh()
  end
  if not page.selected then
    return page:draw_list(box)
  end
  -- By the window, so that the rows stay under the pointer when a notice comes.
  page:draw_list(paint.cut(box, "top", (graphics.getHeight() - box.y) * LIST_SHARE))
  paint.cut(box, "top", 6)
  paint.fill(paint.TRACK, paint.cut(box, "top", 1))
  page:draw_details(paint.inset(paint.cut(box, "top", BAR), paint.PADDING, paint.PADDING, 6), box)
end

function Panel:draw()
  local window_width, height = graphics.getDimensions()
  local width = math.min(self.width, window_width)
  local box = paint.box(window_width - width, 0, width, height)
  graphics.push("all")
  graphics.reset()
  self.ui:frame(function()
    paint.fill(paint.PANEL, box)
    self.ui:region(box, {})
    local edge = paint.box(box.x, 0, 5, height)
    local is_on_edge = self.ui:region(edge, {
      drag = function(right)
        self.width = math.max(width - right, MIN_WIDTH)
      end,
    })
    paint.fill(
      is_on_edge and paint.BLUE or paint.TRACK,
      paint.inset(edge, 0, is_on_edge and 2 or 4)
    )
    self:draw_tabs(paint.inset(paint.cut(box, "top", BAR + 6), 8, 8, 8))
    self:draw_filter(paint.inset(paint.cut(box, "top", 26), 8, 8, 1))
    paint.cut(box, "top", 6)
    self:attempt(self.draw_footer, self, box)
    self:attempt(self.draw_page, self, box)
  end)
  graphics.pop()
end

return Panel
