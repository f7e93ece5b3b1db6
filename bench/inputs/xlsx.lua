-- Writes a workbook of one sheet, as a zip without compression. Needs Lua 5.3 or later.

local crc = require "bench.inputs.crc"

local SCHEMAS = "http://schemas.openxmlformats.org/"
local MAIN = SCHEMAS .. "spreadsheetml/2006/main"
local KINDS = SCHEMAS .. "officeDocument/2006/relationships"

---@param entries [string, string][] Names and contents.
---@return string
local function zip(entries)
  local body, directory = "", ""
  for _, entry in ipairs(entries) do
    local name, bytes = entry[1], entry[2]
    local fields = ("<I2xxxxxxI2I4I4I4I2xx"):pack(20, 33, crc(bytes), #bytes, #bytes, #name)
    directory = directory .. "PK\1\2\20\0" .. fields .. ("<xxxxxxxxxxI4"):pack(#body) .. name
    body = body .. "PK\3\4" .. fields .. name .. bytes
  end
  local ending = ("<xxxxI2I2I4I4xx"):pack(#entries, #entries, #directory, #body)
  return body .. directory .. "PK\5\6" .. ending
end

local function relationship(kind, target)
  local list = '<Relationships xmlns="%spackage/2006/relationships">'
    .. '<Relationship Id="rId1" Type="%s/%s" Target="%s"/></Relationships>'
  return list:format(SCHEMAS, KINDS, kind, target)
end

---@param lines (string|number)[][] Of at most 26 cells.
---@return string
return function(lines)
  local sheet = {}
  for number, cells in ipairs(lines) do
    sheet[#sheet + 1] = ('<row r="%d">'):format(number)
    for column, value in ipairs(cells) do
      local cell = type(value) == "string" and '<c r="%c%d" t="inlineStr"><is><t>%s</t></is></c>'
        or '<c r="%c%d"><v>%s</v></c>'
      sheet[#sheet + 1] = cell:format(64 + column, number, value)
    end
    sheet[#sheet + 1] = "</row>"
  end
  local workbook = '<workbook xmlns="%s" xmlns:r="%s">'
    .. '<sheets><sheet name="rows" sheetId="1" r:id="rId1"/></sheets></workbook>'
  local worksheet = '<worksheet xmlns="%s"><sheetData>%s</sheetData></worksheet>'
  return zip({
    { "_rels/.rels", relationship("officeDocument", "xl/workbook.xml") },
    { "xl/workbook.xml", workbook:format(MAIN, KINDS) },
    { "xl/_rels/workbook.xml.rels", relationship("worksheet", "worksheets/sheet1.xml") },
    { "xl/worksheets/sheet1.xml", worksheet:format(MAIN, table.concat(sheet)) },
  })
end
