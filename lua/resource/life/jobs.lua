-- Background loads of several files and of all that they refer to, with their progress.

local arguments = require "resource.arguments"
local compat = require "resource.compat"
local events = require "resource.life.events"
local files = require "resource.files"
local loading = require "resource.life.loading"
local metatables = require "resource.proxy.metatables"
local nodes = require "resource.proxy.nodes"
local queue = require "resource.queue"
local sampling = require "resource.life.sampling"
local warming = require "resource.proxy.warming"

compat.interpret_next()

local jobs = {}

---@class resource.RequestOptions
---@field priority? number Higher goes first. The default is 0.
---@field follow? boolean `false` loads only the files named, not what they refer to.
---@field on_done? fun(job: resource.Job) Called once, when every file has loaded or failed.

---@class resource.Job
---@field progress fun(self): done: integer, total: integer, failed: integer
---@field wait fun(self): done: integer, total: integer, failed: integer Blocks until it is done.
---@field cancel fun(self) Stops the loads that nothing else wants.

---@class resource.JobState
---@field manager resource.Manager
---@field options resource.RequestOptions
---@field job resource.Job
---@field waiter fun(file: resource.File)
---@field unvisited resource.Queue
---@field is_known table<resource.Proxy|resource.File, true>
---@field hops table<resource.Proxy, integer> The references passed to reach each, from a link.
---@field waiting table<resource.File, resource.Proxy[]> The proxies to follow when each arrives.
---@field arrivals resource.Queue The same files, in the order in which they were queued.
---@field done integer
---@field total integer
---@field failed integer
---@field is_cancelled? boolean

-- No stored table lies deeper than this.
local MAX_KEYS = 200

local RULES = {
  priority = arguments.NUMBER,
  follow = arguments.BOOLEAN,
  on_done = arguments.FUNCTION,
}

---@param state resource.JobState
local function count_broken_link(state)
  state.total, state.done, state.failed = state.total + 1, state.done + 1, state.failed + 1
end

---Queues what the subtree of `proxy` refers to. Its file is loaded.
---@param state resource.JobState
---@param file resource.File
---@param proxy resource.Proxy
local function follow(state, file, proxy)
  local source = file.source --[[@as resource.Source]]
  local at = warming.locate(source, proxy)
  if metatables.is_proxy(at) then
    -- Paths through references can grow or change for ever, so this gives up where a read would.
    local hops = (state.hops[proxy] or 0) + 1
    if hops < warming.MAX_HOPS and #nodes.keys_of(at) <= MAX_KEYS then
      state.hops[at] = math.min(hops, state.hops[at] or hops)
      queue.push(state.unvisited, at)
    end
  elseif at and state.options.follow ~= false then
    local is_listed, links = pcall(source.links, source, at)
    for _, link in ipairs(is_listed and links or { false }) do
      local target = type(link) == "string" and files.find(state.manager, link, file.name) or link
      if metatables.is_proxy(target) then
        state.hops[target] = 0
        queue.push(state.unvisited, target)
      else
        count_broken_link(state)
      end
    end
  end
end

---@param state resource.JobState
---@param file resource.File
local function count_arrival(state, file)
  state.done = state.done + 1
  if file.source then
    sampling.note_use(file)
  elseif file.version then
    state.failed = state.failed + 1
  end
end

---@param state resource.JobState
---@param proxy resource.Proxy
local function visit(state, proxy)
  local file = nodes.file_of(proxy)
  if state.is_known[proxy] or file.manager ~= state.manager then
    return
  end
  state.is_known[proxy] = true
  if not state.is_known[file] then
    state.is_known[file], state.total = true, state.total + 1
    if file.version then
      count_arrival(state, file)
    else
      state.waiting[file], file.waiters = {}, file.waiters or {}
      file.waiters[state.waiter] = true
      queue.push(state.arrivals, file)
      loading.queue(file, state.options.priority or 0)
    end
  end
  if state.waiting[file] then
    table.insert(state.waiting[file], proxy)
  elseif file.source then
    follow(state, file, proxy)
  end
end

---@param state resource.JobState
local function advance(state)
  while queue.size(state.unvisited) > 0 do
    visit(state, queue.pop(state.unvisited))
  end
  if state.done < state.total then
    return
  end
  state.manager.jobs[state], state.is_known, state.arrivals = nil, {}, queue.new()
  local on_done = state.options.on_done
  if on_done then
    events.defer(state.manager, function()
      if not state.is_cancelled then
        on_done(state.job)
      end
    end)
  end
end

---@param state resource.JobState
---@param file resource.File
local function arrive(state, file)
  local proxies = state.waiting[file]
  state.waiting[file] = nil
  count_arrival(state, file)
  for _, proxy in ipairs(file.source and proxies or {}) do
    follow(state, file, proxy)
  end
  advance(state)
end

---Returns whether no job waits for the file now. Lack of memory may have dropped this one already.
---@param state resource.JobState
---@param file resource.File
---@return boolean
local function stop_waiting(state, file)
  local waiters = file.waiters or {}
  waiters[state.waiter] = nil
  return next(waiters) == nil
end

---@param state resource.JobState
function jobs.cancel(state)
  state.is_cancelled, state.manager.jobs[state] = true, nil
  for file in next, state.waiting do
    if stop_waiting(state, file) and not file.is_awaited then
      loading.cancel(file)
    end
  end
  state.waiting, state.is_known, state.arrivals = {}, {}, queue.new()
end

---@param state resource.JobState
local function wait(state)
  while queue.size(state.arrivals) > 0 do
    local file = state.arrivals[state.arrivals.first]
    if not state.waiting[file] then
      queue.pop(state.arrivals)
    elseif file.version then
      -- Lack of memory kept the news of its arrival from this job.
      stop_waiting(state, file)
      arrive(state, file)
    else
      loading.ensure(file)
      events.deliver(state.manager)
    end
  end
  events.flush(state.manager)
end

---@param state resource.JobState
---@return resource.Job
local function new_job(state)
  local job = {}
  function job.progress()
    return state.done, state.total, state.failed
  end
  function job.wait()
    wait(state)
    return job.progress()
  end
  function job.cancel()
    jobs.cancel(state)
  end
  return job
end

---@param manager resource.Manager
---@param x resource.Proxy|string|(resource.Proxy|string)[]
---@param options? resource.RequestOptions
---@return resource.Job
function jobs.request(manager, x, options)
  ---@diagnostic disable-next-line: missing-fields
  local state = { ---@type resource.JobState
    manager = manager,
    options = arguments.options("request", options, RULES),
    unvisited = queue.new(),
    is_known = {},
    hops = setmetatable({}, { __mode = "k" }),
    waiting = {},
    arrivals = queue.new(),
    done = 0,
    total = 0,
    failed = 0,
  }
  for _, proxy in ipairs(files.list_of(manager, "request", x)) do
    queue.push(state.unvisited, proxy)
  end
  state.job = new_job(state)
  function state.waiter(file)
    arrive(state, file)
  end
  manager.jobs[state] = true
  advance(state)
  return state.job
end

return jobs
