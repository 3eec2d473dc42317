-- What workers do to flights.

local ERRORS_TO_BLAME = 3 -- errors of a sentence alone, in a row
local LOSSES_TO_BLAME = 7 -- workers lost over a sentence alone; a healthy one must survive five
local LOSSES_TO_SPLIT = 2 -- workers lost over a whole batch; a piece of one splits at the first
local PIECES = 8
local MODEL_DELAY = 30000 -- milliseconds by which a flight counts as younger if its model must be loaded
local RATE_WINDOW = 10000 -- milliseconds between the marks from which a run's pace is measured

local function split(flight)
  local run, _, batch, first, last = parse_flight(flight)
  local counted, size = field(flight_key(flight), 'counted'), math.ceil((last - first) / PIECES)
  land(flight)
  for start = first, last - 1, size do
    wait(run, batch .. '-' .. start .. '-' .. math.min(start + size, last), counted, 'LPUSH')
  end
end

local function batch_extent(run, batch)
  local entry = call('LINDEX', run_key(run, ':batches'), batch) or '0 0'
  local before, size = entry:match('^(%d+) (%d+)')
  return tonumber(before), tonumber(size)
end

local function blame(flight, cause)
  local name = stage_of(flight)
  local run, unit, batch, first = parse_flight(flight)
  local failure = {
    sentence = batch_extent(run, batch) + first + 1, stage = name, cause = cause,
    counted = field(flight_key(flight), 'counted'),
  }
  land(flight)
  call('HSET', run_key(run, ':failures'), unit, cjson.encode(failure))
  call('HINCRBY', run_key(run), 'failed', 1)
  call('HINCRBY', COUNTERS, 'failures:' .. name, 1)
  settle(run)
end

-- `kind` is 'errors' if the stage raised one, and 'losses' if its worker fell silent.
local function setback(flight, kind, cause)
  local run, _, batch, first, last = parse_flight(flight)
  local stage, times = field(flight_key(flight), 'stage'), call('HINCRBY', flight_key(flight), kind, 1)
  local _, size = batch_extent(run, batch)
  if last - first == 1 and times >= (kind == 'errors' and ERRORS_TO_BLAME or LOSSES_TO_BLAME) then
    return blame(flight, cause .. ' (' .. times .. ' times alone)')
  end
  call('HINCRBY', COUNTERS, 'retries:' .. stage_of(flight), 1)
  call('HINCRBY', run_key(run), 'retries', 1)
  if last - first > 1 and (kind == 'errors' or last - first < size or times >= LOSSES_TO_SPLIT) then
    return split(flight)
  end
  queue(flight, stage)
end

local function sweep()
  for _, flight in ipairs(call('ZRANGEBYSCORE', FLIGHTS, '-inf', whole(now))) do
    local stage, owner = field(flight_key(flight), 'stage'), call('HGET', flight_key(flight), 'owner')
    local run = parse_flight(flight)
    if not owner or not state_of(run) then -- only eviction or a stray DEL does this
      call('ZREM', FLIGHTS, flight)
      call('DEL', flight_key(flight))
      if state_of(run) == 'running' then halt(run, 'failed', 'Redis lost a batch of this run') end
    elseif owner ~= '' then
      setback(flight, 'losses', 'its worker died or froze')
    elseif call('LPOS', queue_key(queue_of(run, stage_of(flight))), job_id(flight, stage_of(flight))) then
      call('ZADD', FLIGHTS, whole(now + JOB_GRACE), flight)
    else
      queue(flight, stage)
    end
  end
  for _, name in ipairs(names(STAGE_NAMES)) do
    for _, job in ipairs(call('LRANGE', queue_key(name) .. ':intermediate', 0, -1)) do
      local flight = job:match('^(.*)%-' .. name .. '$')
      if flight and stage_of(flight) ~= name then remove_job(flight, name) end
    end
  end
  local workers = call('HGETALL', WORKERS)
  for i = 1, #workers, 2 do
    if tonumber(workers[i + 1]:match('%d+$')) <= now then call('HDEL', WORKERS, workers[i]) end
  end
  for _, worker in ipairs(call('HKEYS', ABILITIES)) do
    if call('HEXISTS', WORKERS, worker) == 0 then call('HDEL', ABILITIES, worker) end
  end
  tidy_index()
end

local function owns(worker, flight) return call('HGET', flight_key(flight), 'owner') == worker end

-- Every worker sweeps on every beat. There is no lock for a dying worker to take with it. The
-- answer is when the worker's flight came to its stage, which tells whether it is still wanted.
function operations.beat(worker, stage, lease, flight, about)
  if about then call('HSET', ABILITIES, worker, about) end
  call('HSET', WORKERS, worker, stage .. ' ' .. whole(now + lease))
  for _, key in ipairs({ WORKERS, ABILITIES }) do
    if call('PTTL', key) < tonumber(lease) then call('PEXPIRE', key, lease) end
  end
  if owns(worker, flight) then call('ZADD', FLIGHTS, whole(now + lease), flight) end
  sweep()
  admit()
  return stage_of(flight) == stage and call('HGET', flight_key(flight), 'since') or ''
end

function operations.leave(worker)
  call('HDEL', WORKERS, worker)
  call('HDEL', ABILITIES, worker)
  for _, flight in ipairs(call('ZRANGE', FLIGHTS, 0, -1)) do
    if owns(worker, flight) then queue(flight, field(flight_key(flight), 'stage')) end
  end
  return 'ok'
end

