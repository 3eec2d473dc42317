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

function operations.create(run, version, name, plan, model, keep, budget, route, weights, room, requirements)
  if state_of(run) then return 'ok' end
  for _, piece in ipairs(names(model .. ' ' .. weights)) do
    if call('HEXISTS', model_key(piece), 'chunks') == 0 then return 'no model' end
  end
  call('HSET', run_key(run), 'version', version, 'name', name, 'plan', plan, 'model', model,
    'keep', keep, 'budget', budget, 'route', route, 'weights', weights, 'created', integer_text(now))
  call('HSET', run_key(run), 'room', room)
  for stage, lines in pairs(cjson.decode(requirements)) do call('HSET', run_key(run), 'wants:' .. stage, lines) end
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
-- are those of all the run's submissions.
function operations.begin(run, token, first, fingerprint, resuming, files)
  local key, refused = run_key(run), refusal(run)
  if refused then return refused end
  local current = call('HGET', key, 'submitter') or ''
  if resuming == '0' and current ~= '' and current ~= token then return 'submitting' end
  if resuming == '0' and number_at(key, 'batches') ~= tonumber(first) then return 'submitting' end
  call('HSET', key, 'submitter', token, 'first_batch', first, 'fingerprint', fingerprint, 'heard', integer_text(now))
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

function operations.add(run, token, batch, sentences, candidates, digest, data)
  local key, refused = run_key(run), refusal(run)
  if refused then return refused end
  if call('HGET', key, 'submitter') ~= token then return 'taken over' end
  if number_at(key, 'batches') > tonumber(batch) then return 'ok' end
  if number_at(key, 'batches') < tonumber(batch) then return 'lost' end
  local waiting = number_at(key, 'bytes')
  local busy = number_at(key, 'flying') + call('LLEN', run_key(run, ':waiting')) > 0
  if busy and waiting + #data > number_at(key, 'budget') then return 'full' end
  if busy and out_of_memory then return 'memory' end
  call('HSET', run_key(run, ':input'), batch, data)
  call('HSET', run_key(run, ':left'), batch, sentences)
  call('RPUSH', run_key(run, ':batches'), number_at(key, 'sentences') .. ' ' .. sentences .. ' ' .. digest)
  call('HINCRBY', key, 'batches', 1)
  call('HINCRBY', key, 'sentences', sentences)
  call('HINCRBY', key, 'candidates', candidates)
  call('HINCRBY', key, 'bytes', #data)
  note_size(run, UNPACKED * #data)
  add_waiting(run, batch .. '-0-' .. sentences, 0, 'RPUSH')
  admit()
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
  admit()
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
  call('ZADD', keys_of(run).active, 'NX', 0, run)
  admit()
  end_if_finished(run)
  return 'ok'
end

function operations.delete(run)
  if not state_of(run) then return 'missing' end
  local models = models_of(run)
  if state_of(run) == 'running' then end_run(run, 'cancelled', '') end
  for _, part in ipairs(RUN_PARTS) do call('DEL', run_key(run, part)) end
  call('ZREM', RUNS, run)
  tidy_index()
  for _, model in ipairs(models) do release_model(model) end
  admit()
  return 'ok'
end
