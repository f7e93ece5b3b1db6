local command = require "command"
local sandbox = require "sandbox"

local error_of, mentions = sandbox.error_of, sandbox.mentions

local function map(body, attributes)
  local start =
    '<map orientation="orthogonal" width="2" height="1" tilewidth="8" tileheight="8" %s>'
  return start:format(attributes or "") .. "\n" .. body .. "\n</map>\n"
end

local function layer(data)
  return '<layer id="1" name="floor" width="2" height="1">' .. data .. "</layer>"
end

local TILESET = [[
<tileset name="walls" tilewidth="8" tileheight="8" tilecount="%d" columns="2">
  <image source="../art/walls.png" width="16" height="16"/>
</tileset>
]]
local WITH_TILESET = map '<tileset firstgid="1" source="../sets/walls.tsx"/>'

describe("a map of Tiled", function()
  local box, resource

  local function read(text, name)
    box.write_all({ [name or "a.tmx"] = text })
    resource.unload(name or "a.tmx")
    return resource.copy(resource.proxy(name or "a.tmx"))
  end

  before_each(function()
    box = command.sandbox()
    resource = box.resource
    box.write_all({
      ["resource.toml"] = "project = 1",
      ["sets/walls.tsx"] = TILESET:format(4),
      ["art/walls.png"] = "pixels",
      ["maps/a.tmx"] = WITH_TILESET,
    })
    resource.unmount(box.folder)
    resource.mount(box.folder)
  end)

  after_each(function()
    box.close()
  end)

  it("gives a list of ids from every encoding", function()
    for _, data in ipairs({
      '<data><tile gid="1"/><tile gid="2"/></data>',
      '<data encoding="csv">\r\n1,2\r\n</data>',
      '<data encoding="base64">\n AQAAAAIAAAA=\n</data>',
      '<data encoding="base64" compression="zlib">eJxjZGBgYAJiAAAYAAQ=</data>',
      '<data encoding="base64" compression="gzip">H4sIAAAAAAACA2NkYGBgAmIAfBeBAwgAAAA=</data>',
      '<data encoding="base64" compression="zstd">KLUv/SAIQQAAAQAAAAIAAAA=</data>',
    }) do
      assert.same({ 1, 2 }, read(map(layer(data))).layers[1].data, data)
    end
    local json = [[{ "type": "map", "layers": [ { "type": "tilelayer", "width": 2, "height": 1,
      "encoding": "base64", "data": "AQAAAAIAAAA=" } ] }]]
    assert.same({ 1, 2 }, read(json, "a.tmj").layers[1].data)
  end)

  it("keeps the bits that flip a tile", function()
    local flipped = read(map(layer '<data encoding="csv">2147483649,0</data>'))
    assert.same({ 2147483649, 0 }, flipped.layers[1].data)
  end)

  it("has chunks if it is infinite, and layers within groups", function()
    local chunk = '<data encoding="csv"><chunk x="-2" y="3" width="2" height="1">5,6</chunk></data>'
    local group =
      read(map('<group name="g">' .. layer(chunk) .. "</group>", 'infinite="1"')).layers[1]
    assert.equal("group", group.type)
    assert.same(
      { { x = -2, y = 3, width = 2, height = 1, data = { 5, 6 } } },
      group.layers[1].chunks
    )
  end)

  it("has its outside tilesets filled in, with their images as references", function()
    local tileset = resource.get("maps/a.tmx").tilesets[1]
    assert.same({ "walls", 1, 4 }, { tileset.name, tileset.firstgid, tileset.tilecount })
    assert.equal(resource.proxy "art/walls.png", tileset.texture)
  end)

  it("has its templates filled in, under the object's own values", function()
    box.write_all({
      ["sets/door.tx"] = [[
        <template><tileset firstgid="1" source="walls.tsx"/>
          <object name="door" class="door" gid="3" width="8" height="8"><properties>
            <property name="hp" type="int" value="5"/>
            <property name="open" type="bool" value="true"/>
          </properties></object>
        </template>]],
    })
    local object = read(map [[
      <tileset firstgid="11" source="sets/walls.tsx"/>
      <objectgroup><object id="7" template="sets/door.tx" x="1" y="2">
        <properties><property name="hp" type="int" value="9"/></properties>
      </object></objectgroup>]]).layers[1].objects[1]
    assert.same({ "door", "door", 13, 1 }, { object.name, object.type, object.gid, object.x })
    assert.same({
      { name = "hp", type = "int", value = 9 },
      { name = "open", type = "bool", value = true },
    }, object.properties)
  end)

  it("reloads when its tileset does, or is saved while watched", function()
    local tileset = resource.get("maps/a.tmx").tilesets[1]
    box.write_all({ ["sets/walls.tsx"] = TILESET:format(6) })
    assert(resource.reload "sets/walls.tsx")
    assert.equal(6, tileset.tilecount)
    resource.watch()
    box.write_all({ ["sets/walls.tsx"] = TILESET:format(12) })
    box.pass(5)
    box.settle()
    assert.equal(12, tileset.tilecount)
  end)

  it("has its images loaded by request", function()
    resource.request("maps/a.tmx"):wait()
    assert.equal("loaded", resource.status "art/walls.png")
  end)

  it("is packed whole, and again when its tileset changes", function()
    box.run "pack . .out"
    box.write_all({ ["sets/walls.tsx"] = TILESET:format(6) })
    box.run "pack . .out"
    assert.equal("return 6\n", box.run "dump --mount .out maps/a.tmx:tilesets.1.tilecount")
  end)

  it("names the place where it is cut short", function()
    local whole = map(layer '<data encoding="csv">1,2</data>')
    for size = 1, #whole - 2, 7 do
      mentions(error_of(read, whole:sub(1, size)), "a.tmx: line ")
    end
  end)

  it("names the layer whose data does not fit", function()
    local short = map(layer '<data encoding="csv">1</data>')
    mentions(error_of(read, short), "a.tmx: line 2", "2 by 1 tiles are 2, but its data has 1")
  end)

  it("names a missing tileset or image, in the game and in check", function()
    box.remove "art/walls.png"
    mentions(box.run("check .", 1), "maps/a.tmx", "art/walls.png")
    box.remove "sets/walls.tsx"
    mentions(error_of(resource.get, "maps/a.tmx"), "maps/a.tmx: line 2", "sets/walls.tsx")
    mentions(box.run("check .", 1), "maps/a.tmx: line 2", "sets/walls.tsx")
  end)

  it("is bytes without a project file, unless it is registered", function()
    box.remove "resource.toml"
    resource.unmount(box.folder)
    resource.mount(box.folder)
    assert.equal(WITH_TILESET, resource.get("maps/a.tmx").bytes:string())
    resource.register("tmx", { syntax = "tiled" })
    assert(resource.reload "maps/a.tmx")
    assert.equal("walls", resource.get("maps/a.tmx").tilesets[1].name)
  end)
end)
