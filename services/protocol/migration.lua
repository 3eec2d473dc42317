-- A run of an earlier version becomes one of today's before anything changes it. Its tasks start again
-- from their input. migration.py reads its plan and its messages.

local function migrate(run)
  local key = run_key(run)
  if not state_of(run) or number_at(key, 'version') >= RUN_VERSION then return end
  if number_at(key, 'version') == 4 then
    for _, task in ipairs(call('SMEMBERS', run_key(run, ':tasks'))) do return_to_waiting(task) end
    call('HSET', key, 'version', RUN_VERSION)
    local entry = entry_of(run, number_at(key, 'first_batch'))
    if route_of(run)[1] ~= 'parser' and entry[2] == entry[4] then call('HSET', key, 'cutting', 0) end -- it read its lists
    return admit(run)
  end
  for index, start in pairs({ flights = 'flight:', tasks = 'task:' }) do
    for _, task in ipairs(call('ZRANGE', prefix .. index, 0, -1)) do
      local its_run, unit = parse_task(task)
      if its_run == run then
        add_waiting(run, unit, number_at(prefix .. start .. task, 'counted'), 'LPUSH')
        call('DEL', prefix .. start .. task)
        call('ZREM', prefix .. index, task)
        for _, stage in ipairs(names(STAGE_NAMES)) do call('DEL', prefix .. 'rq:job:' .. task .. '-' .. stage) end
      end
    end
  end
  for _, stage in ipairs(names(STAGE_NAMES)) do
    local queue, kept = prefix .. 'rq:queue:' .. stage, {}
    call('DEL', queue, queue .. ':intermediate', queue .. '.' .. run)
    for line in (call('HGET', key, 'wants:' .. stage) or ''):gmatch('[^\n]+') do
      if line:find(' ') and line ~= 'extra neural' then kept[#kept + 1] = line end
    end
    call('HDEL', key, 'wants:' .. stage)
    if kept[1] then call('HSET', key, 'wants:' .. stage, table.concat(kept, '\n')) end
  end
  for place, text in ipairs(call('LRANGE', run_key(run, ':batches'), 0, -1)) do
    local _, size, digest = unpack(names(text))
    call('LSET', run_key(run, ':batches'), place - 1, table.concat({ size, size, digest, size }, ' '))
  end
  for _, index in ipairs({ 'active', 'admitting' }) do call('ZREM', prefix .. index, run) end
  if state_of(run) == 'running' then call('HINCRBY', COUNTERS, 'bytes', call('HGET', key, 'bytes') or 0) end
  local deadline = math.ceil(cjson.decode(call('HGET', key, 'plan')).deadline or 0)
  call('HDEL', key, 'flying', 'pace_time', 'mark_time')
  call('HSET', key, 'version', RUN_VERSION, 'work', number_at(key, 'sentences'), 'work_done', done_in(run),
    'timeout', deadline > 0 and deadline or -1)
  admit(run)
end
