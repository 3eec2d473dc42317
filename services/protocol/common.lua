-- The state of runs changes only in these scripts, so each change is atomic. They are sent as one
-- script: ARGV is the key prefix, an operation's name, the time as RQ writes it, and the operation's
-- arguments. Every operation is safe to repeat, because a caller that loses its connection does so.
--
-- A *unit* is some sentences of a batch, named "batch-start-end"; it is the whole batch unless that
-- was split. An end of 0 stands for the whole of a text that no worker had read yet. A unit is in
-- exactly one place: waiting, in a task, among the results, or among the failures. A *task*, named
-- "run-unit", is a unit on its way. Its hash has its stage as a place in its run's route, from 1, and
-- the RQ job that is to take it on. That job is written here, with the task, so no task is ever without
-- one. store.py declares the stages' names.

local prefix = ARGV[1] .. ':'
local call = redis.call
local time = call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)

local RUN_PARTS = { '', ':input', ':left', ':batches', ':waiting', ':results', ':failures', ':tasks' }
local RUNS, COUNTERS = prefix .. 'runs', prefix .. 'counters'
local TASKS = prefix .. 'due' -- by when the sweep is to look for their jobs
local QUEUES = prefix .. 'queues' -- those that only some workers can serve, with what they require
local JOB_GRACE = 3000 -- milliseconds

-- Redis refuses this write, which changes nothing, if its memory or its disk is full. INFO may be denied.
local PROBE = prefix .. 'probe'
local probed = redis.pcall('SETRANGE', PROBE, 0, '')
local write_error = type(probed) == 'table' and probed.err or ''
local out_of_memory = write_error:find('OOM') ~= nil

local operations = {}

local function integer_text(number) return string.format('%.0f', number) end
local function run_key(run, part) return prefix .. 'run:' .. run .. (part or '') end
local function task_key(task) return prefix .. 'task:' .. task end
local function model_key(model) return prefix .. 'model:' .. model end
local function number_at(key, name) return tonumber(call('HGET', key, name)) or 0 end
local function state_of(run) return call('HGET', run_key(run), 'state') end
local function set_due(task, due) call('ZADD', TASKS, integer_text(due), task) end
local function unfinished_runs() return call('ZRANGEBYSCORE', RUNS, 'inf', 'inf') end

local function parse_task(task)
  local run, unit, batch, first, last = task:match('^(%w+)%-((%d+)%-(%d+)%-(%d+))$')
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
local function done_in(run) return number_at(run_key(run), table.remove(route_of(run))) end

-- A batch's entry: its work, its sentences, its digest, its items, and "unread" while the count is a guess.
local function entry_of(run, batch) return names(call('LINDEX', run_key(run, ':batches'), batch) or '0 0') end

-- A worker's *abilities* and a run's *requirements* are lines such as "stage scorer" and "device cuda".
local function requirements_of(run, stage)
  return 'stage ' .. stage .. '\n' .. (call('HGET', run_key(run), 'wants:' .. stage) or '')
end

local function meets(abilities, requirements)
  for line in requirements:gmatch('[^\n]+') do
    if not abilities:find('\n' .. line .. '\n', 1, true) then return false end
  end
  return true
end

local function queue_for(stage, wanted)
  if not wanted then return prefix .. stage end
  local requirements = 'stage ' .. stage .. '\n' .. wanted
  local name = prefix .. stage .. '.' .. redis.sha1hex(requirements):sub(1, 8)
  call('HSET', QUEUES, name, requirements)
  return name
end

-- Some of a run's jobs may still be in the queue that it had before it was pinned.
local function queue_of(run, stage)
  queue_for(stage, call('HGET', run_key(run), 'wanted:' .. stage))
  return queue_for(stage, call('HGET', run_key(run), 'wants:' .. stage))
end

-- `counted` is the last stage that has counted the unit, so that doing it again counts nothing.
local function add_waiting(run, unit, counted, push)
  call(push, run_key(run, ':waiting'), unit .. ' ' .. counted .. ' ' .. integer_text(now))
end

local function remove_job(task)
  local job, queue = unpack(call('HMGET', task_key(task), 'job', 'queue'))
  if job then rq.remove(queue, job) end
end

local function enqueue(task, place, push)
  local run = parse_task(task)
  local stage, job = route_of(run)[place], task .. '-' .. call('HINCRBY', COUNTERS, 'jobs', 1)
  local queue, name = queue_of(run, stage), 'tds_services.' .. stage .. '.job.run'
  remove_job(task)
  call('HSET', task_key(task), 'stage', place, 'owner', '', 'job', job, 'queue', queue, 'missed', 0)
  rq.enqueue(queue, job, name, task, call('HGET', run_key(run), 'timeout') or -1, push)
  set_due(task, now + JOB_GRACE)
