-- Objects that a host's adapter has given to the game, such as textures, and that only the
-- collector may free. Like a live table, each keeps its file loaded, and so watched and counted.
--
-- A file's data refers to its own objects, which would keep them for ever. So when the file is due
-- for eviction it lets go of them, and the collector shows whether the game has any.

local core = require "resource.native"
local versions = require "resource.versions"

---@class resource.Loan What is known of one object. The lender may add fields.
---@field bytes number
---@field shares? any Loans with the same value use the same memory, which counts once.

---@class resource.Lender
---@field is_alive fun(object: any): boolean False once the game has freed it by hand.
---@field let_go fun(file: resource.File): boolean Drops the file's own references, if it has any.
---@field take_back fun(file: resource.File) Restores them, or makes new objects.

---@class resource.Loans One manager's.
---@field manager resource.Manager
---@field lender resource.Lender
---@field by_file table<resource.File, table<resource.Loan, any>> The objects are weak.
---@field has_let_go table<resource.File, true>
---@field cycles_left integer Of the collection that is under way.
---@field collected_at number When the last one was asked for.
---@field stepped_at number
---@field patience number Sample periods between two collections, while over the budget.
local Loans = {}
Loans.__index = Loans

local ALL = 2 ^ 31
local STEP_KILOBYTES = 64
local MAX_PATIENCE = 8

---@param manager resource.Manager
---@param lender resource.Lender
---@return resource.Loans
function Loans.new(manager, lender)
  return setmetatable({
    manager = manager,
    lender = lender,
    by_file = {},
    has_let_go = setmetatable({}, { __mode = "k" }),
    cycles_left = 0,
    collected_at = manager.usages.now,
    stepped_at = manager.usages.now,
    patience = 1,
  }, Loans)
end

---@param file resource.File
---@param object any
---@param loan resource.Loan
function Loans:add(file, object, loan)
  -- Weak values, unlike weak keys, are cleared before the object's finalizer runs.
  local objects = self.by_file[file] or setmetatable({}, { __mode = "v" })
  objects[loan], self.by_file[file], self.patience = object, objects, 1
end

---The objects of a file that are still alive.
---@param file resource.File
---@return table<resource.Loan, any>
function Loans:of(file)
  local found, objects = {}, self.by_file[file]
  for _, loan in ipairs(core.list_keys(objects)) do
    local object = objects[loan]
    found[loan] = object and self.lender.is_alive(object) and object or nil
  end
  if objects and next(objects) == nil then
    self.by_file[file] = nil
  end
  return found
end

---By how much the file's objects exceed its own size, or those of all files theirs.
---@param file? resource.File
---@return number
function Loans:extra_bytes(file)
  local total = 0
  for _, own in ipairs(file and { file } or core.list_keys(self.by_file)) do
    local bytes, is_counted = 0, {}
    for loan in next, self:of(own) do
      bytes = bytes + (is_counted[loan.shares or loan] and 0 or loan.bytes)
      is_counted[loan.shares or loan] = true
    end
    total = total + math.max(0, bytes - versions.bytes(own.version))
  end
  return total
end

---Has the coming frames finish a collection. Objects look tiny to the collector, so it might
---otherwise leave them for minutes.
function Loans:ask_for_collection()
  -- A cycle that is under way may have marked them already.
  self.cycles_left, self.collected_at = 2, self.manager.usages.now
end

---Leaves the file's objects to the game and the collector, until the file's next use.
---@param file resource.File It is loaded.
---@return boolean had_any
function Loans:let_go(file)
  self.has_let_go[file] = true
  if not self.lender.let_go(file) then
    return false
  end
  -- Three samples drop every cache, as one may be under way.
  for _ = 1, 3 do
    core.sample(file.root, ALL)
  end
  file.version.caches = nil
  return true
end

---@param file resource.File It is about to be read.
function Loans:take_back(file)
  if self.has_let_go[file] and file.data then
    self.lender.take_back(file)
    self.has_let_go[file] = nil
  end
end

---Whether a file that is due for eviction must stay, as the game may hold an object of it.
---@param file resource.File
---@param is_over_budget boolean
---@return boolean
function Loans:keeps(file, is_over_budget)
  local had_any = self.by_file[file] and self:let_go(file)
  if next(self:of(file)) == nil then
    return false
  end
  local config, waited = self.manager.config, self.manager.usages.now - self.collected_at
  if had_any or waited >= config.idle_time then
    self:ask_for_collection()
  elseif is_over_budget and waited >= self.patience * config.sample_period then
    self.patience = math.min(self.patience * 2, MAX_PATIENCE)
    self:ask_for_collection()
  end
  return true
end

---Steps the collection until `deadline`, or to its end after a frame as long as a sample period.
---@param deadline number
function Loans:collect(deadline)
  local now = self.manager.usages.now
  local is_late = now - self.stepped_at >= self.manager.config.sample_period
  self.stepped_at = now
  while self.cycles_left > 0 do
    if select(2, pcall(collectgarbage, "isrunning")) == false then
      -- The game runs the collector itself, and a step would start it.
      self.cycles_left = 0
    elseif collectgarbage("step", STEP_KILOBYTES) then
      self.cycles_left = self.cycles_left - 1
    elseif not is_late and core.now() >= deadline then
      return
    end
  end
end

return Loans
