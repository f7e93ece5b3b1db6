-- Serves game data from every worker of an nginx server.
local resource = require "resource"

local shop = {}

local items = resource.proxy "items.json"
local news = resource.proxy "news.json"

-- The number of reloads that this process has carried out.
local generation = 0

local function wanted_generation()
  return ngx.shared.shop:get "generation" or 0
end

--- Runs in the master. The workers inherit what it loads.
function shop.init()
  resource.mount(ngx.config.prefix() .. "assets")
  resource.request(items):wait()
  resource.pin(items)
  generation = wanted_generation()
end

local function tick()
  if generation ~= wanted_generation() then
    generation = wanted_generation()
    local reloaded, message = resource.reload { items, news }
    if not reloaded then
      ngx.log(ngx.WARN, "keeping the old data: ", message)
    end
  end
  resource.update()
end

function shop.init_worker()
  assert(ngx.timer.every(0.05, tick))
end

--- GET /item?id=1
function shop.item()
  local item = items[tonumber(ngx.var.arg_id) or 0]
  if not item then
    return ngx.exit(ngx.HTTP_NOT_FOUND)
  end
  ngx.print(resource.encode(item, "json"))
end

--- GET /news. While the file loads on the IO pool, the worker serves other requests.
function shop.news()
  if resource.status(news) == "unloaded" then
    resource.request(news)
  end
  while resource.status(news) == "loading" do
    ngx.sleep(0.01)
  end
  ngx.print(resource.encode(news, "json"))
end

--- POST /reload. Each worker has a manager of its own, so all of them must be told.
function shop.reload()
  if ngx.req.get_method() ~= "POST" then
    return ngx.exit(ngx.HTTP_NOT_ALLOWED)
  end
  ngx.shared.shop:incr("generation", 1, 0)
  return ngx.exit(ngx.HTTP_NO_CONTENT)
end

return shop
