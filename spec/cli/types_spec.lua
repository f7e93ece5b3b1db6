local command = require "command"
local sandbox = require "sandbox"

local mentions = sandbox.mentions

describe("resource types", function()
  local box

  before_each(function()
    box = command.sandbox()
  end)

  after_each(function()
    box.close()
  end)

  it("gives records a class, with the fields that some lack as optional", function()
    box.write_all({
      ["items.json"] = '[{"stats": {"atk": 1}}, {"stats": {"atk": 1.5}, "x y": ["a"],'
        .. ' "by": {"$ref": "mobs.json:orc"}}]',
      ["mobs.json"] = '{"orc": {"hp": 1}, "elf": {"hp": 2}, "imp": {"hp": 3}}',
    })
    local text = box.run "types"
    mentions(
      text,
      "---@alias data.items data.items.item[]\n",
      "---@class data.items.item\n---@field by? data.mobs.item\n"
        .. '---@field stats data.items.item.stats\n---@field ["x y"]? string[]\n',
      "---@class data.items.item.stats\n---@field atk number\n",
      "---@class data.mobs: { [string]: data.mobs.item }\n---@field elf data.mobs.item\n",
      '---@overload fun(x: "items.json"): data.items\n'
    )
    assert.is_function((loadstring or load)(text))
  end)

  it("takes a sheet's types from its columns", function()
    box.write_all({
      ["resource.toml"] = 'project = 1\n[files."a.csv"]\nkey = "id"\n'
        .. 'columns = { kind = { one_of = ["x", "y"] }, drops = { list = "integer" } }',
      ["a.csv"] = "id,kind,drops\n1,x,\n",
    })
    mentions(
      box.run "types --for lua",
      "---@alias data.a table<integer, data.a.item>",
      '---@field drops? integer[]\n---@field id integer\n---@field kind "x"|"y"\n'
    )
  end)

  it("leaves out a file that does not read, with a warning, and what has a loader", function()
    box.write_all({
      ["game/a.json"] = "[",
      ["game/b.toml"] = "x = 1",
      ["types.lua"] = 'require("resource").register("toml", { load = error })',
    })
    local text = box.run "types game --require types.lua"
    mentions(text, "warning: a.json: line 1")
    assert.is_nil(text:find("@overload"))
  end)
end)
