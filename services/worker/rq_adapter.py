"""All that knows how RQ works inside. `protocol/rq.lua` is its half in Redis.

RQ's loop hands out jobs, which run in this process so that models stay loaded. What is overridden
here is where RQ would lose time or work: it sends no heartbeat during a job, sweeps rarely, and
ends the worker when Redis is away or full.
"""

import logging
import os
import re
import socket
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import orjson
import redis
import rq
from rq.exceptions import DequeueTimeout, StopRequested
from rq.worker_registration import clean_worker_registry

from tds.core.errors import describe_error

from ..protocol.connection import Connection, is_out_of_memory
from ..protocol.errors import ClusterError
from ..protocol.stages import STAGES, job_name
from .telemetry import Log

_TASK = re.compile(r"[0-9a-f]+(?:-[0-9]+){3}")
_FIELDS = frozenset(
    b"data origin description status created_at enqueued_at timeout retries_left "
    b"enqueue_at_front_on_retry".split()
)
"""Callbacks and webhooks, which are not among these, would bypass the serializer."""
_MOST_BYTES = 1000


class Held(NamedTuple):
    """A task that a worker has, with RQ's names for its queue and for this try at its job."""

    task: str
    queue: str
    execution: str


class Failed(Exception):
    """A job ends so once its failure is told. RQ may try it `again`."""

    def __init__(self, text: str, again: bool) -> None:
        super().__init__(text)
        self.again = again


class _Job(rq.job.Job):
    """JSON only. The name of its function is compared, and never imported: it calls `performer`."""

    performer: Callable[[str], None]

    def restore(self, raw_data: Any) -> None:
        kept = {n: v for n, v in raw_data.items() if n in _FIELDS and len(v) <= _MOST_BYTES}
        super().restore(kept)
        self.result_ttl, self.failure_ttl = 0, 60

    def task(self) -> str:
        try:
            function, instance, arguments, keywords = orjson.loads(self.data)
        except (ValueError, TypeError):
            cause = "its data is not one of our JSON jobs (a pickle is never loaded)"
            raise ValueError(cause) from None
        if function not in map(job_name, STAGES) or instance or keywords:
            raise ValueError(f"it names the function {function!r}, which is no stage's job")
        match arguments:
            case [str(task)] if _TASK.fullmatch(task):
                return task
        raise ValueError(f"its arguments are unknown: {arguments!r}")

    @property
    def func(self) -> Callable[..., None]:
        return self.performer


class _ToOurLog(logging.Handler):
    def __init__(self, log: Log) -> None:
        super().__init__(logging.WARNING)
        self._log = log

    def emit(self, record: logging.LogRecord) -> None:
        error, text = record.exc_info and record.exc_info[1], record.getMessage().partition("\n")[0]
        self._log("rq", "error", cause=f"{text}: {describe_error(error)}" if error else text)


