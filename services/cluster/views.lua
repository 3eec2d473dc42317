-- What can be read in one consistent moment. Nothing here writes.

local SHOWN_FAILURES = 100

local function as_table(pairs)
  local found = {}
  for i = 1, #pairs, 2 do found[pairs[i]] = pairs[i + 1] end
  return found
end

local function describe(run)
  local record = as_table(call('HGETALL', run_key(run)))
  if not record.state then return nil end
  local failures = call('HVALS', run_key(run, ':failures'))
  record.id, record.failures = run, { unpack(failures, 1, math.min(#failures, SHOWN_FAILURES)) }
  return record
end

function operations.status(run)
  return cjson.encode({ now = whole(now), run = describe(run), workers = live_workers() })
end

-- `detail` is how many runs to describe: unfinished ones first, then those that expire last.
function operations.snapshot(detail)
  local flights, runs, states, waiting, oldest, needed = {}, {}, {}, {}, {}, {}
  for _, flight in ipairs(call('ZRANGE', FLIGHTS, 0, -1)) do
    flights[#flights + 1] = as_table({
      'stage', stage_of(flight),
      'owner', call('HGET', flight_key(flight), 'owner'),
      'since', call('HGET', flight_key(flight), 'since'),
    })
  end
  for _, run in ipairs(call('ZRANGE', ACTIVE, 0, -1)) do
    local first = route_of(run)[1]
    waiting[first] = (waiting[first] or 0) + call('LLEN', run_key(run, ':waiting'))
    local entry = call('LINDEX', run_key(run, ':waiting'), 0)
    if entry then oldest[first] = whole(math.min(oldest[first] or now, entry:match('%d+$'))) end
  end
  for _, run in ipairs(call('ZREVRANGEBYSCORE', RUNS, 'inf', '(' .. whole(now))) do
    local state = state_of(run)
    for _, stage in ipairs(state == 'running' and route_of(run) or {}) do needed[stage] = true end
    if state == 'running' and field(run_key(run), 'sealed') == 0 then state = 'open' end
    if state then states[state] = (states[state] or 0) + 1 end
    if #runs < tonumber(detail) then runs[#runs + 1] = describe(run) end
  end
  return cjson.encode({
    now = whole(now), counters = as_table(call('HGETALL', COUNTERS)), workers = live_workers(),
    flights = flights, waiting = waiting, oldest = oldest, states = states, runs = runs,
    needed = needed,
  })
end

local answer = operations[ARGV[2]](unpack(ARGV, 3))
return { answer, announce }
