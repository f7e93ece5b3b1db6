-- A project file, as rules that each give options to the files of a glob.

local core = require "resource.native"
local globs = require "resource.globs"
local schema = require "resource.project.schema"
local types = require "resource.types"

---@class resource.ProjectRule
---@field glob string
---@field options table
---@field rank integer Of two rules in one file, the higher is the stronger.

---@class resource.Project
---@field label string What messages call the file.
---@field text string
---@field at string The start of the names that it covers.
---@field inside string What its globs have in place of that, if a folder inside is mounted.
---@field rules resource.ProjectRule[] The weakest first.
---@field match fun(name: string): integer[] The positions of the rules for a name, ascending.
---@field pack { only: string[]?, exclude: string[]? }
---@field mistakes string[] If there is any, the file cannot be used.
local Project = {}
Project.__index = Project

local project = {}

---The line of the key that `trail` leads to. A packed file has none.
---@param trail any[]
---@return integer?
function Project:line_of(trail)
  return core.toml_line(self.text, trail)
end

---A message about the key that `trail` leads to.
---@param trail any[]
---@param cause string
---@return string
function Project:describe(trail, cause)
  local line = self:line_of(trail)
  local place = line and ("line %d"):format(line) or core.format_path(nil, trail)
  return ("%s: %s: %s"):format(self.label, place, cause)
end

---What its globs call the file `name`, if it covers that.
---@param name string
---@return string?
function Project:own_name(name)
  return name:sub(1, #self.at) == self.at and self.inside .. name:sub(#self.at + 1) or nil
end

---Adds its rules for `name` to `rules`, which is made if this is the first project that covers it.
---@param name string
---@param rules? resource.ProjectRule[]
---@return resource.ProjectRule[]?
function Project:add_rules(name, rules)
  local own = self:own_name(name)
  if not own then
    return rules
  end
  rules = rules or {}
  -- No rule can change how the project file itself reads.
  for _, position in ipairs(own ~= "resource.toml" and self.match(own) or {}) do
    rules[#rules + 1] = self.rules[position]
  end
  return rules
end

---Tells whether a list of globs in `[pack]` has a name, if there is that list.
---@param key "only"|"exclude"
---@return (fun(name: string): boolean)?
function Project:matcher(key)
  local matches = self.pack[key] and globs.matcher(self.pack[key])
  return matches
    and function(name)
      local own = self:own_name(name)
      return own ~= nil and matches(own)
    end
end

---The same rules, for a mount of the folder `inside` alone.
---@param inside string
---@return resource.Project
function Project:for_folder(inside)
  return setmetatable({ inside = inside .. "/" }, { __index = self }) --[[@as resource.Project]]
end

---TOML's keys have no order, so the narrower glob is the stronger: a file's own name, and then
---the one that spells out more.
---@param glob string
---@return integer
local function rank_of(glob)
  local is_name = glob:match("[^/]*$"):find("^[^*?]*%.[^*?]*$") ~= nil
  return (is_name and 0x100000 or 0) + #glob:gsub("%*%*/", ""):gsub("[*?]", "")
end

---@param self resource.Project
---@param entries table<string, table>
local function set_rules(self, entries)
  local rules, list = self.rules, {}
  for glob, options in next, entries do
    rules[#rules + 1] = { glob = glob, options = options, rank = rank_of(glob) }
  end
  table.sort(rules, function(a, b)
    return a.rank < b.rank or a.rank == b.rank and a.glob < b.glob
  end)
  for position, rule in ipairs(rules) do
    list[position] = rule.glob
  end
  self.match = globs.finder(list)
end

---@param self resource.Project
---@param mistakes resource.Mistake[]
local function set_mistakes(self, mistakes)
  local lines = {}
  for position, mistake in ipairs(mistakes) do
    local message = self:describe(mistake.trail, mistake.cause)
    self.mistakes[position], lines[message] = message, self:line_of(mistake.trail) or 0
  end
  table.sort(self.mistakes, function(a, b)
    return lines[a] < lines[b] or lines[a] == lines[b] and a < b
  end)
end

---@param store resource.Store
---@return table?, string?
local function tree_of(store)
  local tree, _, cause = core.copy_store(store, function()
    return nil, "a project file holds no references"
  end)
  core.release(store)
  return tree, cause
end

---Whether text that does not parse was meant to be a project file, and is not some other program's.
---@param text string
---@return boolean
local function claims_project(text)
  return ("\n" .. text:gsub("[%z\128-\255]", "")):find("[\r\n]%s*project%s*=%s*%d") ~= nil
end

---@param label string
---@param at string
---@param text string
---@param tree? table
---@param failure? string Why there is no tree.
---@return resource.Project
local function new(label, at, text, tree, failure)
  local self = { label = label, text = text, at = at, inside = "", rules = {}, mistakes = {} }
  setmetatable(self, Project)
  if tree then
    set_mistakes(self, schema.check(tree))
  else
    self.mistakes[1] = failure
  end
  self.pack = tree and tree.pack or {}
  set_rules(self, tree and tree.files or {})
  return self
end

---@param tree table?
---@return boolean
local function is_project(tree)
  return tree ~= nil and type(tree.project) == "number"
end

---@param text string
---@param label string
---@param at string
---@return resource.Project? project Unless it is a file of that name with another purpose.
function project.parse(text, label, at)
  local store, cause = core.parse(text, "toml", false)
  local tree
  if store then
    tree, cause = tree_of(store)
  end
  if is_project(tree) or not tree and claims_project(text) then
    return new(label, at, text, tree, cause and label .. ": " .. cause)
  end
  return nil
end

---@param mounted resource.Mounted
---@return string
local function label_of(mounted)
  local label = "resource.toml"
  for _, part in ipairs({ mounted.root, mounted.source }) do
    if type(part) == "string" and part ~= "" and part ~= "." then
      label = part:gsub("[/\\]*$", "/", 1) .. label
    end
  end
  return label
end

---@param top resource.Top
---@param mounted resource.Mounted
---@return resource.Origin, resource.Project?
function project.read(top, mounted)
  local origin, store, message = top.io:load(top.host, top.name, types.RAW, false, true)
  local label, at = label_of(mounted), top.name:match("^(.-)[^/]*$")
  local tree = store and tree_of(store)
  if tree and core.is_blob(tree.bytes) then
    return origin, project.parse(tree.bytes:string(), label, at)
  end
  -- It is in the binary format, as `pack` stores it.
  return origin, (is_project(tree) or message) and new(label, at, "", tree, message) or nil
end

return project
