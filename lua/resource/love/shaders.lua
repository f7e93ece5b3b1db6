-- GLSL files as shaders.

local assets = require "resource.love.assets"
local data = require "resource.love.data"

local shaders = {}

---@class resource.LoveShader
---@field handle any A LÖVE `Shader`; absent without `love.graphics`.

---@param tree { bytes: resource.Blob }
---@param file resource.File
---@return resource.LoveAsset
local function new_asset(tree, file)
  local asset = { data = {}, bytes = #tree.bytes }
  if love.graphics then
    -- As data, since LÖVE would try a string as a file's name first.
    asset.source = data.of_file(tree, file.name)
    function asset.new_handle()
      return assets.lend(file, love.graphics.newShader(asset.source), { bytes = asset.bytes })
    end
  end
  return asset
end

---@param api resource
function shaders.register(api)
  local spec = assets.spec(api, "shader", new_asset)
  for _, extension in ipairs({ "glsl", "frag", "vert" }) do
    api.register(extension, spec)
  end
end

return shaders
