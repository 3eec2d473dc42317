-- The state of a cluster changes only in these scripts, so each change is atomic. They are sent as
-- one script: ARGV is the key prefix, an operation's name, and that operation's arguments. Every
-- operation is safe to repeat, because a caller that loses its connection calls it again.
--
-- A *unit* is some sentences of a batch, named "batch-start-end"; it is the whole batch unless that
-- was split. A unit is in exactly one place: waiting, in a task, among the results, or among the
-- failures. A *task*, named "run-unit", is a unit between stages. RQ jobs only announce tasks:
-- an operation returns the tasks to announce, and the sweep finds any whose job was lost.
-- A task's hash has its stage as a place in its run's route, from 1. store.py declares the stages' names.
-- A run's hash counts its tasks as `flying`, and has the size of its largest message as `weight`.
--
-- Every worker sweeps and hands out all the tasks that it can see, and one of release 0.1.0 takes
-- any of them, whether it can do it or not. So a run of version 3 keeps its tasks under keys that no
-- earlier release reads.

local prefix = ARGV[1] .. ':'
local call = redis.call
local time = call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)

local RUN_PARTS = { '', ':input', ':left', ':batches', ':waiting', ':results', ':failures' }
local RUNS = prefix .. 'runs'
-- The index of tasks by when they are due, that of runs with waiting units, and a task's own key.
local KEYS_UP_TO_2 = { tasks = prefix .. 'flights', active = prefix .. 'active', task = prefix .. 'flight:' }
local KEYS_3 = { tasks = prefix .. 'tasks', active = prefix .. 'admitting', task = prefix .. 'task:' }
local WORKERS, COUNTERS = prefix .. 'workers', prefix .. 'counters'
local ABILITIES, PROBE = prefix .. 'abilities', prefix .. 'probe'
local JOB_GRACE = 4000 -- milliseconds before the sweep looks for a queued task's job

-- Redis refuses this write, which changes nothing, when it is out of memory. INFO may be denied.
local probed = redis.pcall('SETRANGE', PROBE, 0, '')
local out_of_memory = type(probed) == 'table' and probed.err:find('OOM') ~= nil

local operations = {}
local announce = {}

local function integer_text(number) return string.format('%.0f', number) end
local function run_key(run, part) return prefix .. 'run:' .. run .. (part or '') end
local function model_key(model) return prefix .. 'model:' .. model end
local function queue_key(name) return prefix .. 'rq:queue:' .. name end
local function job_key(job) return prefix .. 'rq:job:' .. job end
local function job_id(task, name) return task .. '-' .. name end
local function number_at(key, name) return tonumber(call('HGET', key, name)) or 0 end
local function state_of(run) return call('HGET', run_key(run), 'state') end

local function parse_task(task)
  local run, unit, batch, first, last = task:match('^(%w+)%-((%d+)%-(%d+)%-(%d+))$')
  return run, unit, batch, tonumber(first), tonumber(last)
end

local keys_by_run = {}
local function keys_of(run)
  keys_by_run[run] = keys_by_run[run] or (number_at(run_key(run), 'version') >= 3 and KEYS_3 or KEYS_UP_TO_2)
  return keys_by_run[run]
end

local function task_key(task) return keys_of(parse_task(task) or '').task .. task end
local function set_due(task, due) call('ZADD', keys_of((parse_task(task))).tasks, integer_text(due), task) end

-- The members of both versions' index of some name, by score.
local function indexed(name)
  local found, scores = {}, {}
  for _, keys in ipairs({ KEYS_UP_TO_2, KEYS_3 }) do
    local rows = call('ZRANGE', keys[name], 0, -1, 'WITHSCORES')
    for i = 1, #rows, 2 do found[#found + 1], scores[rows[i]] = rows[i], tonumber(rows[i + 1]) end
  end
  table.sort(found, function(a, b) return scores[a] < scores[b] or (scores[a] == scores[b] and a < b) end)
  return found, scores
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
local function done_in(run) return number_at(run_key(run), table.remove(route_of(run))) end

-- The name of the stage at which a task stands, or '' if it is complete.
local function stage_of(task)
  return call('HGET', task_key(task), 'stage') and
    route_of(parse_task(task) or '')[number_at(task_key(task), 'stage')] or ''
end

-- A worker's *abilities* and a run's *requirements* are lines such as "stage scorer" and "device cuda".
local function requirements_of(run, stage) return call('HGET', run_key(run), 'wants:' .. stage) end

local function serves(abilities, run, stage)
  local release = keys_of(run) == KEYS_3 and READS_VERSION_3 or ''
  for line in (release .. '\nstage ' .. stage .. '\n' .. (requirements_of(run, stage) or '')):gmatch('[^\n]+') do
    if not abilities:find('\n' .. line .. '\n', 1, true) then return false end
  end
  return true
end

-- Batches that only some workers can do wait in a queue of their run's own.
local function queue_of(run, stage) return requirements_of(run, stage) and stage .. '.' .. run or stage end

-- `counted` is the last stage that has counted the unit, so that doing it again counts nothing.
local function add_waiting(run, unit, counted, push)
  call(push, run_key(run, ':waiting'), unit .. ' ' .. counted .. ' ' .. integer_text(now))
  call('ZADD', keys_of(run).active, 'NX', 0, run)
end

