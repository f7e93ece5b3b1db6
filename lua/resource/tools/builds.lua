-- Runs `build` hooks for `pack`, and tells what each one read.
--
-- An input is the name of a file, or that of a listed folder with a slash after it.

local core = require "resource.native"
local data = require "resource.tools.data"
local origins = require "resource.origins"
local recipes = require "resource.tools.recipes"
local refusal = require("resource.tools.names").refusal
local types = require "resource.types"
local versions = require "resource.versions"

---@class resource.Builds
---@field manager resource.Manager Has the source as its top mount.
---@field own_name? string The target's name in the source.
---@field options table<string, resource.ReadOptions> By name.
---@field digests table<string, string> By input.
---@field type_digests table<resource.Type, string>
---@field tickets table<string, integer> The files that the pool is parsing.
---@field last? resource.Store What `build` returned last.
local Builds = {}
Builds.__index = Builds

---@param manager resource.Manager
---@param plan resource.PackPlan
---@return resource.Builds
function Builds.new(manager, plan)
  local options = {}
  for position, name in ipairs(plan.names) do
    options[name] = plan.ways[position].options
  end
  return setmetatable({
    manager = manager,
    own_name = plan.own_name,
    options = options,
    digests = {},
    type_digests = {},
    tickets = {},
  }, Builds)
end

---@param folder string
---@return string
function Builds:digest_list(folder)
  local manager, names = self.manager, {}
  local own = self.own_name and self.own_name .. "/"
  for _, name in ipairs(manager.io:list(manager.host, folder) or {}) do
    names[#names + 1] = (name .. "/"):sub(1, #(own or "")) ~= own and name or nil
  end
  return core.digest(table.concat(names, "\0"))
end

---@param name string
---@return string
function Builds:digest_file(name)
  local manager = self.manager
  local spec = types.of_name(manager, name)
  self.type_digests[spec] = self.type_digests[spec] or recipes.of_type(manager, spec, true)
  return (core.digest_file(manager.io, manager.host, name) or "absent") .. self.type_digests[spec]
end

---@param input string
---@return string
function Builds:digest(input)
  local folder = input:match("^(.*)/$")
  self.digests[input] = self.digests[input]
    or folder and self:digest_list(folder)
    or self:digest_file(input)
  return self.digests[input]
end

---Has the pool parse the files while this thread runs their hooks.
---@param names string[]
function Builds:prepare(names)
  local manager = self.manager
  for _, name in ipairs(names) do
    self.tickets[name] = versions.next_serial(manager)
    manager.io:submit(self.tickets[name], 0, name, self.options[name], false)
  end
end

---The digests of all that went into `version`, through the loaders of the files that it read.
---@param name string
---@param version resource.Version
---@return table<string, string>
function Builds:inputs_of(name, version)
  local manager, inputs = self.manager, {}
  local waiting, is_seen = { { name = name, version = version } }, {}
  for _, file in ipairs(waiting) do
    local own = file.version or {}
    local names = own.origin and origins.names(own.origin) or { file.name }
    for _, input in ipairs(names) do
      inputs[input] = inputs[input] or self:digest(input)
    end
    -- What was saved since it was read gets a digest that nothing has, so it is made again.
    if not own.origin or origins.has_changed(manager, own.origin, false) then
      inputs[file.name] = "changed"
    end
    for folder in next, own.folders or {} do
      inputs[folder .. "/"] = self:digest(folder .. "/")
    end
    for _, other in ipairs(own.dependencies or {}) do
      waiting[#waiting + 1], is_seen[other] = not is_seen[other] and other or nil, true
    end
  end
  return inputs
end

---@param name string
---@return resource.Store?, table<string, string>|string inputs_or_message
function Builds:build(name)
  local manager, ticket = self.manager, self.tickets[name]
  if core.parse_path(name) ~= name then
    return nil, refusal(name)
  end
  self.tickets[name] = nil
  local version = data.make(manager, name, function()
    local origin, store, message = manager.io:take(manager.host, ticket or 0)
    if origin then
      return origin, store, message
    end
    return manager.io:load(manager.host, name, self.options[name], false, false)
  end)
  if not version.data then
    return nil, version.message
  end
  core.release(self.last)
  self.last = version.data
  return version.data, self:inputs_of(name, version)
end

function Builds:close()
  core.release(self.last)
  for _, ticket in next, self.tickets do
    self.manager.io:cancel(ticket)
  end
end

return Builds
