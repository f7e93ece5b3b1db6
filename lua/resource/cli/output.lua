-- What the command prints. Nothing from a file or its name can steer the terminal.

local core = require "resource.tools.native"

local output = {}

local EPIPE = 32

local is_closed, failure = false, nil

---Only Windows has the native one.
---@type fun(text: string, is_error?: boolean): any, string?, integer?
local write = core.write
  or function(text, is_error)
    return (is_error and io.stderr or io.stdout):write(text)
  end

---@param is_written any
---@param cause? string
---@param code? integer
local function note(is_written, cause, code)
  if not is_written and not is_closed then
    is_closed, failure = true, code ~= EPIPE and cause or nil
  end
end

---Prints text that a writer has escaped already. Returns whether anyone still reads it.
---@param text string
---@return boolean
function output.raw(text)
  if not is_closed then
    note(write(text))
  end
  return not is_closed
end

---@param line string
---@return boolean
function output.line(line)
  return output.raw(core.escape(line) .. "\n")
end

---@param message string
function output.complain(message)
  write("resource: " .. core.escape(message) .. "\n", true)
end

---Why the output could not be written. A reader that has left, as `head` does, is no failure.
---@return string?
function output.finish()
  note(io.stdout:flush())
  return failure
end

---A number and its noun, such as "1 file" or "2,000 files".
---@param count integer
---@param noun? string
---@return string
function output.count(count, noun)
  local digits = ("%.0f"):format(count):reverse():gsub("%d%d%d", "%0,"):reverse():gsub("^,", "")
  return noun and ("%s %s%s"):format(digits, noun, count == 1 and "" or "s") or digits
end

return output
