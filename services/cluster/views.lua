-- What can be read in one consistent moment. Nothing here writes.

local SHOWN_FAILURES = 100

local function describe(run)
  local record = as_table(call('HGETALL', run_key(run)))
  if not record.state then return nil end
  local failures = call('HVALS', run_key(run, ':failures'))
  record.id, record.failures = run, { unpack(failures, 1, math.min(#failures, SHOWN_FAILURES)) }
  return record
end

function operations.status(run)
  return cjson.encode({ now = integer_text(now), run = describe(run), workers = live_workers(), full = out_of_memory })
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
  local wanted = '\n' .. (requirements_of(run, 'parser') or '') .. '\n' .. (requirements_of(run, 'scorer') or '')
  for _, need in ipairs({ 'device', 'plug-in', 'runtime' }) do
    if wanted:find('\n' .. need .. ' ', 1, true) then return need end
  end
  return 'nothing'
end

-- `detail` is how many runs to describe. Past those, `further` has every unfinished run, and as many
-- that failed.
function operations.snapshot(detail)
  local tasks, runs, states, waiting, oldest, needed = {}, {}, {}, {}, {}, {}
  local further, failed, pending = {}, 0, {}
  local function count_pending(run, batches)
    local need = special_need(run)
    pending[need] = (pending[need] or 0) + batches
  end
  for _, task in ipairs((indexed('tasks'))) do
    count_pending((parse_task(task)), 1)
    tasks[#tasks + 1] = as_table({
      'stage', stage_of(task),
      'owner', call('HGET', task_key(task), 'owner'),
      'claimed', call('HGET', task_key(task), 'claimed'),
      'run', (parse_task(task)),
      'since', call('HGET', task_key(task), 'since'),
    })
  end
  for _, run in ipairs((indexed('active'))) do
    local first = route_of(run)[1]
    waiting[first] = (waiting[first] or 0) + call('LLEN', run_key(run, ':waiting'))
    count_pending(run, call('LLEN', run_key(run, ':waiting')))
    local entry = call('LINDEX', run_key(run, ':waiting'), 0)
    if entry then oldest[first] = integer_text(math.min(oldest[first] or now, entry:match('%d+$'))) end
  end
  local held = call('ZREVRANGEBYSCORE', RUNS, 'inf', '(' .. integer_text(now))
  for _, run in ipairs(detail == '0' and held or in_order(held)) do
    local state = state_of(run)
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
    needed = needed, further = further, pending = pending, full = out_of_memory,
  })
end
