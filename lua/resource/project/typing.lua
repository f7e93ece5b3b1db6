-- A file's type under project files: their rules in order, and what `register` says over those.

local core = require "resource.native"
local overlay = require "resource.project.overlay"
local registry = require "resource.registry"
local types = require "resource.types"

-- A project file changes no default of these.
local IS_OPAQUE = { raw = true, image = true, none = true, binary = true, script = true }

---A type whose files all fail.
---@param message string
---@return resource.Type
local function failing(message)
  local function evaluate()
    error(message, 0)
  end
  local options = assert(core.read_options({ syntax = "none" }))
  return { options = options, evaluate = evaluate, project_digest = message }
end

---@param registered resource.Type
---@param rules resource.ProjectRule[] The weakest first.
---@return resource.Type
local function merge(registered, rules)
  local spec = { in_project = true }
  for _, rule in ipairs(rules) do
    spec = overlay(spec, rule.options)
  end
  local digest = core.digest(assert(core.encode(spec, error, "binary")))
  spec = overlay(spec, registered)
  local options, cause = registry.read_options(spec)
  spec.options, spec.project_digest = options, digest
  return options and spec or failing("its options do not go together: " .. cause)
end

---@param known resource.Types
---@param name string
---@return resource.Type
return function(known, name)
  local rules ---@type resource.ProjectRule[]?
  for _, project in ipairs(known.projects) do
    if project.mistakes[1] then
      return failing(project.mistakes[1])
    end
    rules = project:add_rules(name, rules)
  end
  local spec = registry.find(known.registry, name, rules ~= nil)
  local syntax = rules and (spec.syntax or types.syntax_of({ in_project = true }, name))
  if not rules or not rules[1] and IS_OPAQUE[syntax or "raw"] then
    return spec
  end
  local key, merged = "", known.merged[spec] or {}
  for _, rule in ipairs(rules) do
    key = key .. tostring(rule)
  end
  known.merged[spec], merged[key] = merged, merged[key] or merge(spec, rules)
  return merged[key]
end
