-- What the names of files tell, and what `check` warns of by them alone.

local core = require "resource.native"
local edits = require "resource.project.edits"
local errors = require "resource.errors"
local globs = require "resource.globs"
local selection = require "resource.tools.selection"

local names = {}

-- The engine or a person reads these, so nobody expects a syntax to.
local MEDIA = "png jpg jpeg gif bmp tga webp ico dds ktx ktx2 pvr astc hdr exr ogg oga wav mp3 "
  .. "flac opus mid xm it s3m ogv mp4 webm ttf otf fnt glsl frag vert md"

local IS_MEDIA = {}
for extension in MEDIA:gmatch("%S+") do
  IS_MEDIA[extension] = true
end

---For a listed name that is no path. A list has control characters escaped, with a backslash.
---@param name string
---@return string
function names.refusal(name)
  return name .. ": a name cannot hold ':' or '\\', or a control character"
end

---@param name string
---@return string extension With its dot, or `""`.
function names.extension(name)
  return name:match("%.[^./]*$") or ""
end

---@param name string
---@return boolean
function names.is_media(name)
  local last = name:match("[^/]*$"):lower()
  local is_notice = last:find("^readme") or last:find("^licen[cs]e") or last:find("^copying")
  local is_text = not last:find(".", 1, true) or last:find("%.txt$")
  return IS_MEDIA[names.extension(last):sub(2)] or is_notice ~= nil and is_text ~= nil
end

---@param list string[]
---@return { extension: string, [integer]: string }[] groups In the order of their first names.
function names.by_extension(list)
  local groups, group_of = {}, {}
  for _, name in ipairs(list) do
    local extension = names.extension(name)
    if not group_of[extension] then
      group_of[extension] = { extension = extension }
      groups[#groups + 1] = group_of[extension]
    end
    table.insert(group_of[extension], name)
  end
  return groups
end

---Such as `12 .png, notes.txt`.
---@param list string[]
---@return string
function names.summary(list)
  local parts = {}
  for position, group in ipairs(names.by_extension(list)) do
    local kind = group.extension == "" and "with no extension" or group.extension
    parts[position] = group[2] and ("%d %s"):format(#group, kind) or group[1]
  end
  return table.concat(parts, ", ")
end

---One warning for each extension among files that nothing gives a syntax.
---@param warnings string[]
---@param unread string[]
function names.warn_of_unread(warnings, unread)
  for _, group in ipairs(names.by_extension(unread)) do
    local others = group[2] and (", nor %d more like it"):format(#group - 1) or ""
    local remedy = core.syntax_of(group.extension:sub(2), true)
        and "it is read under a project file, which resource init writes"
      or 'give it a syntax, or "raw" if its bytes are meant'
    warnings[#warnings + 1] = ("%s: no syntax read it%s; %s"):format(group[1], others, remedy)
  end
end

---Warns of files whose names differ only in letter case or Unicode form: in a mod, such a file
---overrides nothing.
---@param warnings string[]
---@param listed string[]
---@param is_checked table<string, true>
function names.warn_of_twins(warnings, listed, is_checked)
  local first = {}
  for _, name in ipairs(listed) do
    local folded = core.fold_name(name)
    local twin = first[folded]
    if twin and (is_checked[name] or is_checked[twin]) then
      local message = "%s: differs from %s only in letter case or Unicode form, so neither "
        .. "overrides the other, and some systems cannot hold both"
      warnings[#warnings + 1] = message:format(name, twin)
    end
    first[folded] = twin or name
  end
end

---@param warnings string[]
---@param list resource.Mounted[]
function names.warn_of_garbled(warnings, list)
  for _, mounted in ipairs(list) do
    local name = mounted.mount and mounted.mount:guessed_name()
    local message = "%s: its names are not UTF-8, so %s may be garbled and override nothing; "
      .. 'zip it with UTF-8 names, or mount it with an encoding such as { encoding = "gbk" }'
    warnings[#warnings + 1] = name and message:format(mounted.source, errors.show(name))
  end
end

---@param warnings string[]
---@param project resource.Project
---@param listed string[]
local function warn_of_rules(warnings, project, listed)
  local folded, own_names, is_used, missed = {}, {}, {}, {}
  for position, rule in ipairs(project.rules) do
    folded[position] = core.fold_name(rule.glob)
  end
  local match_folded = globs.finder(folded)
  for _, name in ipairs(listed) do
    local own, has_rule = project:own_name(name), {}
    own_names[#own_names + 1] = own
    for _, position in ipairs(own and project.match(own) or {}) do
      is_used[position], has_rule[position] = true, true
    end
    for _, position in ipairs(own and match_folded(core.fold_name(own)) or {}) do
      missed[position] = missed[position] or not has_rule[position] and name
    end
  end
  for position, rule in ipairs(project.rules) do
    local cause = not is_used[position] and selection.describe_idle(rule.glob, own_names)
    if missed[position] then
      local message = "%s does not apply to %s, which differs in letter case or Unicode form"
      cause = message:format(errors.show(rule.glob), missed[position])
    end
    -- A packed project file has rules for the files that were left out, too.
    if cause and (missed[position] or project.text ~= "") then
      warnings[#warnings + 1] = project:describe({ "files", rule.glob }, cause)
    end
  end
end

---Warns of rules that miss their files, and of files that only look like project files.
---@param warnings string[]
---@param list resource.Mounted[]
---@param listed string[]
---@param is_checked table<string, true>
function names.warn_of_projects(warnings, list, listed, is_checked)
  local is_project = {}
  for _, mounted in ipairs(list) do
    local top = mounted.top
    is_project[top.name] = is_project[top.name] or top.project ~= nil
    if top.project then
      warn_of_rules(warnings, top.project, listed)
    end
  end
  for _, name in ipairs(listed) do
    if is_checked[name] and edits.is_project_name(name) and not is_project[name] then
      local cause = is_project[name] == nil and "is not at the top of a mount"
        or "lacks project = 1"
      warnings[#warnings + 1] = ("%s: %s, so it is read as plain data"):format(name, cause)
    end
  end
end

return names
