-- Runs the engine's hooks when an entity is made and when it is destroyed.

local arguments = require "resource.arguments"
local calls = require "resource.calls"
local core = require "resource.native"
local entities = require "resource.entities"
local errors = require "resource.errors"
local iteration = require "resource.iteration"
local pins = require "resource.pins"
local proxies = require "resource.proxies"
local recording = require "resource.recording"
local storing = require "resource.patch.storing"
local tables = require "resource.tables"

local components = {}

---@class resource.ComponentHooks
---@field init? fun(data: any, entity: table): any A result other than `nil` replaces the component.
---@field delete? fun(value: any, entity: table) Gets what `init` returned, else the component.
---@field save? fun(value: any): any The component as data, for `to_prefab`.

---@class resource.Component: resource.ComponentHooks
---@field key string

---One component of one entity.
---@class resource.Built
---@field component resource.Component
---@field data any What `init` was given, as it was then.
---@field result any What it returned.

---What `destroy` must undo. It does not lead to its entity, which 5.1 could then never collect.
---@class resource.Life
---@field manager resource.Manager
---@field built resource.Built[]
---@field children table[] Those that were made with it.
---@field pinned resource.File[]
---@field is_building? boolean

-- How deep `init` may call `instantiate`, well short of what the C stack allows.
local MAX_NESTING = 40

local RULES = { init = arguments.FUNCTION, delete = arguments.FUNCTION, save = arguments.FUNCTION }

local NONE = {}

---A manager's state for prefabs.
---@class resource.Prefabs
---@field manager resource.Manager
---@field home { [1]: resource.Prefabs? } Itself, weakly.
---@field components resource.Component[] In the order of registration.
---@field lives table<table, resource.Life> By entity, weakly.
---@field observer? fun(entity: table, made: table<table, true>?)
---@field nesting integer How many calls of `instantiate` are running hooks.
---@field plans table<boolean, table<resource.Target, resource.Plan>> For `spawn` and not. Weak;
---each is kept by its file's version.

---Finds an entity's life, whichever manager is asked, and even from the entity's finalizer.
---@type table<table, { [1]: resource.Prefabs? }>
local homes = setmetatable({}, { __mode = "k" })

---The entities that still hold what has been deleted.
---@type table<table, true>
local is_spent = setmetatable({}, { __mode = "k" })

---@param manager resource.Manager
---@return resource.Prefabs
function components.new_state(manager)
  local state = { manager = manager, components = {}, nesting = 0, plans = {} }
  state.lives = setmetatable({}, { __mode = "k" })
  state.home = setmetatable({ state }, { __mode = "v" })
  return state
end

---@param entity table
---@return resource.Life?
local function life_of(entity)
  local state = homes[entity] and homes[entity][1]
  return state and state.lives[entity]
end

---A key that is registered again gets the new hooks and keeps its turn.
---@param state resource.Prefabs
---@param key string
---@param hooks resource.ComponentHooks
function components.register(state, key, hooks)
  arguments.check("component", "the key", key, arguments.STRING)
  local caller = "component " .. errors.show(key)
  arguments.check(caller, "the hooks", hooks, arguments.TABLE)
  local component, all = arguments.options(caller, hooks, RULES), state.components
  component.key = key
  local turn = 1
  while all[turn] and all[turn].key ~= key do
    turn = turn + 1
  end
  all[turn] = component
end

---@param entity table
---@param hook string
---@param component resource.Component
---@param raised any
---@return string
local function describe(entity, hook, component, raised)
  local origin, cause = entities[entity], errors.text_of(raised)
  local place = origin == true and "an entity" or origin
  return ("%s: component %s: %s: %s"):format(place, errors.show(component.key), hook, cause)
end

---The entity's first level, with data in place of what the hooks made.
---@param entity table
---@param place string What messages call it.
---@return table
function components.unbuilt(entity, place)
  if is_spent[entity] then
    errors.raise("%s: the entity has been destroyed, so its components cannot be saved", place)
  end
  local level = tables.shallow_copy(entity)
  for _, built in ipairs((life_of(entity) or NONE).built or NONE) do
    local key, save = built.component.key, built.component.save
    if not rawequal(level[key], nil) and save then
      local is_ok, data = core.protect(save, level[key])
      if not is_ok then
        errors.raise(describe(entity, "save", built.component, data))
      elseif rawequal(data, nil) then
        data = built.data
      end
      level[key] = data
    elseif not rawequal(built.result, nil) and rawequal(level[key], built.result) then
      level[key] = built.data
    end
  end
  return level
end