-- A plug-in whose version the run left open is pinned to that of the first worker to use it.
local function pin(run, stage, wants, about)
  local lines = {}
  for line in wants:gmatch('[^\n]+') do
    local start = about:find('\n' .. line .. '==', 1, true)
    lines[#lines + 1] = start and about:match('[^\n]+', start) or line
  end
  call('HSET', run_key(run), 'wants:' .. stage, table.concat(lines, '\n'))
end

function operations.claim(worker, name, lease, flight, about)
  local key, run = flight_key(flight), parse_flight(flight)
  remove_job(flight, name)
  if stage_of(flight) ~= name or not (owns('', flight) or owns(worker, flight)) then return 'stale' end
  if not state_of(run) then return 'stale' end
  local wants = wants_of(run, name)
  if wants and not serves(about or '', name, wants) then return 'stale' end
  if wants then pin(run, name, wants, about) end
  call('HSET', key, 'owner', worker, 'claimed', whole(now))
  call('ZADD', FLIGHTS, whole(now + lease), flight)
  call('HSETNX', run_key(run), 'started', whole(now))
  return call('HGET', run_key(run), 'plan')
end

-- Claim the flight that has waited longest, or one a little younger whose model the worker has.
-- If there is none, name the queues to wait on, and say whether work may yet come from others.
function operations.next(worker, lease, about, models)
  local best, earliest, pending, known = nil, math.huge, false, {}
  local function servable(run)
    if not known[run] then
      local model = call('HGET', run_key(run), 'model') or ''
      known[run] = { delay = models:find(model, 1, true) and 0 or MODEL_DELAY }
      for place, stage in ipairs(route_of(run)) do
        known[run][place] = serves(about, stage, wants_of(run, stage)) and stage
        known[run].last = known[run][place] and place or known[run].last
      end
    end
    return known[run]
  end
  for _, flight in ipairs(call('ZRANGE', FLIGHTS, 0, -1)) do
    local owner, since, stage = unpack(call('HMGET', flight_key(flight), 'owner', 'since', 'stage'))
    local run = servable((parse_flight(flight)))
    if owner and run[tonumber(stage)] and (owner == '' or owner == worker) then
      local due = owner == worker and 0 or since + run.delay
      if due < earliest then best, earliest = flight, due end
    elseif owner and owner ~= '' and tonumber(stage) <= (run.last or 0) then
      pending = true
    end
  end
  if best then
    local stage = stage_of(best)
    local plan = operations.claim(worker, stage, lease, best, about)
    if plan ~= 'stale' then return cjson.encode({ flight = best, stage = stage, plan = plan }) end
  end
  local queues = {}
  for _, run in ipairs(call('ZRANGEBYSCORE', RUNS, 'inf', 'inf')) do
    for _, stage in ipairs(servable(run)) do
      if stage and wants_of(run, stage) then queues[#queues + 1] = queue_of(run, stage) end
    end
  end
  return cjson.encode({ queues = queues, pending = pending })
end

local function mark_pace(run)
  local key = run_key(run)
  if now - math.max(field(key, 'mark_time'), field(key, 'started')) < RATE_WINDOW then return end
  call('HSET', key, 'pace_time', whole(field(key, 'mark_time')), 'pace_done', field(key, 'mark_done'),
    'mark_time', whole(now), 'mark_done', done_in(run))
end

local function store_result(flight, counts, data)
  local run, unit, batch, first, last = parse_flight(flight)
  local key = run_key(run)
  call('HSET', run_key(run, ':results'), unit, data)
  for place, count in ipairs(cjson.decode(counts)) do call('HINCRBY', key, 'count:' .. place, count) end
  if call('HINCRBY', run_key(run, ':left'), batch, first - last) == 0 then
    call('HINCRBY', key, 'bytes', whole(0 - call('HSTRLEN', run_key(run, ':input'), batch)))
    call('HDEL', run_key(run, ':input'), batch)
    call('HDEL', run_key(run, ':left'), batch)
  end
  land(flight)
  mark_pace(run)
  settle(run)
end

-- The first worker to finish a stage wins, whoever holds the lease: all compute the same bytes.
function operations.finish(name, flight, candidates, counts, cpu, data)
  local key = flight_key(flight)
  local run, _, _, first, last = parse_flight(flight)
  local stage = field(key, 'stage')
  if stage_of(flight) ~= name or not state_of(run) then return 'stale' end
  call('HINCRBY', run_key(run), 'cpu', cpu)
  call('HDEL', key, 'message', 'errors', 'losses')
  if field(key, 'counted') < stage then
    call('HSET', key, 'counted', stage)
    call('HINCRBY', run_key(run), name, last - first)
    call('HINCRBY', COUNTERS, 'sentences:' .. name, last - first)
    call('HINCRBY', COUNTERS, 'candidates:' .. name, candidates)
    if name == 'parser' then call('HINCRBY', run_key(run), 'candidates', candidates) end
  end
  if stage == #route_of(run) then
    store_result(flight, counts, data)
  else
    remove_job(flight, name)
    weigh(run, #data)
    call('HSET', key, 'message', data, 'since', whole(now))
    queue(flight, stage + 1)
  end
  admit()
  return 'ok'
end

-- A fatal cause, such as a broken tree or a missing plug-in, ends the run: trying again cannot help.
function operations.fail(worker, flight, fatal, cause)
  if not owns(worker, flight) then return 'stale' end
  if fatal == '1' then
    call('HINCRBY', COUNTERS, 'failures:' .. stage_of(flight), 1)
    halt(parse_flight(flight), 'failed', cause)
  else
    setback(flight, 'errors', cause)
  end
  admit()
  return 'ok'
end
