-- What workers do to tasks. RQ hands out the jobs, and tries again those that fail or are abandoned.

local ERRORS_TO_GIVE_UP = 3 -- errors of a sentence alone, in a row
local LOSSES_TO_GIVE_UP = 7 -- workers lost over a sentence alone; more than chance deaths could cause
local LOSSES_TO_SPLIT = 2 -- workers lost over a whole batch; a piece of one splits at the first
local PIECES = 8
local IDLE = 2500 -- milliseconds with no worker, which say nothing of a run's pace
local RATE_WINDOW = 10000 -- milliseconds between the marks from which a run's pace is measured

local worker_key = rq.worker
local function owns(worker, task) return call('HGET', task_key(task), 'owner') == worker end

-- `kind` is 'errors' if a stage raised one, and 'losses' if the worker fell silent. The answer is
-- whether the task is to be tried again as it is. Otherwise it is split, or given up.
local function blame(task, kind, stage, cause)
  local run, unit, batch, first, last = parse_task(task)
  local entry, counted = entry_of(run, batch), number_at(task_key(task), 'counted')
  local times, size = call('HINCRBY', task_key(task), kind, 1), tonumber(entry[2])
  last = entry[5] and 1 or last == 0 and size or last
  call('HSET', task_key(task), 'owner', '')
  if last - first <= 1 and times >= (kind == 'errors' and ERRORS_TO_GIVE_UP or LOSSES_TO_GIVE_UP) then
    call('HINCRBY', COUNTERS, 'failures:' .. stage, 1)
    if entry[5] then return end_run(run, 'failed', 'a text could not be split: ' .. cause) end
    local failure = { stage = stage, cause = cause .. ' (' .. times .. ' times alone)', counted = counted }
    remove_task(task)
    call('HSET', run_key(run, ':failures'), unit, cjson.encode(failure))
    call('HINCRBY', run_key(run), 'failed', 1)
    end_if_finished(run)
    return admit(run)
  end
  call('HINCRBY', COUNTERS, 'retries:' .. stage, 1)
  call('HINCRBY', run_key(run), 'retries', 1)
  if last - first <= 1 or (kind == 'losses' and last - first == size and times < LOSSES_TO_SPLIT) then
    set_due(task, now + JOB_GRACE)
    return true
  end
  remove_task(task)
  local step = math.ceil((last - first) / PIECES)
  for start = first, last - 1, step do
    add_waiting(run, batch .. '-' .. start .. '-' .. math.min(start + step, last), counted, 'LPUSH')
  end
  admit(run)
end

local function lost_worker(task)
  local place, stage = unpack(call('HMGET', task_key(task), 'stage', 'at'))
  return blame(task, 'losses', stage or route_of((parse_task(task)))[tonumber(place)], 'its worker died or froze')
end

-- RQ loses a job whose worker dies between taking it and starting it, and cannot sweep a full Redis.
local function find_job(task)
  local run, key = parse_task(task), task_key(task)
  local owner, job, queue = unpack(call('HMGET', key, 'owner', 'job', 'queue'))
  if not owner or not state_of(run) then -- only eviction or a stray DEL does this
    if state_of(run) == 'running' then end_run(run, 'failed', 'Redis lost a batch of this run') end
    return remove_task(task)
  elseif rq.is_queued(queue, job) then
    call('HSET', key, 'missed', 0)
    set_due(task, now + JOB_GRACE)
  elseif call('HINCRBY', key, 'missed', 1) < 2 then
    set_due(task, now + 1000)
  elseif owner == '' or lost_worker(task) then
    enqueue(task, number_at(key, 'stage'), 'LPUSH')
  end
end

-- Once a second, by one worker. It names the queues that have abandoned jobs, for RQ to take back.
local function sweep()
  for _, task in ipairs(call('ZRANGEBYSCORE', TASKS, '-inf', integer_text(now), 'LIMIT', 0, 1000)) do
    if call('ZSCORE', TASKS, task) then find_job(task) end
  end
  call('DEL', QUEUES)
  for _, run in ipairs(unfinished_runs()) do
    migrate(run)
    admit(run)
    for _, stage in ipairs(route_of(run)) do queue_of(run, stage) end
  end
  tidy_index()
  return rq.sweep(prefix, now / 1000, function(queue)
    return queue:find('%.%x+$') and call('HEXISTS', QUEUES, queue) == 0
  end)
