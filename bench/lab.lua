-- Runs cases in fresh processes of one Lua, and turns their samples into ratios.

local inputs = require "bench.inputs"
local system = require "bench.system"

---A case of bench/cases/ and its arguments; or, with `is_command`, the words of another program.
---@alias bench.Job (string|number)[]|{ is_command: true? }

---What a job returned: for each field, one number a round.
---@alias bench.Samples table<string, number[]>|{ label: string }

---@class bench.Lab
---@field lua string The interpreter.
---@field rounds integer
---@field known table<string, bench.Samples>
local Lab = {}
Lab.__index = Lab

---@param lua string
---@param rounds integer
---@return bench.Lab
function Lab.new(lua, rounds)
  return setmetatable({ lua = lua, rounds = rounds, known = {} }, Lab)
end

---@param numbers number[]
---@return number
function Lab.median(numbers)
  local sorted = table.move(numbers, 1, #numbers, 1, {})
  table.sort(sorted)
  local middle = (#sorted + 1) / 2
  return (sorted[math.floor(middle)] + sorted[math.ceil(middle)]) / 2
end

---@param job bench.Job
---@param round integer
---@return string output
function Lab:run(job, round)
  local words = { "env", "BENCH_ROUND=" .. round, self.lua, "bench/case.lua" }
  return system.run(table.move(job, 1, #job, job.is_command and 3 or 5, words))
end

---Runs the jobs in turn, round after round, so that a drift in speed reaches them all alike.
---Jobs that give a `check` must give the same one. A job that has run before is not run again.
---@param jobs (bench.Job|{ label: string? })[]
---@param rounds? integer For jobs that need more or fewer than the others.
---@return bench.Samples[]
function Lab:compare(jobs, rounds)
  local all = {}
  for position, job in ipairs(jobs) do
    local key = table.concat(job, " ") .. " " .. (rounds or self.rounds)
    self.known[key] = self.known[key] or { label = job.label, done = 0 }
    all[position] = self.known[key]
  end
  for round = 1, rounds or self.rounds do
    for position, samples in ipairs(all) do
      if samples.done < round then
        for field, number in self:run(jobs[position], round):gmatch("(%S+) (%S+)") do
          samples[field] = samples[field] or {}
          samples[field][round] = assert(tonumber(number))
        end
        samples.done = round
      end
    end
  end
  for position, samples in ipairs(all) do
    for _, check in ipairs(samples.check or {}) do
      if check ~= all[1].check[1] then
        local first, other = table.concat(jobs[1], " "), table.concat(jobs[position], " ")
        error(("on %s, '%s' and '%s' read different values"):format(self.lua, first, other), 0)
      end
    end
  end
  return all
end

---A job for this library, then one for each peer that this Lua has, on the same value.
---@param case string
---@param value bench.Table
---@param ... string|number
---@return bench.Job[]
function Lab:against_peers(case, value, ...)
  local folder = inputs.cached(value.binary .. "." .. self.lua, function(path)
    system.run({ "mkdir", path })
    self:run({ "tables.convert", value.binary, path }, 1)
  end)
  local jobs = { { label = "resource", case, "resource", value.binary, ... } }
  for peer in system.run({ "ls", inputs.path(folder) }):gmatch("[^\n]+") do
    jobs[#jobs + 1] = { label = peer, case, peer, folder .. "/" .. peer, ... }
  end
  return jobs
end

return Lab