---Undoes all that was built, whatever a `delete` raises.
---@param entity table
---@return string? message Of the first that did.
local function tear_down(entity)
  local life, message = life_of(entity), nil
  if not life then
    return nil
  end
  homes[entity], life.manager.prefabs.lives[entity] = nil, nil
  for position = #life.built, 1, -1 do
    local built = life.built[position]
    local value = built.result
    if not rawequal(value, nil) then
      is_spent[entity] = true
    else
      value = rawget(entity, built.component.key)
    end
    if built.component.delete then
      if rawequal(value, nil) then
        value = built.data
      end
      local is_ok, raised =
        calls.between_changes(life.manager, built.component.delete, value, entity)
      message = message or not is_ok and describe(entity, "delete", built.component, raised) or nil
    end
  end
  for position = #life.children, 1, -1 do
    local own = tear_down(life.children[position])
    message = message or own
  end
  for _, file in ipairs(life.pinned) do
    if file.pins then
      pins.add(-1, file, file.root)
    end
  end
  return message
end

---@param entity table
function components.destroy(entity)
  local life = life_of(entity)
  if not life then
    return
  elseif life.is_building then
    errors.raise("destroy: the entity is still being built; raise an error in init to give it up")
  end
  local message = calls.run(life.manager, tear_down, entity)
  if message then
    errors.raise(message)
  end
end

---Lists the entities of `made` that are in `level`, and not within another entity.
---@param level table
---@param made table<table, true>
---@param children table[]
local function find_children(level, made, children)
  local inner = {}
  for key, value in next, level do
    inner[key] = made[value] or proxies.is_plain(value) and not entities[value] or nil
  end
  for _, key in ipairs(iteration.keys(inner)) do
    if made[level[key]] then
      children[#children + 1] = level[key]
    else
      find_children(level[key], made, children)
    end
  end
end

---@param entity table
---@param component resource.Component
---@param data any
---@return resource.Built
local function run_init(entity, component, data)
  local built = { component = component, data = data }
  if component.init then
    -- `patch(data, ...)` leaves a proxy as it is, but changes an overridden component in place.
    if storing.is_data(data) then
      built.data = storing.adopt({ caller = "its data", trail = {} }, data)
    end
    built.result = component.init(data, entity)
    if not rawequal(built.result, nil) then
      rawset(entity, component.key, built.result)
    end
  end
  return built
end

---@param life resource.Life
---@param entity table
---@param reads resource.Recording
---@return string? message
local function run_inits(life, entity, reads)
  recording.begin(life.manager, reads)
  for _, component in ipairs(life.manager.prefabs.components) do
    local data = rawget(entity, component.key)
    if not rawequal(data, nil) then
      local is_ok, built = calls.between_changes(life.manager, run_init, entity, component, data)
      if not is_ok then
        return describe(entity, "init", component, built)
      end
      life.built[#life.built + 1] = built
    end
  end
  return nil
end

---@param manager resource.Manager
---@param entity table
---@param made? table<table, true>
---@return string? message
local function build(manager, entity, made)
  local life = { manager = manager, built = {}, children = NONE, pinned = NONE, is_building = true }
  homes[entity], manager.prefabs.lives[entity] = manager.prefabs.home, life
  if made then
    life.children = {}
    find_children(entity, made, life.children)
  end
  for _, child in ipairs(life.children) do
    local message = build(manager, child, made)
    if message then
      return message
    end
  end
  local reads = { watch = "handles", files = {} }
  local _, message = core.protect(run_inits, life, entity, reads)
  recording.finish(manager, reads)
  for file in next, reads.files do
    if file.data and file.version.has_handles then
      pins.add(1, file, file.root)
      life.pinned = life.pinned == NONE and {} or life.pinned
      life.pinned[#life.pinned + 1] = file
    end
  end
  life.is_building = false
  if not (life.built[1] or life.children[1] or life.pinned[1]) then
    tear_down(entity)
  end
  return message
end

---@param manager resource.Manager
---@param entity table
---@param made? table<table, true>
---@return string? message
local function build_or_undo(manager, entity, made)
  local state = manager.prefabs --[[@as resource.Prefabs]]
  state.nesting = state.nesting + 1
  local _, message = core.protect(build, manager, entity, made)
  state.nesting = state.nesting - 1
  if not message then
    calls.deliver(manager)
  end
  -- What a listener raised is raised from here, so the caller would never get the entity either.
  if message or calls.will_raise(manager) then
    tear_down(entity)
  end
  return message
end

---Runs the hooks of a new entity and of its children. If one raises, none has happened.
---@param manager resource.Manager
---@param entity table
---@param made? table<table, true> The entities that were made with it, if there are any.
function components.build(manager, entity, made)
  if manager.prefabs.nesting >= MAX_NESTING then
    errors.raise("instantiate: calls from init nest deeper than the limit of %d", MAX_NESTING)
  end
  local message = calls.run(manager, build_or_undo, manager, entity, made)
  if message then
    errors.raise(message)
  end
end

return components