end

local function renew(worker, lease, task, queue, execution)
  call('PEXPIRE', worker_key(worker), lease)
  rq.lease(queue, execution, (now + lease) / 1000)
  if not owns(worker, task) then return end
  set_due(task, now + lease + 1500)
  call('HSET', run_key((parse_task(task))), 'worked', integer_text(now))
end

-- A worker's heartbeat, which also puts it back in RQ's list if Redis forgot it. The answer has
-- whether its task is still wanted, and the further queues that it can serve.
function operations.beat(worker, lease, task, queue, execution, stage, abilities, record, is_idle)
  local key, answer = worker_key(worker), { queues = {}, time = now / 1000 }
  if call('HEXISTS', key, 'abilities') == 0 then
    for name, value in pairs(cjson.decode(record)) do call('HSETNX', key, name, value) end
    call('HSET', key, 'prefix', prefix, 'abilities', abilities)
    local queues = {}
    for own in abilities:gmatch('\nstage (%a+)') do queues[#queues + 1] = prefix .. own end
    rq.add_worker(worker, queues)
  end
  call('HSET', key, 'last_heartbeat', ARGV[3], 'stage', stage, 'task', task)
  renew(worker, lease, task, queue, execution)
  if owns(worker, task) then call('HSET', task_key(task), 'at', stage) end
  answer.wanted = call('HGET', task_key(task), 'job') == rq.job_of(execution)
  if call('SET', prefix .. 'swept', 1, 'NX', 'PX', math.min(900, lease)) then answer.abandoned = sweep() end
  for name, requirements in pairs(as_table(call('HGETALL', QUEUES))) do
    if meets(abilities, requirements) then answer.queues[#answer.queues + 1] = name end
  end
  for _, run in ipairs(is_idle == '1' and unfinished_runs() or {}) do
    for _, own in ipairs(now - number_at(run_key(run), 'worked') < IDLE and route_of(run) or {}) do
      answer.coming = answer.coming or meets(abilities, requirements_of(run, own))
    end
  end
  return cjson.encode(answer)
end

-- A plug-in whose version the run left open is pinned to that of the first worker to use it.
local function pin(run, stage, abilities)
  local lines, wanted = {}, call('HGET', run_key(run), 'wants:' .. stage)
  if not wanted then return end
  for line in wanted:gmatch('[^\n]+') do
    local start = abilities:find('\n' .. line .. '==', 1, true)
    lines[#lines + 1] = start and abilities:match('[^\n]+', start) or line
  end
  call('HSETNX', run_key(run), 'wanted:' .. stage, wanted)
  call('HSET', run_key(run), 'wants:' .. stage, table.concat(lines, '\n'))
end

-- A worker begins a job. The answer has the plan, and the stages that it can do one after another.
function operations.start(worker, lease, task, queue, execution, abilities)
  local run, key = parse_task(task), task_key(task)
  migrate(run)
  local owner, job, place = unpack(call('HMGET', key, 'owner', 'job', 'stage'))
  if job ~= rq.job_of(execution) or not state_of(run) then return '{}' end
  if owner ~= '' and owner ~= worker and not lost_worker(task) then return '{}' end
  local stages = {}
  for _, stage in ipairs({ unpack(route_of(run), place) }) do
    if not meets(abilities, requirements_of(run, stage)) then break end
    pin(run, stage, abilities)
    stages[#stages + 1] = stage
  end
  if not stages[1] then -- the run has been pinned since
    enqueue(task, tonumber(place), 'LPUSH')
    return '{}'
  end
  local away = now - number_at(run_key(run), 'worked')
  for _, mark in ipairs(away > IDLE and { 'started', 'mark_time', 'pace_time' } or {}) do
    if number_at(run_key(run), mark) > 0 then call('HINCRBY', run_key(run), mark, integer_text(away)) end
  end
  call('HSETNX', run_key(run), 'started', integer_text(now))
  call('HSET', key, 'owner', worker, 'at', stages[1], 'missed', 0)
  call('HSET', worker_key(worker), 'task', task, 'stage', stages[1], 'claimed', integer_text(now))
  renew(worker, lease, task, queue, execution)
  return cjson.encode({ stages = stages, plan = call('HGET', run_key(run), 'plan') })
end

-- The first batch says nothing of the pace, since workers load their model for it.
local function mark_pace(run)
  local key = run_key(run)
  if number_at(key, 'mark_time') == 0 then
    local done = integer_text(number_at(key, 'work_done'))
    call('HSET', key, 'pace_time', integer_text(now), 'mark_time', integer_text(now), 'pace_work', done, 'mark_work', done)
  end
  if now - math.max(number_at(key, 'mark_time'), number_at(key, 'started')) < RATE_WINDOW then return end
  call('HSET', key, 'pace_time', integer_text(number_at(key, 'mark_time')), 'mark_time', integer_text(now),
    'pace_work', integer_text(number_at(key, 'mark_work')), 'mark_work', integer_text(number_at(key, 'work_done')))
end

local function store_result(task, share, sentences, counts, data)
  local run, unit, batch = parse_task(task)
  call('HSET', run_key(run, ':results'), unit, data)
  call('HINCRBY', run_key(run), 'work_done', integer_text(share))
  for place, count in ipairs(cjson.decode(counts)) do call('HINCRBY', run_key(run), 'count:' .. place, count) end
  if call('HINCRBY', run_key(run, ':left'), batch, integer_text(0 - sentences)) == 0 then
    count_input(run, 0 - call('HSTRLEN', run_key(run, ':input'), batch))
    call('HDEL', run_key(run, ':input'), batch)
    call('HDEL', run_key(run, ':left'), batch)
  end
  remove_task(task)
  mark_pace(run)
  end_if_finished(run)
  admit(run)
end

-- The first worker to finish some stages wins, whoever has the job: all compute the same bytes.
function operations.finish(worker, task, stages, candidates, counts, cpu, data)
  local key, run, _, batch, first, last = task_key(task), parse_task(task)
  local place, route, entry = number_at(key, 'stage'), route_of(run), entry_of(run, batch)
  if call('EXISTS', worker_key(worker)) == 1 then call('HSET', worker_key(worker), 'task', '') end
  if route[place] ~= names(stages)[1] or not state_of(run) then return 'stale' end
  if entry[5] then return 'unread' end -- Redis has lost the batch's sentences
  local sentences = (last == 0 and entry[2] or last) - first
  call('HINCRBY', run_key(run), 'cpu', cpu)
  call('HSET', run_key(run), 'worked', integer_text(now))
  for _, stage in ipairs(names(stages)) do
    if number_at(key, 'counted') < place then
      call('HSET', key, 'counted', place)
      call('HINCRBY', run_key(run), stage, sentences)
      call('HINCRBY', COUNTERS, 'sentences:' .. stage, sentences)
      call('HINCRBY', COUNTERS, 'candidates:' .. stage, candidates)
      if stage == 'parser' then call('HINCRBY', run_key(run), 'candidates', candidates) end
    end
    place = place + 1
  end
  if place > #route then
    store_result(task, entry[1] * sentences / math.max(entry[2], 1), sentences, counts, data)
  else
    note_size(run, #data)
    call('HDEL', key, 'errors', 'losses')
    call('HSET', key, 'message', data, 'since', integer_text(now))
    enqueue(task, place, 'RPUSH')
  end
  return 'ok'
end

-- A job ends early. A 'fatal' cause, such as a broken tree, ends the run: trying again cannot help. A
-- worker that is stopping has 'returned' it. The answer 'again' asks RQ for that.
function operations.fail(worker, task, kind, stage, cause)
  if not owns(worker, task) then return 'stale' end
  if kind == 'returned' then
    enqueue(task, number_at(task_key(task), 'stage'), 'LPUSH')
    return 'stale'
  elseif kind == 'errors' then
    return blame(task, kind, stage, cause) and 'again' or 'ok'
  end
  call('HINCRBY', COUNTERS, 'failures:' .. stage, 1)
  end_run(parse_task(task), 'failed', cause)
  return 'ok'
end