local function remove_job(task, name)
  local job = job_id(task, name)
  call('LREM', queue_key(queue_of(parse_task(task) or '', name)), 0, job)
  call('LREM', queue_key(name) .. ':intermediate', 0, job)
  call('DEL', job_key(job))
end

local function queue(task, stage)
  call('HSET', task_key(task), 'stage', stage, 'owner', '')
  remove_job(task, stage_of(task))
  set_due(task, now + JOB_GRACE)
  announce[#announce + 1] = { task, queue_of(parse_task(task), stage_of(task)) }
end

local function remove_task(task)
  remove_job(task, stage_of(task))
  call('DEL', task_key(task))
  local run = parse_task(task)
  call('ZREM', keys_of(run).tasks, task)
  call('HINCRBY', run_key(run), 'flying', -1)
end

-- Each one's name, the stage at which it works or waits, and its abilities. A worker of the first
-- release announces none.
local function live_workers()
  local found, all, announced = {}, call('HGETALL', WORKERS), as_table(call('HGETALL', ABILITIES))
  for i = 1, #all, 2 do
    local stage, expires = all[i + 1]:match('^(%a+) (%d+)$')
    if tonumber(expires) > now then
      found[#found + 1] = { all[i], stage, announced[all[i]] or '\nstage ' .. stage .. '\n' }
    end
  end
  return found
end

local function has_workers(run, workers)
  for _, stage in ipairs(route_of(run)) do
    local found = false
    for _, worker in ipairs(workers) do
      found = found or serves(worker[3], run, stage)
    end
    if not found then return false end
  end
  return true
end

local function start_next(run)
  local entry = call('LPOP', run_key(run, ':waiting'))
  if entry then
    local unit, counted = entry:match('^(%S+) (%d)')
    local task = run .. '-' .. unit
    call('HSET', task_key(task), 'counted', counted, 'since', integer_text(now))
    call('HINCRBY', run_key(run), 'flying', 1)
    queue(task, 1)
    call('ZADD', keys_of(run).active, call('HINCRBY', COUNTERS, 'admitted', 1), run)
  end
  if call('LLEN', run_key(run, ':waiting')) == 0 then call('ZREM', keys_of(run).active, run) end
end

-- Allow 2N + 2 tasks for N workers, or one in all while Redis is full. Runs take turns, and
-- each may have its share of the window even while a slow one fills it. Runs that lack a worker
-- have a window apart. A run's tasks also keep within its `room`, in bytes.
local function admit()
  local active = indexed('active')
  if #active == 0 then return end
  local workers, served, running = live_workers(), {}, { [true] = 0, [false] = 0 }
  local function is_served(run)
    if served[run] == nil then served[run] = has_workers(run, workers) end
    return served[run]
  end
  for _, task in ipairs((indexed('tasks'))) do
    local pool = is_served((parse_task(task)))
    running[pool] = running[pool] + 1
  end
  local window = out_of_memory and 1 or 2 * #workers + 2
  local share = math.floor(window / (#active + 1))
  repeat
    local moved = false
    for _, run in ipairs(active) do
      if running[true] >= window and share == 0 then return end
      local key, pool = run_key(run), is_served(run)
      local own, room = number_at(key, 'flying'), number_at(key, 'room')
      local fits = own == 0 or room == 0 or (own + 1) * number_at(key, 'weight') <= room
      if fits and running[pool] < (pool and own < share and 2 * window or window) then
        start_next(run)
        running[pool], moved = running[pool] + 1, true
      end
    end
    active = indexed('active')
  until not moved
end

local function note_size(run, bytes)
  if bytes > number_at(run_key(run), 'weight') then call('HSET', run_key(run), 'weight', integer_text(bytes)) end
end

-- The index of runs is scored by expiry, and itself expires with the last of them.
local function tidy_index()
  call('ZREMRANGEBYSCORE', RUNS, '-inf', integer_text(now))
  local last = call('ZRANGE', RUNS, -1, -1, 'WITHSCORES')[2]
  if last == 'inf' then call('PERSIST', RUNS) elseif last then call('PEXPIREAT', RUNS, integer_text(last)) end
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

local function set_running(run)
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
      return runs[i + 1] == 'inf' or call('PEXPIREAT', model_key(model), integer_text(runs[i + 1]))
    end
  end
  call('DEL', model_key(model))
end

-- End a run. Its tasks go back to waiting, where `retry` finds them.
local function end_run(run, state, cause)
  for _, task in ipairs((indexed('tasks'))) do
    local its_run, unit = parse_task(task)
    if its_run == run then
      local counted = number_at(task_key(task), 'counted')
      remove_task(task)
      add_waiting(run, unit, counted, 'LPUSH')
    end
  end
  call('ZREM', keys_of(run).active, run)
  local expires = now + number_at(run_key(run), 'keep')
  call('HSET', run_key(run), 'state', state, 'error', cause, 'ended', integer_text(now))
  call('ZADD', RUNS, integer_text(expires), run)
  for _, model in ipairs(models_of(run)) do release_model(model) end
  for _, part in ipairs(RUN_PARTS) do call('PEXPIREAT', run_key(run, part), integer_text(expires)) end
  tidy_index()
end

local function end_if_finished(run)
  local key = run_key(run)
  if state_of(run) ~= 'running' or number_at(key, 'sealed') == 0 then return end
  local failed = number_at(key, 'failed')
  if done_in(run) + failed == number_at(key, 'sentences') then
    end_run(run, failed == 0 and 'done' or 'incomplete', '')
  end
end
