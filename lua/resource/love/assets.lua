-- What LÖVE's types have in common: a loaded file makes objects, and lends them to the game.
--
-- Nothing that has been lent is ever released here. The collector frees it; see `loans.lua`.

local core = require "resource.native"
local usage = require "resource.usage"

local assets = {}

---One version of a file, as LÖVE holds it.
---@class resource.LoveAsset
---@field data table What its proxy reads.
---@field bytes number
---@field new_handle? fun(): any Finds the object for `handle`, or makes it.
---@field new_object? fun(...): any Makes one that is the caller's alone, from LÖVE's arguments.
---@field source? any The `ImageData` or `FileData` that objects are made from.
---@field let_go? fun(): boolean? Drops what it keeps beside `handle`, and says if there was any.
---@field in_use? fun(): boolean
---@field activate? fun() Is called when it becomes the current version, or that again.
---@field free? fun(successor: resource.LoveAsset?)
---@field handle? fun(): any The last object for `handle`, while that lives.
---@field serial? integer

---Weak, so that a manager can be collected. Each asset is kept by its type.
---@type table<table, resource.LoveAsset>
local by_data = setmetatable({}, { __mode = "kv" })

---Files that are being loaded for a call such as `newImage`, which needs no `handle`.
---@type table<resource.File, "blocking"|"background">
local intercepted = setmetatable({}, { __mode = "k" })

---The `load` hooks that `assets.spec` has made, each with its kind.
---@type table<function, string>
local kinds = setmetatable({}, { __mode = "k" })

local last_serial = 0

---@param object any
---@return boolean
function assets.is_alive(object)
  -- LÖVE's `__eq` is false for a released object, even against itself.
  return object ~= nil and getmetatable(object).__eq(object, object)
end

---@param file resource.File
---@return resource.LoveAsset?
function assets.of(file)
  return by_data[file.data]
end

---@param asset resource.LoveAsset
local function give_handle(asset)
  if asset.new_handle and not asset.data.handle then
    asset.data.handle = asset.handle and asset.handle() or asset.new_handle()
    local weak = setmetatable({ asset.data.handle }, { __mode = "v" })
    function asset.handle()
      return assets.is_alive(weak[1]) and weak[1] or nil
    end
  end
end

---@type resource.Lender
local LENDER = {
  is_alive = assets.is_alive,
  let_go = function(file)
    local asset = assets.of(file)
    if not asset then
      return false
    end
    local had_any = asset.let_go and asset.let_go() or asset.data.handle ~= nil
    asset.data.handle = nil
    return had_any
  end,
  take_back = function(file)
    if assets.of(file) and not intercepted[file] then
      give_handle(by_data[file.data])
    end
  end,
}

---@param api resource
---@return resource.Manager
function assets.manager_of(api)
  return core.file_of(api.proxy("main.lua")).manager
end

---@param file resource.File
---@return resource.Loans
function assets.loans(file)
  return usage.start_lending(file.manager, LENDER)
end

---@generic T
---@param file resource.File
---@param object T
---@param loan resource.Loan
---@return T
function assets.lend(file, object, loan)
  assets.loans(file):add(file, object, loan)
  return object
end

---@param file resource.File
---@param how "blocking"|"background"|nil
function assets.set_intercepted(file, how)
  intercepted[file] = how
end

---@param file resource.File
---@return boolean
function assets.is_on_trial(file)
  return intercepted[file] == "blocking"
end

---@param file resource.File
---@return boolean
function assets.is_in_background(file)
  return intercepted[file] == "background"
end

---@param spec resource.Type
---@return string? kind Absent for a type that the game has registered.
function assets.kind_of(spec)
  return kinds[spec.load]
end

---Writes one line to stderr.
---@param message string
function assets.warn(message)
  io.stderr:write("resource: ", (message:gsub("%s*\n%s*", " ")), "\n")
end

---The type for one kind of file.
---@param api resource
---@param kind string
---@param make fun(tree: table, file: resource.File, needs_handle: boolean): resource.LoveAsset
---@return resource.TypeSpec
function assets.spec(api, kind, make)
  local manager = assets.manager_of(api)
  local spec, loaded = { syntax = "raw", reads = false }, {}

  function spec.load(tree, name)
    local file = manager.files[name]
    local has_let_go = file.data and assets.loans(file).has_let_go[file]
    local needs_handle = not (intercepted[file] or has_let_go)
    local asset = make(tree, file, needs_handle)
    if needs_handle then
      give_handle(asset)
    end
    if asset.activate then
      asset.activate()
    end
    last_serial = last_serial + 1
    loaded[asset.data], by_data[asset.data], asset.serial = asset, asset, last_serial
    return asset.data
  end

  function spec.unload(data, name)
    local file = manager.files[name]
    local asset, current = loaded[data], assets.of(file)
    loaded[data], by_data[data] = nil, nil
    local is_undone = current and current.serial < asset.serial
    if asset.free then
      asset.free(not is_undone and current or nil)
    end
    if asset.source then
      asset.source:release()
    end
    if current and is_undone and current.activate then
      current.activate()
    end
    if next(assets.loans(file):of(file)) then
      assets.loans(file):ask_for_collection()
    end
  end

  function spec.size(data)
    return loaded[data].bytes
  end

  function spec.in_use(data)
    return loaded[data].in_use ~= nil and loaded[data].in_use()
  end

  kinds[spec.load] = kind
  return spec
end

return assets
