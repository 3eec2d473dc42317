-- The state of a cluster changes only in these scripts, so each change is atomic. They are sent as
-- one script: ARGV is the key prefix, an operation's name, and that operation's arguments. Every
-- operation is safe to repeat, because a caller that loses its connection calls it again.
--
-- A *unit* is some sentences of a batch, named "batch-start-end"; it is the whole batch unless that
-- was split. A unit is in exactly one place: waiting, in flight, among the results, or among the
-- failures. A *flight*, named "run-unit", is a unit between stages. RQ jobs only announce flights:
-- an operation returns the flights to announce, and the sweep finds any whose job was lost.
-- A flight's *stage* is a place in its run's route, from 1. store.py declares the stages' names.

local prefix = ARGV[1] .. ':'
local call = redis.call
local time = call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)

local RUN_PARTS = { '', ':input', ':left', ':batches', ':waiting', ':results', ':failures' }
local RUNS, ACTIVE, FLIGHTS = prefix .. 'runs', prefix .. 'active', prefix .. 'flights'
local WORKERS, COUNTERS = prefix .. 'workers', prefix .. 'counters'
local ABILITIES, PROBE = prefix .. 'abilities', prefix .. 'probe'
local JOB_GRACE = 4000 -- milliseconds before the sweep looks for a queued flight's job

-- Redis refuses this write, which changes nothing, when it is out of memory. INFO may be denied.
local probed = redis.pcall('SETRANGE', PROBE, 0, '')
local full = type(probed) == 'table' and probed.err:find('OOM') ~= nil

local operations = {}
local announce = {}

local function whole(number) return string.format('%.0f', number) end
local function run_key(run, part) return prefix .. 'run:' .. run .. (part or '') end
local function flight_key(flight) return prefix .. 'flight:' .. flight end
local function model_key(model) return prefix .. 'model:' .. model end
local function queue_key(name) return prefix .. 'rq:queue:' .. name end
local function job_key(job) return prefix .. 'rq:job:' .. job end
local function job_id(flight, name) return flight .. '-' .. name end
local function field(key, name) return tonumber(call('HGET', key, name)) or 0 end
local function state_of(run) return call('HGET', run_key(run), 'state') end

local function parse_flight(flight)
  local run, unit, batch, first, last = flight:match('^(%w+)%-((%d+)%-(%d+)%-(%d+))$')
  return run, unit, batch, tonumber(first), tonumber(last)
end

