-- Serves game data from every worker of an nginx server.
local resource = require "resource"

local shop = {}

local items = resource.rows "items.json"

-- The number of refreshes that this process has carried out.
local generation = 0

local function wanted_generation()
  return ngx.shared.shop:get "generation" or 0
end

--- Runs in the master. The workers inherit what it loads.
function shop.init()
  -- Whatever lands in the folder, a worker serves one version until it refreshes.
  resource.mount(ngx.config.prefix() .. "assets", { snapshot = true })
  resource.request(items):wait()
  resource.pin(items)
  generation = wanted_generation()
end

local function tick()
  if generation ~= wanted_generation() then
    generation = wanted_generation()
    local changed, message = resource.refresh()
    if not changed then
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
  resource.request("news.json"):wait(function()
    ngx.sleep(0.005)
  end)
  ngx.print(resource.encode(resource.get "news.json", "json"))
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
