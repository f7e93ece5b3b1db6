-- Background loads of several files and of all that they refer to, with their progress.

local File = require "resource.file"
local access = require "resource.access"
local arguments = require "resource.arguments"
local calls = require "resource.calls"
local core = require "resource.native"
local files = require "resource.files"
local loading = require "resource.loading"
local pooling = require "resource.pooling"
local proxies = require "resource.proxies"
local queue = require "resource.queue"
local targets = require "resource.targets"
local usage = require "resource.usage"

---@class resource.RequestOptions
---@field priority? number Higher goes first. The default is 0.
---@field follow? boolean `false` loads only the files named, not what they refer to.
---@field on_done? fun(job: resource.Job) Called once, when every file has loaded or failed.

---@class resource.Job
---@field progress fun(self): done: integer, total: integer, failed: integer
---@field wait fun(self, pause?: fun()): done: integer, total: integer, failed: integer Blocks
---until it is done, or else calls `pause`, which may yield, whenever it would block.
---@field cancel fun(self) Stops the loads that nothing else wants.

---@class resource.Request
---@field manager resource.Manager
---@field options resource.RequestOptions
---@field job resource.Job
---@field waiter fun(file: resource.File)
---@field unvisited resource.Queue
---@field is_known table<resource.Proxy|resource.File, true>
---@field waiting table<resource.File, resource.Proxy[]> The proxies to visit when each arrives.
---@field arrivals resource.Queue The same files, in the order in which they were queued.
---@field done integer
---@field total integer
---@field failed integer
---@field is_advancing? boolean
---@field is_cancelled? boolean

local RULES = {
  priority = arguments.NUMBER,
  follow = arguments.BOOLEAN,
  on_done = arguments.FUNCTION,
}

---The proxies in a loader's tables, and the paths of their `$prefab`s.
---@param root table
---@return any[]
local function links_in(root)
  local links, waiting, is_seen = {}, { root }, { [root] = true }
  while #waiting > 0 do
    for key, value in next, table.remove(waiting) do
      if proxies.is_proxy(value) or key == "$prefab" and type(value) == "string" then
        links[#links + 1] = value
      elseif proxies.is_plain(value) and not is_seen[value] then
        is_seen[value], waiting[#waiting + 1] = true, value
      end
    end
  end
  return links
end

---@param self resource.Request
---@param file resource.File
local function count_arrival(self, file)
  self.done = self.done + 1
  if file.data then
    usage.note_use(file)
  elseif file.version then
    self.failed = self.failed + 1
  end
end

---@param self resource.Request
---@param file resource.File
local function add_file(self, file)
  self.is_known[file], self.total = true, self.total + 1
  self.waiting[file] = {}
  File.set_waiter(file, self.waiter, true)
  queue.push(self.arrivals, file)
  pooling.queue(file, self.options.priority or 0)
  if file.version then
    File.tell_waiters(file)
  end
end

---@type resource.Operation
local function reach(proxy, self)
  local file = core.file_of(proxy)
  if file.manager ~= self.manager then
    return nil, "closed"
  elseif not self.is_known[file] then
    add_file(self, file)
  end
  return core.peek(proxy)
end

---Queues the files on the way to a subtree, and then those that it refers to.
---@param self resource.Request
---@param start resource.Proxy
local function visit(self, start)
  local is_found, target = access.follow(reach, start, nil, self)
  local file = core.file_of(target)
  if self.waiting[file] then
    table.insert(self.waiting[file], start)
  elseif is_found and self.options.follow ~= false then
    local links, is_loaders = core.links(target)
    for _, link in ipairs(is_loaders == true and links_in(links) or links or { false }) do
      link = type(link) == "string" and files.find(self.manager, link, file.name) or link
      if not proxies.is_proxy(link) then
        self.total, self.done, self.failed = self.total + 1, self.done + 1, self.failed + 1
      elseif not self.is_known[link] then
        self.is_known[link] = true
        queue.push(self.unvisited, link)
      end
    end
  end
end

---@param self resource.Request
local function visit_all(self)
  self.is_advancing = true
  while queue.size(self.unvisited) > 0 do
    visit(self, queue.pop(self.unvisited))
  end
end

---@param self resource.Request
local function advance(self)
  if self.is_advancing then
    return
  end
  local is_ok, raised = core.protect(visit_all, self)
  self.is_advancing = false
  if not is_ok then
    error(raised, 0)
  elseif self.done == self.total and self.manager.jobs[self.job] then
    self.manager.jobs[self.job], self.is_known, self.arrivals = nil, {}, queue.new()
    calls.later(self.manager, function()
      if self.options.on_done and not self.is_cancelled then
        self.options.on_done(self.job)
      end
    end)
  end
end

---@param self resource.Request
---@param file resource.File
local function arrive(self, file)
  local starts = self.waiting[file]
  if starts then
    self.waiting[file] = nil
    count_arrival(self, file)
    for _, start in ipairs(file.data and starts or {}) do
      queue.push(self.unvisited, start)
    end
    advance(self)
  end
end

---@param self resource.Request
local function cancel(self)
  local unwanted = core.list_keys(self.waiting)
  self.is_cancelled, self.manager.jobs[self.job] = true, nil
  self.waiting, self.is_known, self.arrivals, self.unvisited = {}, {}, queue.new(), queue.new()
  for _, file in ipairs(unwanted) do
    File.set_waiter(file, self.waiter, nil)
    if next(file.waiters or {}) == nil then
      pooling.cancel(file)
    end
  end
end

---@param self resource.Request
---@param deadline? number With it, gives up rather than wait for the pool, or work for longer.
---@return boolean? must_pause
local function wait(self, deadline)
  local has_worked = false
  while queue.size(self.arrivals) > 0 do
    local file = self.arrivals[self.arrivals.first]
    if not self.waiting[file] then
      queue.pop(self.arrivals)
    elseif deadline and file.state == "queued" then
      if has_worked and core.now() > deadline or not pooling.poll(self.manager) then
        return true
      end
      has_worked = true
      calls.deliver(self.manager)
    else
      loading.ensure(file)
      -- Lack of memory may have kept the news from this job.
      arrive(self, file)
      calls.deliver(self.manager)
    end
  end
end

---@param manager resource.Manager
---@param x resource.Target|resource.Target[]
---@param options? resource.RequestOptions
---@return resource.Job
return function(manager, x, options)
  local job = {}
  ---@diagnostic disable-next-line: missing-fields
  local self = { ---@type resource.Request
    manager = manager,
    options = arguments.options("request", options, RULES),
    job = job,
    unvisited = queue.new(),
    is_known = {},
    waiting = {},
    arrivals = queue.new(),
    done = 0,
    total = 0,
    failed = 0,
  }
  for _, proxy in ipairs(targets.list_of(manager, "request", x)) do
    if not self.is_known[proxy] then
      self.is_known[proxy] = true
      queue.push(self.unvisited, proxy)
    end
  end
  function self.waiter(file)
    arrive(self, file)
  end
  function job.progress()
    return self.done, self.total, self.failed
  end
  function job.wait(_, pause)
    if pause ~= nil then
      arguments.check("wait", "pause", pause, arguments.FUNCTION)
    end
    -- No C function is on the stack when `pause` is called, as Lua 5.1 cannot yield across one.
    while calls.run(manager, wait, self, pause and core.now() + manager.config.frame_budget) do
      pause()
    end
    return job.progress()
  end
  function job.cancel()
    calls.hold(manager, cancel, self)
  end
  manager.jobs[job] = true
  calls.hold(manager, advance, self)
  return job
end