end

local function remove_task(task)
  remove_job(task)
  call('DEL', task_key(task))
  call('ZREM', TASKS, task)
  call('SREM', run_key(parse_task(task), ':tasks'), task)
end

local function return_to_waiting(task)
  local run, unit = parse_task(task)
  add_waiting(run, unit, number_at(task_key(task), 'counted'), 'LPUSH')
  remove_task(task)
end

-- A run may have 2N + 2 tasks for the N workers of its fullest stage, so that runs take turns in the
-- queues, or one while Redis is full. The messages of all runs' tasks keep within the `room`, in bytes.
local function admit(run)
  local key, window = run_key(run), 2
  if state_of(run) ~= 'running' or call('LLEN', run_key(run, ':waiting')) == 0 then return end
  for _, stage in ipairs(route_of(run)) do
    window = math.max(window, 2 * rq.workers_of(prefix .. stage) + 2)
  end
  if number_at(key, 'room') > 0 then
    window = math.min(window, number_at(key, 'room') / call('ZCOUNT', RUNS, 'inf', 'inf') / number_at(key, 'weight'))
  end
  for _ = call('SCARD', run_key(run, ':tasks')) + 1, out_of_memory and 1 or math.max(window, 1) do
    local entry = call('LPOP', run_key(run, ':waiting'))
    if not entry then return end
    local unit, counted = entry:match('^(%S+) (%d)')
    local task = run .. '-' .. unit
    call('HSET', task_key(task), 'counted', counted, 'since', integer_text(now))
    call('SADD', run_key(run, ':tasks'), task)
    enqueue(task, 1, 'RPUSH')
  end
end

local function note_size(run, bytes)
  if bytes > number_at(run_key(run), 'weight') then call('HSET', run_key(run), 'weight', integer_text(bytes)) end
end

-- The bytes of input that wait: a run's own, and those of all unfinished runs.
local function count_input(run, bytes)
  call('HINCRBY', run_key(run), 'bytes', integer_text(bytes))
  call('HINCRBY', COUNTERS, 'bytes', integer_text(bytes))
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
  if state_of(run) ~= 'running' then call('HINCRBY', COUNTERS, 'bytes', call('HGET', run_key(run), 'bytes') or 0) end
  for _, part in ipairs(RUN_PARTS) do call('PERSIST', run_key(run, part)) end
  call('HSET', run_key(run), 'state', 'running', 'error', '', 'ended', 0)
  for _, model in ipairs(models_of(run)) do call('PERSIST', model_key(model)) end
  call('ZADD', RUNS, 'inf', run)
  tidy_index()
end

-- A model lasts as long as the last run that could still need it, or for so many milliseconds more.
local function release_model(model, linger)
  local runs = call('ZREVRANGE', RUNS, 0, -1, 'WITHSCORES')
  for i = 1, #runs, 2 do
    if uses_model(runs[i], model) then
      return runs[i + 1] == 'inf' or call('PEXPIREAT', model_key(model), integer_text(runs[i + 1]))
    end
  end
  call('PEXPIRE', model_key(model), linger or 0)
end

-- End a run. Its tasks go back to waiting, where `retry` finds them.
local function end_run(run, state, cause)
  for _, task in ipairs(call('SMEMBERS', run_key(run, ':tasks'))) do return_to_waiting(task) end
  call('HINCRBY', COUNTERS, 'bytes', integer_text(0 - number_at(run_key(run), 'bytes')))
  local expires = now + number_at(run_key(run), 'keep')
  call('HSET', run_key(run), 'state', state, 'error', cause, 'ended', integer_text(now))
  call('ZADD', RUNS, integer_text(expires), run)
  for _, model in ipairs(models_of(run)) do release_model(model) end
  for _, part in ipairs(RUN_PARTS) do call('PEXPIREAT', run_key(run, part), integer_text(expires)) end
  tidy_index()
  if #unfinished_runs() == 0 then call('DEL', QUEUES) end
end

local function end_if_finished(run)
  local key = run_key(run)
  if state_of(run) ~= 'running' or number_at(key, 'sealed') == 0 then return end
  local failed = number_at(key, 'failed')
  if done_in(run) + failed == number_at(key, 'sentences') then
    end_run(run, failed == 0 and 'done' or 'incomplete', '')
  end
end
