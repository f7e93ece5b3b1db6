local cjson = require "cjson"
local command = require "command"
local sandbox = require "sandbox"

local error_of, mentions = sandbox.error_of, sandbox.mentions

local PROJECT = [[
project = 1
[files."*.tmx"]
prefabs = "prefabs/{class}.prefab"
[files."*.ldtk"]
prefabs = "prefabs/{class}.prefab"
]]

local ORC = [[{
  "position": { "x": 0, "y": 0 }, "stats": { "hp": 30, "speed": 1.5 }, "is_boss": false,
  "weapon": { "$ref": "items.json:axe" }
}]]

local function map(objects)
  return '<map width="1" height="1"><objectgroup name="mobs" offsetx="100">'
    .. objects
    .. "</objectgroup></map>"
end

local function orc_with(properties)
  local object = '<object id="7" name="Grub" type="orc" x="1" y="2"><properties>%s</properties>'
  return object:format(properties) .. "</object>"
end

local LEVEL = [[{ "identifier": "Cave", "layerInstances": [ {
  "__identifier": "Mobs", "__type": "Entities", "__pxTotalOffsetX": 100,
  "entityInstances": [ { "__identifier": "orc", "iid": "a-1", "px": [1, 2], "fieldInstances": [
    { "__identifier": "%s", "__type": "Int", "__value": 50 },
    { "__identifier": "is_boss", "__type": "Bool", "__value": null } ] } ] } ] }]]