local function names(text)
  local found = {}
  for name in text:gmatch('%S+') do found[#found + 1] = name end
  return found
end

local function as_table(pairs)
  local found = {}
  for i = 1, #pairs, 2 do found[pairs[i]] = pairs[i + 1] end
  return found
end

local function route_of(run) return names(call('HGET', run_key(run), 'route') or LIST_ROUTE) end
local function done_in(run) return field(run_key(run), table.remove(route_of(run))) end

-- The name of the stage at which a flight stands, or '' if it has landed.
local function stage_of(flight)
  return call('HGET', flight_key(flight), 'stage') and
    route_of(parse_flight(flight) or '')[field(flight_key(flight), 'stage')] or ''
end

-- A worker's *about* and a run's *wants* are lines such as "stage scorer" and "device cuda".
local function wants_of(run, stage) return call('HGET', run_key(run), 'wants:' .. stage) end

local function serves(about, stage, wants)
  for line in ('stage ' .. stage .. '\n' .. (wants or '')):gmatch('[^\n]+') do
    if not about:find('\n' .. line .. '\n', 1, true) then return false end
  end
  return true
end

-- Batches that only some workers can do wait in a queue of their run's own.
local function queue_of(run, stage) return wants_of(run, stage) and stage .. '.' .. run or stage end

-- `counted` is the last stage that has counted the unit, so that doing it again counts nothing.
local function wait(run, unit, counted, push)
  call(push, run_key(run, ':waiting'), unit .. ' ' .. counted .. ' ' .. whole(now))
  call('ZADD', ACTIVE, 'NX', 0, run)
end

local function remove_job(flight, name)
  local job = job_id(flight, name)
  call('LREM', queue_key(queue_of(parse_flight(flight) or '', name)), 0, job)
  call('LREM', queue_key(name) .. ':intermediate', 0, job)
  call('DEL', job_key(job))
end

local function queue(flight, stage)
  call('HSET', flight_key(flight), 'stage', stage, 'owner', '')
  remove_job(flight, stage_of(flight))
  call('ZADD', FLIGHTS, whole(now + JOB_GRACE), flight)
  announce[#announce + 1] = { flight, queue_of(parse_flight(flight), stage_of(flight)) }
end

local function land(flight)
  remove_job(flight, stage_of(flight))
  call('DEL', flight_key(flight))
  call('ZREM', FLIGHTS, flight)
  local run = parse_flight(flight)
  call('HINCRBY', run_key(run), 'flying', -1)
end

-- Each one's name, the stage at which it works or waits, and its about. A worker of the first
-- release has no about.
local function live_workers()
  local found, all, abouts = {}, call('HGETALL', WORKERS), as_table(call('HGETALL', ABILITIES))
  for i = 1, #all, 2 do
    local stage, expires = all[i + 1]:match('^(%a+) (%d+)$')
    if tonumber(expires) > now then
      found[#found + 1] = { all[i], stage, abouts[all[i]] or '\nstage ' .. stage .. '\n' }
    end
  end
  return found
end

local function has_crew(run, workers)
  for _, stage in ipairs(route_of(run)) do
    local wants, found = wants_of(run, stage), false
    for _, worker in ipairs(workers) do
      found = found or serves(worker[3], stage, wants)
    end
    if not found then return false end
  end
  return true
end

local function take_off(run)
  local entry = call('LPOP', run_key(run, ':waiting'))
  if entry then
    local unit, counted = entry:match('^(%S+) (%d)')
    local flight = run .. '-' .. unit
    call('HSET', flight_key(flight), 'counted', counted, 'since', whole(now))
    call('HINCRBY', run_key(run), 'flying', 1)
    queue(flight, 1)
    call('ZADD', ACTIVE, call('HINCRBY', COUNTERS, 'admitted', 1), run)
  end
  if call('LLEN', run_key(run, ':waiting')) == 0 then call('ZREM', ACTIVE, run) end
end

-- Keep two flights a worker in the air, or one in all while Redis is full. Runs take turns, and
-- each may have its share of the window even while a slow one fills it. Runs that lack a worker
-- have a window apart. A run's flights also keep within its `room`, in bytes.
local function admit()
  local active = call('ZRANGE', ACTIVE, 0, -1)
  if #active == 0 then return end
  local workers, crewed, flying = live_workers(), {}, { [true] = 0, [false] = 0 }
  local function is_crewed(run)
    if crewed[run] == nil then crewed[run] = has_crew(run, workers) end
    return crewed[run]
  end
  for _, flight in ipairs(call('ZRANGE', FLIGHTS, 0, -1)) do
    local pool = is_crewed((parse_flight(flight)))
    flying[pool] = flying[pool] + 1
  end
  local window = full and 1 or 2 * #workers + 2
  local share = math.floor(window / (#active + 1))
  repeat
    local moved = false
    for _, run in ipairs(active) do
      if flying[true] >= window and share == 0 then return end
      local key, pool = run_key(run), is_crewed(run)
      local own, room = field(key, 'flying'), field(key, 'room')
      local fits = own == 0 or room == 0 or (own + 1) * field(key, 'weight') <= room
      if fits and flying[pool] < (pool and own < share and 2 * window or window) then
        take_off(run)
        flying[pool], moved = flying[pool] + 1, true
      end
    end
    active = call('ZRANGE', ACTIVE, 0, -1)
  until not moved
end

-- `weight` is the size of the run's largest message so far.
local function weigh(run, bytes)
  if bytes > field(run_key(run), 'weight') then call('HSET', run_key(run), 'weight', whole(bytes)) end
end

-- The index of runs is scored by expiry, and itself expires with the last of them.
local function tidy_index()
  call('ZREMRANGEBYSCORE', RUNS, '-inf', whole(now))
  local last = call('ZRANGE', RUNS, -1, -1, 'WITHSCORES')[2]
  if last == 'inf' then call('PERSIST', RUNS) elseif last then call('PEXPIREAT', RUNS, whole(last)) end
end

-- A run's model, and the large weights that are stored apart from it.
local function models_of(run)
  local stored = call('HMGET', run_key(run), 'model', 'weights')
  return names((stored[1] or '') .. ' ' .. (stored[2] or ''))
end

local function uses_model(run, model)
  for _, own in ipairs(models_of(run)) do
    if own == model then return true end
  end
end

local function revive(run)
  for _, part in ipairs(RUN_PARTS) do call('PERSIST', run_key(run, part)) end
  call('HSET', run_key(run), 'state', 'running', 'error', '', 'ended', 0)
  for _, model in ipairs(models_of(run)) do call('PERSIST', model_key(model)) end
  call('ZADD', RUNS, 'inf', run)
  tidy_index()
end

-- A model lasts as long as the last run that could still need it.
local function release_model(model)
  local runs = call('ZREVRANGE', RUNS, 0, -1, 'WITHSCORES')
  for i = 1, #runs, 2 do
    if uses_model(runs[i], model) then
      return runs[i + 1] == 'inf' or call('PEXPIREAT', model_key(model), whole(runs[i + 1]))
    end
  end
  call('DEL', model_key(model))
end

-- End a run. Its flights go back to waiting, where `retry` finds them.
local function halt(run, state, cause)
  for _, flight in ipairs(call('ZRANGE', FLIGHTS, 0, -1)) do
    local owner, unit = parse_flight(flight)
    if owner == run then
      local counted = field(flight_key(flight), 'counted')
      land(flight)
      wait(run, unit, counted, 'LPUSH')
    end
  end
  call('ZREM', ACTIVE, run)
  local expires = now + field(run_key(run), 'keep')
  call('HSET', run_key(run), 'state', state, 'error', cause, 'ended', whole(now))
  call('ZADD', RUNS, whole(expires), run)
  for _, model in ipairs(models_of(run)) do release_model(model) end
  for _, part in ipairs(RUN_PARTS) do call('PEXPIREAT', run_key(run, part), whole(expires)) end
  tidy_index()
end

local function settle(run)
  local key = run_key(run)
  if state_of(run) ~= 'running' or field(key, 'sealed') == 0 then return end
  local failed = field(key, 'failed')
  if done_in(run) + failed == field(key, 'sentences') then
    halt(run, failed == 0 and 'done' or 'incomplete', '')
  end
end
