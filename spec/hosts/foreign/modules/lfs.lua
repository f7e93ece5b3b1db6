-- As much of LuaFileSystem as busted needs to find the specs.

local lfs = {}

local function output_of(command)
  local pipe = assert(io.popen(command))
  local output = pipe:read "*a"
  pipe:close()
  return output
end

local function quote(path)
  return "'" .. path:gsub("\\", "/") .. "'"
end

function lfs.attributes(path, field)
  local test = "if [ -d %s ]; then echo directory; elif [ -e %s ]; then echo file; fi"
  local mode = output_of(test:format(quote(path), quote(path))):match "%a+"
  return mode and (field and mode or { mode = mode })
end

lfs.symlinkattributes = lfs.attributes

function lfs.dir(path)
  return output_of("ls " .. quote(path)):gmatch "[^\n]+"
end

function lfs.currentdir()
  return output_of("pwd"):match "[^\n]+"
end

-- busted changes to the folder that it is in.
function lfs.chdir()
  return true
end

return lfs