describe("scene", function()
  local box, resource

  local function spawn(objects, options)
    box.write("a.tmx", map(objects))
    resource.unload "a.tmx"
    return resource.spawn(resource.scene("a.tmx", options)).children
  end

  before_each(function()
    box = command.sandbox()
    resource = box.resource
    box.write_all({
      ["resource.toml"] = PROJECT,
      ["items.json"] = '{ "axe": { "atk": 7 }, "bow": { "atk": 3 } }',
      ["prefabs/orc.prefab"] = ORC,
      ["prefabs/rock.prefab"] = '{ "weight": 9 }',
    })
    resource.unmount(box.folder)
    resource.mount(box.folder)
  end)

  after_each(function()
    box.close()
  end)

  it("makes a child of each object that has a class, in order", function()
    local children =
      spawn(orc_with "" .. '<object id="8" x="0"/><object id="9" class="rock" x="3" y="4"/>')
    assert.equal(2, #children)
    assert.equal("prefabs/orc.prefab", resource.prefab_of(children[1]))
    assert.same({ x = 101, y = 2 }, children[1].position)
    assert.same({ weight = 9, position = { x = 103, y = 4 } }, children[2])
    assert.equal(9, resource.instantiate(resource.scene "a.tmx").children[2].weight)
  end)

  it("takes properties as overrides, by a dotted name or a class's members", function()
    local orc = spawn(orc_with [[
      <property name="is_boss" type="bool" value="true"/>
      <property name="stats.hp" type="int" value="50"/>
      <property name="stats" type="class">
        <properties><property name="speed" type="float" value="2.5"/></properties>
      </property>
      <property name="weapon" value="items.json:bow"/>]])[1]
    assert.same({ true, { hp = 50, speed = 2.5 } }, { orc.is_boss, orc.stats })
    assert.equal(resource.proxy "items.json:bow", orc.weapon)
  end)

  it("takes the class and the properties of an object's tile", function()
    box.write(
      "a.tmx",
      [[<map width="1" height="1"><tileset firstgid="5" name="mobs" tilecount="2">
        <tile id="1" type="orc">
          <properties><property name="stats.hp" type="int" value="40"/></properties>
        </tile></tileset>
        <objectgroup><object id="1" gid="2147483654"/></objectgroup></map>]]
    )
    assert.equal(40, resource.spawn(resource.scene "a.tmx").children[1].stats.hp)
  end)

  it("keeps the rest of a position that is a reference", function()
    box.write("spot.json", '{ "x": 0, "y": 0, "z": 5 }')
    box.write("prefabs/rock.prefab", '{ "position": { "$ref": "spot.json" } }')
    local rock = spawn('<object id="9" class="rock" x="3" y="4"/>')[1]
    assert.same({ x = 103, y = 4, z = 5 }, rock.position)
  end)

  it("refuses a property that reaches into a reference which another replaces", function()
    local both = orc_with [[
      <property name="weapon" value="items.json:bow"/>
      <property name="weapon.atk" type="int" value="1"/>]]
    mentions(error_of(spawn, both), "object 7", "weapon.atk", "another property replaces")
  end)

  it("makes references of a list of files, which start at the map", function()
    box.write("prefabs/orc.prefab", '{ "sounds": [{ "$ref": "items.json" }] }')
    local level = LEVEL:format("sounds")
      :gsub('"Int", "__value": 50', '"Array<FilePath>", "__value": ["a.ogg", "b.ogg"]')
    box.write("maps/w.ldtk", '{ "levels": [' .. level .. "] }")
    box.write(
      "maps/a.tmx",
      map(orc_with [[<property name="sounds" type="list">
      <item type="file" value="a.ogg"/><item type="file" value="b.ogg"/></property>]])
    )
    for _, path in ipairs({ "maps/w.ldtk:levels.1", "maps/a.tmx" }) do
      local sounds = resource.spawn(resource.scene(path)).children[1].sounds
      assert.same({ "maps/a.ogg", "maps/b.ogg" }, { tostring(sounds[1]), tostring(sounds[2]) })
      assert.is_true(resource.is_proxy(sounds[2]))
    end
  end)

  it("lets the game choose the prefabs and place the objects", function()
    local function place(object)
      return { weight = object.x + object.id }
    end
    local rocks = spawn(orc_with "", { prefabs = { orc = "prefabs/rock.prefab" }, place = place })
    assert.same({ { weight = 108 } }, rocks)
    assert.same({}, spawn(orc_with "", { prefabs = function() end }))
  end)

  it("names the object with an unknown class or a misspelt property", function()
    local message = error_of(spawn, '<object id="4" type="ork"/>')
    mentions(message, 'a.tmx: object 4: the class "ork" has no prefab', "prefabs/orc.prefab")
    message = error_of(spawn, orc_with '<property name="stats.hpp" type="int" value="1"/>')
    mentions(message, 'a.tmx: object 7 "Grub": the property "stats.hpp"', 'mean "stats.hp"')
  end)

  it("is checked by check, which names every such object", function()
    local properties = '<property name="is_bos" value="x"/><property name="weapon" value="a.json"/>'
    box.write("a.tmx", map('<object id="4" type="ork"/>' .. orc_with(properties)))
    mentions(box.run("check .", 1), "object 4", 'the property "is_bos"', 'the property "weapon"')
  end)

  it("makes the entities of a level of LDtk, in its project or outside", function()
    local outside = '{ "identifier": "Cave", "externalRelPath": "world/Cave.ldtkl" }'
    box.write_all({
      ["world.ldtk"] = ('{ "levels": [%s, %s] }'):format(LEVEL:format "stats_hp", outside),
      ["world/Cave.ldtkl"] = LEVEL:format "stats_hp",
    })
    assert.equal(resource.proxy "world/Cave.ldtkl", resource.get("world.ldtk").levels[2].level)
    for _, level in ipairs({ "world.ldtk:levels.1", "world.ldtk:levels.2" }) do
      local orc = resource.spawn(resource.scene(level)).children[1]
      assert.same({ 50, false, { x = 101, y = 2 } }, { orc.stats.hp, orc.is_boss, orc.position })
    end
    mentions(error_of(resource.scene, "world.ldtk"), "name one, as in world.ldtk:levels.1")
    box.write("world/Cave.ldtkl", LEVEL:format "stats_hpp")
    mentions(box.run("check .", 1), 'world/Cave.ldtkl: level "Cave", entity a-1', '"stats_hp"')
  end)

  it("has its prefabs written as Tiled's classes, with their defaults", function()
    local classes = cjson.decode((box.run "types --for tiled"))
    assert.same({ "orc", "rock" }, { classes[1].name, classes[2].name })
    assert.same({
      { name = "is_boss", type = "bool", value = false },
      { name = "stats.hp", type = "int", value = 30 },
      { name = "stats.speed", type = "float", value = 1.5 },
      { name = "weapon", type = "string", value = "items.json:axe" },
    }, classes[1].members)
  end)
end)
