-- Why each file is in memory. Asking is no use of a file, so it changes none of the answers.

local core = require "resource.native"
local paint = require "resource.love.inspector.paint"

---@class resource.Reason
---@field word string For a list.
---@field sentence string
---@field colour number[]

---@param file resource.File
---@return integer
local function objects_of(file)
  local loans = file.manager.usages.loans
  return loans and #core.list_keys(loans:of(file)) or 0
end

---Every reason that holds, the most telling first.
---@param file resource.File
---@param stats resource.FileStats
---@return resource.Reason[]
return function(file, stats)
  local found, manager = {}, file.manager
  local function add(word, colour, sentence, ...)
    found[#found + 1] = { word = word, colour = colour, sentence = sentence:format(...) }
  end
  if stats.status == "failed" or stats.status == "missing" then
    add(stats.status, paint.RED, "%s", file.version and file.version.message or "It has failed.")
  elseif stats.status == "loading" then
    add("loading", paint.GOLD, "It is being loaded in the background.")
  end
  if stats.pins > 0 then
    add("pinned", paint.BLUE, "It has %s.", paint.count(stats.pins, "pin"))
  end
  if file.data and stats.idle == 0 then
    add("in use", paint.GREEN, "It has just been read.")
  end
  local loans = manager.usages.loans
  -- Until it lets go, the file itself holds the object for `handle`.
  if objects_of(file) > 0 and (not file.data or loans and loans.has_let_go[file]) then
    local sentence = "The game holds %s made from it, or the collector has yet to run."
    add("held", paint.BLUE, sentence, paint.count(objects_of(file), "object"))
  end
  if file.data and core.is_held(file.root) then
    add("held", paint.BLUE, "The game holds a table of it, from get or rows.")
  end
  if manager.live_edits and manager.live_edits:is_followed(file) then
    add("followed", paint.BLUE, "Copies of its tables follow its edits.")
  end
  if file.loaded_dependents then
    local names = table.concat(stats.dependents, ", ")
    add("needed", paint.BLUE, "It is needed by %s.", names ~= "" and names or "its prefab or index")
  end
  if file.data and not found[1] then
    local config = manager.config
    local sentence = "Nothing has read it for %.0f s. It may be evicted after %g s%s."
    local sooner = config.memory_budget and ", or sooner under the budget" or ""
    add(
      ("idle %.0f s"):format(stats.idle),
      paint.GOLD,
      sentence,
      stats.idle,
      config.idle_time,
      sooner
    )
  elseif not found[1] then
    add("unloaded", paint.FAINT, "It is not in memory. A read would load it.")
  end
  return found
end
