-- All that the script knows of RQ's keys. worker/rq_adapter.py is the other half.

local rq = {}
local RQ_LINGERS = 60000 -- milliseconds for which a job that nobody needs waits for its worker to end it

local function job_key(job) return 'rq:job:' .. job end
local function queue_key(queue) return 'rq:queue:' .. queue end
function rq.worker(name) return 'rq:worker:' .. name end
function rq.is_paused() return redis.call('EXISTS', 'rq:suspended') == 1 end
function rq.workers_of(queue) return redis.call('SCARD', 'rq:workers:' .. queue) end
function rq.is_queued(queue, job) return redis.call('LPOS', queue_key(queue), job) end
function rq.job_of(execution) return execution:match('^[^:]*') end

function rq.worker_names()
  local found = redis.call('SMEMBERS', 'rq:workers')
  for place, key in ipairs(found) do found[place] = key:sub(#rq.worker('') + 1) end
  return found
end

function rq.add_worker(name, queues)
  redis.call('SADD', 'rq:workers', rq.worker(name))
  for _, queue in ipairs(queues) do
    redis.call('SADD', 'rq:workers:' .. queue, rq.worker(name))
    redis.call('SADD', 'rq:queues', queue_key(queue))
  end
end

function rq.enqueue(queue, job, name, task, timeout, push)
  redis.call('HSET', job_key(job), 'data', '["' .. name .. '",null,["' .. task .. '"],{}]', 'origin', queue,
    'description', name .. '(' .. task .. ')', 'status', 'queued', 'created_at', ARGV[3], 'enqueued_at', ARGV[3],
    'timeout', timeout, 'retries_left', 99, 'enqueue_at_front_on_retry', 1, 'result_ttl', 0, 'failure_ttl', 60)
  redis.call(push, queue_key(queue), job)
  redis.call('SADD', 'rq:queues', queue_key(queue))
end

-- RQ reads a job again when its worker ends it, and would count one that is gone as failed.
function rq.remove(queue, job)
  local status = redis.call('HGET', job_key(job), 'status')
  if status == 'started' then return redis.call('PEXPIRE', job_key(job), RQ_LINGERS) end
  if status == 'queued' then redis.call('LREM', queue_key(queue), 1, job) end
  redis.call('DEL', job_key(job))
end

-- RQ's own leases go by each worker's clock, and last as long as a job may.
function rq.lease(queue, execution, seconds) redis.call('ZADD', 'rq:wip:' .. queue, 'XX', seconds, execution) end

-- The queues under a prefix that have abandoned jobs. Those that `is_spare` names go if they are empty.
function rq.sweep(prefix, seconds, is_spare)
  local abandoned = {}
  for _, key in ipairs(redis.call('SMEMBERS', 'rq:queues')) do
    local queue = key:sub(#queue_key('') + 1)
    if queue:sub(1, #prefix) == prefix then
      local expired = redis.call('ZRANGEBYSCORE', 'rq:wip:' .. queue, '-inf', seconds)
      for _, execution in ipairs(expired) do
        local job = job_key(rq.job_of(execution))
        if redis.call('HEXISTS', job, 'data') == 0 then redis.call('DEL', job) end
      end
      if expired[1] then abandoned[#abandoned + 1] = queue end
      redis.call('ZREMRANGEBYSCORE', 'rq:failed:' .. queue, '-inf', seconds)
      if is_spare(queue) and redis.call('EXISTS', key, 'rq:wip:' .. queue) == 0 then redis.call('SREM', 'rq:queues', key) end
    end
  end
  return abandoned
end