class RqWorker(rq.SimpleWorker):
    """`next_queues` gives the names of those to wait on, or None to stop. `perform` does a task,
    under a `guard` that takes the seconds that it may last."""

    connection_timeout = 1  # RQ would raise the connection's own to this.

    def __init__(
        self,
        connection: Connection,
        name: str,
        log: Log,
        queues: Sequence[str],
        next_queues: Callable[[], Sequence[str] | None],
        perform: Callable[[Held], None],
        guard: Any,
    ) -> None:
        self._ours, self._say, self._next_queues, self._perform = (
            connection,
            log,
            next_queues,
            perform,
        )
        how: dict[str, Any] = {"job_class": _Job, "serializer": orjson, "prepare_for_work": False}
        super().__init__(list(map(self._queue, queues)), name, connection=connection.redis, **how)
        self.hostname, self.pid = socket.gethostname(), os.getpid()
        self.birth_date = self.last_heartbeat = rq.utils.now()
        self.death_penalty_class, self.was_paused = guard, 0.0
        self.error: ClusterError | None = None
        logging.getLogger("rq").addHandler(_ToOurLog(log))
        logging.getLogger("rq").propagate = False

    def _queue(self, name: str) -> rq.Queue:
        """RQ's default serializer is pickle."""
        return rq.Queue(name, self._ours.redis, serializer=orjson, job_class=_Job)

    def run(self) -> None:
        """It returns when it is to stop, and at any error of Redis."""
        self.work(logging_level="WARNING")

    def record(self) -> bytes:
        """What RQ's list of workers has of a new one."""
        own = {name: str(value) for name, value in self.serialize().items()}
        return orjson.dumps(own | {"state": "idle"})

    def leave(self) -> None:
        """Take it out of that list."""
        with suppress(redis.RedisError):
            self.connection.delete(self.key)
            self.register_death()  # type: ignore[no-untyped-call]
            self.connection.delete(self.key)

    def put_back(self, held: Held) -> None:
        """A job that this process cannot end."""
        self._queue(held.queue).push_job_id(held.execution.partition(":")[0], at_front=True)

    def sweep(self, abandoned: Iterable[str], now: float, workers_of: Iterable[str]) -> None:
        """Take back some queues' jobs, by Redis's clock, and forget dead workers. Only one worker a
        second comes here, so RQ's lock, which a kill would leave for minutes, is of no use."""
        with suppress(redis.RedisError):
            for started in (self._queue(name).started_job_registry for name in abandoned):
                self.connection.delete(started.cleanup_lock_key)
                started.cleanup(now)
            for name in workers_of:
                clean_worker_registry(self._queue(name))

    def _nothing(self, *_: object, **__: object) -> None:
        """Our heartbeat keeps the worker in RQ's list and does its maintenance, we take the
        signals, and each wait for a job looks for a pause. Nobody sends it commands, so it needs no
        channel."""

    register_birth = heartbeat = run_maintenance_tasks = subscribe = teardown = _nothing
    check_for_suspension = _install_signal_handlers = _nothing

    def set_state(self, state: str, pipeline: Any = None) -> None:
        with suppress(redis.RedisError):  # A full Redis must not stop the work that drains it.
            super().set_state(state, pipeline)

    def get_heartbeat_ttl(self, job: rq.job.Job, working_time: float = 0.0) -> int:
        """For RQ's records of an execution. Our heartbeat sets the lease itself."""
        return 60

    def handle_exception(self, job: rq.job.Job, *exc_info: Any) -> None:
        """One that was told already is not logged again."""
        if not isinstance(exc_info[1], Failed | SystemExit):
            self._say("rq", "error", job=job.id, cause=describe_error(exc_info[1]))

    def dequeue_job_and_maintain_ttl(
        self, timeout: int | None, max_idle_time: int | None = None
    ) -> tuple[rq.job.Job, rq.Queue] | None:
        while self.error is None and self._next_queues() is not None:
            try:
                if found := self._ours.call(self._next_job):
                    return found
            except ClusterError as error:
                self.error = error
        raise StopRequested

    def _next_job(self) -> tuple[rq.job.Job, rq.Queue] | None:
        """With two keys or more RQ pops with BLPOP, and keeps no list of its own."""
        if not (names := self._next_queues()) or self._is_paused():
            return None
        try:
            queues = list(map(self._queue, [*names, names[0]]))
            found = rq.Queue.dequeue_any(queues, 1, self.connection, _Job, orjson)
        except DequeueTimeout:
            return None
        except (ValueError, TypeError, redis.ResponseError) as error:
            if isinstance(error, redis.ResponseError) and "WRONGTYPE" not in str(error):
                raise
            self._say("refused", "error", cause=f"a job's record is malformed: {error}"[:2000])
            return None
        if found and self._is_paused():
            found[1].push_job_id(found[0].id, at_front=True)
            return None
        return found

    def _is_paused(self) -> bool:
        if is_paused := bool(self.connection.exists(rq.suspension.WORKERS_SUSPENDED)):
            self.was_paused = time.monotonic()
            time.sleep(0.3)
        if is_paused != (self.get_state() == "suspended") or self.get_state() == "started":
            self.set_state("suspended" if is_paused else "idle")
        return is_paused

    def execute_job(self, job: Any, queue: rq.Queue) -> None:
        """If Redis is too full for RQ's records, the job is done without them."""
        try:
            task, has_begun = job.task(), False
        except ValueError as error:
            self._say("refused", "error", job=job.id[:200], cause=str(error)[:2000])
            self.connection.delete(job.key)
            return

        def perform(task: str) -> None:
            nonlocal has_begun
            has_begun, own = True, (e.composite_key for e in self.executions.values())
            try:
                self._perform(Held(task, queue.name, next(own, f"{job.id}:")))
            except Failed as failure:
                job.retries_left = job.retries_left if failure.again else 0
                raise

        job.performer = perform
        self.executions.clear()
        try:
            super().execute_job(job, queue)
        except redis.RedisError as error:
            if is_out_of_memory(error) and not has_begun:
                with suppress(ClusterError, Failed), self.death_penalty_class(job.timeout or -1):
                    perform(task)
