-- What workers do to tasks.

local ERRORS_TO_GIVE_UP = 3 -- errors of a sentence alone, in a row
local LOSSES_TO_GIVE_UP = 7 -- workers lost over a sentence alone; more than chance deaths could cause
local LOSSES_TO_SPLIT = 2 -- workers lost over a whole batch; a piece of one splits at the first
local PIECES = 8
local MODEL_DELAY = 30000 -- milliseconds by which a task counts as younger if its model must be loaded
local IDLE = 1000 -- milliseconds
local RATE_WINDOW = 10000 -- milliseconds between the marks from which a run's pace is measured

local function split(task)
  local run, _, batch, first, last = parse_task(task)
  local counted, size = number_at(task_key(task), 'counted'), math.ceil((last - first) / PIECES)
  remove_task(task)
  for start = first, last - 1, size do
    add_waiting(run, batch .. '-' .. start .. '-' .. math.min(start + size, last), counted, 'LPUSH')
  end
end

local function batch_extent(run, batch)
  local entry = call('LINDEX', run_key(run, ':batches'), batch) or '0 0'
  local before, size = entry:match('^(%d+) (%d+)')
  return tonumber(before), tonumber(size)
end

local function give_up(task, cause)
  local name = stage_of(task)
  local run, unit, batch, first = parse_task(task)
  local failure = {
    sentence = batch_extent(run, batch) + first + 1, stage = name, cause = cause,
    counted = number_at(task_key(task), 'counted'),
  }
  remove_task(task)
  call('HSET', run_key(run, ':failures'), unit, cjson.encode(failure))
  call('HINCRBY', run_key(run), 'failed', 1)
  call('HINCRBY', COUNTERS, 'failures:' .. name, 1)
  end_if_finished(run)
end

-- `kind` is 'errors' if the stage raised one, and 'losses' if its worker fell silent.
local function retry_task(task, kind, cause)
  local run, _, batch, first, last = parse_task(task)
  local stage, times = number_at(task_key(task), 'stage'), call('HINCRBY', task_key(task), kind, 1)
  local _, size = batch_extent(run, batch)
  if last - first == 1 and times >= (kind == 'errors' and ERRORS_TO_GIVE_UP or LOSSES_TO_GIVE_UP) then
    return give_up(task, cause .. ' (' .. times .. ' times alone)')
  end
  call('HINCRBY', COUNTERS, 'retries:' .. stage_of(task), 1)
  call('HINCRBY', run_key(run), 'retries', 1)
  if last - first > 1 and (kind == 'errors' or last - first < size or times >= LOSSES_TO_SPLIT) then
    return split(task)
  end
  queue(task, stage)
end

local function sweep()
  local tasks, due = indexed('tasks')
  for _, task in ipairs(tasks) do
    if due[task] > now then break end
    local stage, owner = number_at(task_key(task), 'stage'), call('HGET', task_key(task), 'owner')
    local run = parse_task(task)
    if not owner or not state_of(run) then -- only eviction or a stray DEL does this
      if state_of(run) == 'running' then end_run(run, 'failed', 'Redis lost a batch of this run') end
      for _, keys in ipairs({ KEYS_UP_TO_2, KEYS_3 }) do
        call('ZREM', keys.tasks, task)
        call('DEL', keys.task .. task)
      end
    elseif owner ~= '' then
      retry_task(task, 'losses', 'its worker died or froze')
    elseif call('LPOS', queue_key(queue_of(run, stage_of(task))), job_id(task, stage_of(task))) then
      set_due(task, now + JOB_GRACE)
    else
      queue(task, stage)
    end
  end
  for _, name in ipairs(names(STAGE_NAMES)) do
    for _, job in ipairs(call('LRANGE', queue_key(name) .. ':intermediate', 0, -1)) do
      local task = job:match('^(.*)%-' .. name .. '$')
      if task and stage_of(task) ~= name then remove_job(task, name) end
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

local function owns(worker, task) return call('HGET', task_key(task), 'owner') == worker end

-- Every worker sweeps on every beat. There is no lock for a dying worker to take with it. The
-- answer is when the worker's task came to its stage, which tells whether it is still wanted.
function operations.beat(worker, stage, lease, task, abilities)
  if abilities then call('HSET', ABILITIES, worker, abilities) end
  call('HSET', WORKERS, worker, stage .. ' ' .. integer_text(now + lease))
  for _, key in ipairs({ WORKERS, ABILITIES }) do
    if call('PTTL', key) < tonumber(lease) then call('PEXPIRE', key, lease) end
  end
  if owns(worker, task) then set_due(task, now + lease) end
  sweep()
  admit()
  return stage_of(task) == stage and call('HGET', task_key(task), 'since') or ''
end

function operations.leave(worker)
  call('HDEL', WORKERS, worker)
  call('HDEL', ABILITIES, worker)
  for _, task in ipairs((indexed('tasks'))) do
    if owns(worker, task) then queue(task, number_at(task_key(task), 'stage')) end
  end
  return 'ok'
end

