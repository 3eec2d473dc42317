-- What can be read in one consistent moment. Nothing here writes.

local SHOWN_FAILURES = 100

local function describe(run)
  local record = as_table(call('HGETALL', run_key(run)))
  if not record.state then return nil end
  local failures, before = call('HGETALL', run_key(run, ':failures')), { [0] = 0 }
  for place, entry in ipairs(failures[1] and call('LRANGE', run_key(run, ':batches'), 0, -1) or {}) do
    before[place] = before[place - 1] + names(entry)[2]
  end
  record.id, record.failures = run, {}
  for i = 1, math.min(#failures, 2 * SHOWN_FAILURES), 2 do
    local failure, _, _, batch, first = cjson.decode(failures[i + 1]), parse_task(run .. '-' .. failures[i])
    record.failures[#record.failures + 1] = { (before[tonumber(batch)] or 0) + first + 1, failure.stage, failure.cause }
  end
  return record
end

-- Those in RQ's list that are ours: each one's name, abilities, stage, task and when it took that.
local function live_workers()
  local found = {}
  for _, name in ipairs(rq.worker_names()) do
    local own = call('HMGET', rq.worker(name), 'prefix', 'abilities', 'stage', 'task', 'claimed')
    if own[1] == prefix then found[#found + 1] = { name, unpack(own, 2) } end
  end
  return found
end

function operations.status(run, with_workers)
  local workers = with_workers == '1' and live_workers() or {}
  return cjson.encode({
    now = integer_text(now), run = describe(run), workers = workers, full = out_of_memory, paused = rq.is_paused(),
  })
end

local NEWLY_FAILED = 3600000 -- milliseconds

-- Unfinished runs come first, then newly failed ones, and then the newest.
local function in_order(runs)
  local place = {}
  for _, run in ipairs(runs) do
    local state, ended, created = unpack(call('HMGET', run_key(run), 'state', 'ended', 'created'))
    local failed = (state == 'failed' or state == 'incomplete') and now - ended < NEWLY_FAILED
    place[run] = (tonumber(created) or 0) + (state == 'running' and 2 * now or failed and now or 0)
  end
  table.sort(runs, function(a, b) return place[a] > place[b] or (place[a] == place[b] and a < b) end)
  return runs
end

-- What a run needs that a plain install lacks.
local function special_need(run)
  local wanted = '\n' .. requirements_of(run, 'parser') .. '\n' .. requirements_of(run, 'scorer')
  for _, need in ipairs({ 'device', 'plug-in', 'runtime' }) do
    if wanted:find('\n' .. need .. ' ', 1, true) then return need end
  end
  return 'nothing'
end

-- `detail` is how many runs to describe. Past those, `further` has every unfinished run, and as many
-- that failed.
function operations.snapshot(detail)
  local tasks, runs, states, waiting, oldest, needed = {}, {}, {}, {}, {}, {}
  local further, failed, pending, named = {}, 0, {}, {}
  local function count_pending(run, batches)
    local need = special_need(run)
    pending[need] = (pending[need] or 0) + batches
  end
  for _, task in ipairs(call('ZRANGE', TASKS, 0, -1)) do
    local run, place, owner, since = parse_task(task), unpack(call('HMGET', task_key(task), 'stage', 'owner', 'since'))
    count_pending(run, 1)
    if owner == '' then tasks[#tasks + 1] = { route_of(run)[tonumber(place)], since } end
  end
  for _, run in ipairs(unfinished_runs()) do
    local first = route_of(run)[1]
    waiting[first] = (waiting[first] or 0) + call('LLEN', run_key(run, ':waiting'))
    count_pending(run, call('LLEN', run_key(run, ':waiting')))
    local entry = call('LINDEX', run_key(run, ':waiting'), 0)
    if entry then oldest[first] = integer_text(math.min(oldest[first] or now, entry:match('%d+$'))) end
  end
  local held = call('ZREVRANGEBYSCORE', RUNS, 'inf', '(' .. integer_text(now))
  for _, run in ipairs(detail == '0' and held or in_order(held)) do
    local state, name = unpack(call('HMGET', run_key(run), 'state', 'name'))
    if state then named[#named + 1] = { run, name, call('ZSCORE', RUNS, run) } end
    for _, stage in ipairs(state == 'running' and route_of(run) or {}) do needed[stage] = true end
    if state == 'running' and number_at(run_key(run), 'sealed') == 0 then state = 'open' end
    if state then states[state] = (states[state] or 0) + 1 end
    local has_failed = state == 'failed' or state == 'incomplete'
    if has_failed then failed = failed + 1 end
    if #runs < tonumber(detail) then
      runs[#runs + 1] = describe(run)
    elseif detail ~= '0' and (state == 'running' or state == 'open' or has_failed and failed <= tonumber(detail)) then
      further[#further + 1] = describe(run)
    end
  end
  return cjson.encode({
    now = integer_text(now), counters = as_table(call('HGETALL', COUNTERS)), workers = live_workers(),
    tasks = tasks, waiting = waiting, oldest = oldest, states = states, runs = runs,
    needed = needed, further = further, pending = pending, full = out_of_memory, write_error = write_error,
    held = named, paused = rq.is_paused(),
  })
end
