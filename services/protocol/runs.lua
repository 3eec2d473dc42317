-- What clients do to runs. An operation answers 'ok' or the reason why not.

local UNPACKED = 5 -- about how many times its compressed input a batch takes between stages
local UPLOAD_SECONDS = 3600 -- how long a model waits for the run that it was sent for

-- A model is whole once it has `chunks`. From then on a run may hold it, so it is left alone.
function operations.upload(model, number, chunks, data)
  local key = model_key(model)
  if call('HEXISTS', key, 'chunks') == 1 then return 'ok' end
  call('HSET', key, number, data)
  if call('HLEN', key) >= tonumber(chunks) then call('HSET', key, 'chunks', chunks) end
  call('EXPIRE', key, UPLOAD_SECONDS)
  return 'ok'
end

-- `fields` are the first of the run's hash.
function operations.create(run, fields)
  local given = cjson.decode(fields)
  if state_of(run) then return 'ok' end
  for _, piece in ipairs(names(given.model .. ' ' .. given.weights)) do
    if call('HEXISTS', model_key(piece), 'chunks') == 0 then return 'no model' end
  end
  for name, value in pairs(given) do call('HSET', run_key(run), name, value) end
  call('HSET', run_key(run), 'version', RUN_VERSION, 'created', integer_text(now))
  call('HSETNX', COUNTERS, 'first run', run)
  call('HINCRBY', COUNTERS, 'runs', 1)
  set_running(run)
  return 'ok'
end

local function refusal(run)
  local state = state_of(run)
  if not state then return 'missing' end
  if state ~= 'running' then return state end
  if number_at(run_key(run), 'sealed') == 1 then return 'sealed' end
end

-- A submission adds batches from `first` on. Its token keeps any other submitter out. `files`
-- are those of all the run's submissions, and `cutting` says how this one cuts its input.
function operations.begin(run, token, first, cutting, resuming, files)
  local key, refused = run_key(run), refusal(run)
  if refused then return refused end
  local current = call('HGET', key, 'submitter') or ''
  if resuming == '0' and current ~= '' and current ~= token then return 'submitting' end
  if resuming == '0' and number_at(key, 'batches') ~= tonumber(first) then return 'submitting' end
  call('HSET', key, 'submitter', token, 'first_batch', first, 'cutting', cutting, 'heard', integer_text(now))
  if files then call('HSET', key, 'files', files) end
  return 'ok'
end

-- A submitter says that it is still at work, or that it has stopped short.
function operations.submitting(run, token, alive)
  if call('HGET', run_key(run), 'submitter') == token then
    call('HSET', run_key(run), 'heard', alive == '1' and integer_text(now) or -1)
  end
  return 'ok'
end

function operations.add(run, token, batch, entry, candidates, data)
  local work, sentences, _, _, unread = unpack(names(entry))
  local key, refused = run_key(run), refusal(run)
  if refused then return refused end
  if call('HGET', key, 'submitter') ~= token then return 'taken over' end
  if number_at(key, 'batches') > tonumber(batch) then return 'ok' end
  if number_at(key, 'batches') < tonumber(batch) then return 'lost' end
  local busy, room = call('EXISTS', run_key(run, ':tasks'), run_key(run, ':waiting')) > 0, number_at(key, 'room')
  if busy and number_at(key, 'bytes') + #data > number_at(key, 'budget') then return 'full' end
  if busy and room > 0 and number_at(COUNTERS, 'bytes') + #data > room then return 'crowded' end
  if busy and out_of_memory then return 'memory' end
  call('HSET', run_key(run, ':input'), batch, data)
  call('HSET', run_key(run, ':left'), batch, sentences)
  call('RPUSH', run_key(run, ':batches'), entry)
  call('HINCRBY', key, 'work', work)
  call('HINCRBY', key, 'batches', 1)
  call('HINCRBY', key, 'sentences', sentences)
  call('HINCRBY', key, 'candidates', candidates)
  count_input(run, #data)
  note_size(run, UNPACKED * #data)
  add_waiting(run, batch .. '-0-' .. (unread and 0 or sentences), 0, 'RPUSH')
  admit(run)
  return 'ok'
end

-- A batch of text has been split into sentences, which take its place.
function operations.read(run, batch, sentences, data)
  local entry = entry_of(run, batch)
  if not entry[5] or state_of(run) ~= 'running' then return 'ok' end
  call('HINCRBY', run_key(run), 'sentences', sentences - entry[2])
  call('LSET', run_key(run, ':batches'), batch, table.concat({ entry[1], sentences, entry[3], entry[4] }, ' '))
  call('HSET', run_key(run, ':left'), batch, sentences)
  count_input(run, #data - call('HSTRLEN', run_key(run, ':input'), batch))
  call('HSET', run_key(run, ':input'), batch, data)
  return 'ok'
end

function operations.upgrade() return 'ok' end

function operations.note(run, name, value)
  if state_of(run) then call('HSET', run_key(run), name, value) end
  return 'ok'
end

function operations.complete(run, token, batches, sealed)
  local key = run_key(run)
  if not state_of(run) then return 'missing' end
  if call('HGET', key, 'completed') == token then return 'ok' end
  if call('HGET', key, 'submitter') ~= token then return 'taken over' end
  if number_at(key, 'batches') ~= tonumber(batches) then return 'lost' end
  call('HSET', key, 'submitter', '', 'completed', token, 'sealed', sealed)
  end_if_finished(run)
  return 'ok'
end

function operations.seal(run, force, expected)
  local refused = refusal(run)
  if expected and state_of(run) and number_at(run_key(run), 'sentences') ~= tonumber(expected) then
    return 'unexpected'
  end
  if refused and refused ~= 'missing' and number_at(run_key(run), 'sealed') == 1 then return 'ok' end
  if refused then return refused end
  if force == '0' and call('HGET', run_key(run), 'submitter') ~= '' then return 'submitting' end
  call('HSET', run_key(run), 'submitter', '', 'sealed', 1)
  end_if_finished(run)
  return 'ok'
end

function operations.cancel(run)
  local state = state_of(run)
  if state == 'cancelled' then return 'ok' end
  if state ~= 'running' then return state or 'missing' end
  end_run(run, 'cancelled', '')
  return 'ok'
end

function operations.retry(run)
  local state = state_of(run)
  if not state or state == 'done' then return state or 'missing' end
  set_running(run)
  local failures = call('HGETALL', run_key(run, ':failures'))
  for i = 1, #failures, 2 do
    add_waiting(run, failures[i], cjson.decode(failures[i + 1]).counted, 'LPUSH')
  end
  call('DEL', run_key(run, ':failures'))
  call('HSET', run_key(run), 'failed', 0)
  admit(run)
  end_if_finished(run)
  return 'ok'
end

function operations.delete(run, linger)
  if not state_of(run) then return 'missing' end
  local models = models_of(run)
  if state_of(run) == 'running' then end_run(run, 'cancelled', '') end
  for _, part in ipairs(RUN_PARTS) do call('DEL', run_key(run, part)) end
  call('ZREM', RUNS, run)
  tidy_index()
  for _, model in ipairs(models) do release_model(model, linger) end
  return 'ok'
end