-- A plug-in whose version the run left open is pinned to that of the first worker to use it.
local function pin(run, stage, requirements, abilities)
  local lines = {}
  for line in requirements:gmatch('[^\n]+') do
    local start = abilities:find('\n' .. line .. '==', 1, true)
    lines[#lines + 1] = start and abilities:match('[^\n]+', start) or line
  end
  call('HSET', run_key(run), 'wants:' .. stage, table.concat(lines, '\n'))
end

-- Time in which no worker had any of a run's batches says nothing of its pace.
local function skip_idle_time(run)
  local key = run_key(run)
  local last = number_at(key, 'worked')
  call('HSET', key, 'worked', integer_text(now))
  if last == 0 or now - last < IDLE then return end
  for _, task in ipairs((indexed('tasks'))) do
    if parse_task(task) == run and (call('HGET', task_key(task), 'owner') or '') ~= '' then return end
  end
  for _, mark in ipairs({ 'started', 'mark_time', 'pace_time' }) do
    if number_at(key, mark) > 0 then call('HINCRBY', key, mark, integer_text(now - last)) end
  end
end

-- Claim the task that has waited longest, or one a little younger whose model the worker has.
-- If there is none, name the queues to wait on, and say whether work may yet come from others.
function operations.claim(worker, lease, abilities, models)
  local best, earliest, pending, known = nil, math.huge, false, {}
  local function servable(run)
    if not known[run] then
      local model = call('HGET', run_key(run), 'model') or ''
      known[run] = { delay = models:find(model, 1, true) and 0 or MODEL_DELAY }
      for place, stage in ipairs(route_of(run)) do
        known[run][place] = state_of(run) and serves(abilities, run, stage) and stage
        known[run].last = known[run][place] and place or known[run].last
      end
    end
    return known[run]
  end
  for _, task in ipairs((indexed('tasks'))) do
    local owner, since, stage = unpack(call('HMGET', task_key(task), 'owner', 'since', 'stage'))
    local run = servable((parse_task(task)))
    if owner and run[tonumber(stage)] and (owner == '' or owner == worker) then
      local due = owner == worker and 0 or since + run.delay
      if due < earliest then best, earliest = task, due end
    elseif owner and owner ~= '' and tonumber(stage) <= (run.last or 0) then
      pending = true
    end
  end
  if best then
    local run, stage = parse_task(best), stage_of(best)
    local requirements = requirements_of(run, stage)
    remove_job(best, stage)
    skip_idle_time(run)
    if requirements then pin(run, stage, requirements, abilities) end
    call('HSET', task_key(best), 'owner', worker, 'claimed', integer_text(now))
    set_due(best, now + lease)
    call('HSETNX', run_key(run), 'started', integer_text(now))
    return cjson.encode({ task = best, stage = stage, plan = call('HGET', run_key(run), 'plan') })
  end
  local queues = {}
  for _, run in ipairs(call('ZRANGEBYSCORE', RUNS, 'inf', 'inf')) do
    for _, stage in ipairs(servable(run)) do
      if stage and requirements_of(run, stage) then queues[#queues + 1] = queue_of(run, stage) end
    end
  end
  return cjson.encode({ queues = queues, pending = pending })
end

local function mark_pace(run)
  local key = run_key(run)
  if now - math.max(number_at(key, 'mark_time'), number_at(key, 'started')) < RATE_WINDOW then return end
  call('HSET', key, 'pace_time', integer_text(number_at(key, 'mark_time')), 'pace_done', number_at(key, 'mark_done'),
    'mark_time', integer_text(now), 'mark_done', done_in(run))
end

local function store_result(task, counts, data)
  local run, unit, batch, first, last = parse_task(task)
  local key = run_key(run)
  call('HSET', run_key(run, ':results'), unit, data)
  for place, count in ipairs(cjson.decode(counts)) do call('HINCRBY', key, 'count:' .. place, count) end
  if call('HINCRBY', run_key(run, ':left'), batch, first - last) == 0 then
    call('HINCRBY', key, 'bytes', integer_text(0 - call('HSTRLEN', run_key(run, ':input'), batch)))
    call('HDEL', run_key(run, ':input'), batch)
    call('HDEL', run_key(run, ':left'), batch)
  end
  remove_task(task)
  mark_pace(run)
  end_if_finished(run)
end

-- The first worker to finish a stage wins, whoever holds the lease: all compute the same bytes.
function operations.finish(name, task, candidates, counts, cpu, data)
  local key = task_key(task)
  local run, _, _, first, last = parse_task(task)
  local stage = number_at(key, 'stage')
  if stage_of(task) ~= name or not state_of(run) then return 'stale' end
  call('HINCRBY', run_key(run), 'cpu', cpu)
  call('HSET', run_key(run), 'worked', integer_text(now))
  call('HDEL', key, 'message', 'errors', 'losses')
  if number_at(key, 'counted') < stage then
    call('HSET', key, 'counted', stage)
    call('HINCRBY', run_key(run), name, last - first)
    call('HINCRBY', COUNTERS, 'sentences:' .. name, last - first)
    call('HINCRBY', COUNTERS, 'candidates:' .. name, candidates)
    if name == 'parser' then call('HINCRBY', run_key(run), 'candidates', candidates) end
  end
  if stage == #route_of(run) then
    store_result(task, counts, data)
  else
    remove_job(task, name)
    note_size(run, #data)
    call('HSET', key, 'message', data, 'since', integer_text(now))
    queue(task, stage + 1)
  end
  admit()
  return 'ok'
end

-- A fatal cause, such as a broken tree or a missing plug-in, ends the run: trying again cannot help.
function operations.fail(worker, task, fatal, cause)
  if not owns(worker, task) then return 'stale' end
  if fatal == '1' then
    call('HINCRBY', COUNTERS, 'failures:' .. stage_of(task), 1)
    end_run(parse_task(task), 'failed', cause)
  else
    retry_task(task, 'errors', cause)
  end
  admit()
  return 'ok'
end
