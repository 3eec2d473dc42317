"""Our worker. RQ's loop gives it jobs, which run in this process so that models stay loaded.

What is overridden here is where RQ would lose time or work: it sends no heartbeat during a job,
sweeps rarely, and ends the worker when Redis is away or full.
"""

import math
import os
import signal
import socket
import threading
import time
import uuid
from contextlib import suppress
from pkgutil import resolve_name
from types import FrameType
from typing import Any

import orjson
import redis
import rq
from rq.exceptions import DequeueTimeout, StopRequested
from rq.worker_registration import clean_worker_registry

from tds.core.errors import TdsError, describe_error
from tds.pipeline.batching import InputBatch
from tds.pipeline.memory import after_batch, prepare_for_batches

from ..protocol.abilities import own_abilities
from ..protocol.connection import Connection, is_out_of_memory
from ..protocol.errors import ClusterError
from ..protocol.messages import Written, encode
from ..protocol.models import ModelCache
from ..protocol.plans import RunPlan
from ..protocol.signals import on_stop
from ..protocol.stages import STAGES, job_name
from ..protocol.store import Store
from .jobs import Job, Refused, queue
from .tasks import Task
from .telemetry import Log, WorkerMetrics
from .watchdog import Interrupted, Watchdog

_GRACE = 3.0
"""The seconds that a worker has to finish its batch once it is told to stop."""
_MAX_CAUSE = 2000
_NO_JOB = "", "", ""


class _OutOfTime(SystemExit):
    """Leaves a job at any point. No job catches it by accident, since it is no `Exception`."""


def worker_name() -> str:
    """A name that no other worker has had."""
    return f"{socket.gethostname()}:{os.getpid()}:{uuid.uuid4().hex[:6]}"


class StageWorker(rq.SimpleWorker):
    """Takes the batches that it can do until it is told to stop, or has had no work for
    `idle_timeout` seconds. `cache` is the bytes of models that it keeps."""

    connection_timeout = 1  # RQ would raise the connection's own to this.

    def __init__(
        self,
        connection: Connection,
        name: str,
        log: Log,
        metrics: WorkerMetrics | None,
        stages: tuple[str, ...],
        lease: float,
        device: str,
        idle_timeout: float,
        cache: int,
    ) -> None:
        own = [queue(connection.key(stage), connection.redis) for stage in stages]
        how: dict[str, Any] = {"job_class": Job, "serializer": orjson, "prepare_for_work": False}
        super().__init__(own, name, connection=connection.redis, **how)
        self.hostname, self.pid = socket.gethostname(), os.getpid()
        self.birth_date = self.last_heartbeat = rq.utils.now()
        # Asking for it would need INFO, which an ACL user may lack.
        self.redis_server_version = 6, 2, 0  # type: ignore[assignment]
        connection.patience = math.inf
        connection.notify = lambda why: log("waiting", "warning", cause=why)
        self._store = Store(connection)
        self._stages, self._lease, self._idle_timeout = stages, lease, idle_timeout
        self._say = log
        self._metrics = metrics
        self._jobs = {stage: resolve_name(job_name(stage)) for stage in stages}
        self._models = ModelCache(self._store, self._model_loaded, cache)
        self._abilities = own_abilities(stages, device)
        self._me, self._stage = (name, round(1000 * lease)), stages[0]
        self._held: tuple[str, str, str] = _NO_JOB  # A task, its queue, and RQ's execution.
        self._served, self._needed = self.queues, time.monotonic()
        self._watchdog = Watchdog(lease, self._give_up)
        self.death_penalty_class = self._watchdog.guard  # type: ignore[assignment]
        self._stopped, self._stopping = threading.Event(), False
        self._error: ClusterError | None = None

    def serve(self) -> None:
        """Work until told to stop, or raise the error that Redis will go on giving."""
        on_stop(self.request_stop, signal.SIGINT)
        prepare_for_batches()
        self._watchdog.start()
        try:
            self._beat()
            threading.Thread(target=self._keep_beating, daemon=True).start()
            self._say("started", redis=self._store.connection.address)
            while not self._stopping:
                self.work(logging_level="CRITICAL")  # It returns at any error of Redis.
                time.sleep(0.1 * (not self._stopping))
        finally:
            signal.setitimer(signal.ITIMER_REAL, 0)
            self._stopped.set()
            (leaving := threading.Thread(target=self._leave, daemon=True)).start()
            leaving.join(2)
            self._say("stopped")
        if self._error:
            raise self._error

    def request_stop(self, signum: int, frame: FrameType | None) -> None:
        if not self._stopping:
            self._stopping = True
            signal.signal(signal.SIGALRM, self._abandon)
            signal.setitimer(signal.ITIMER_REAL, _GRACE, 2)

    def _abandon(self, signum: int, frame: FrameType | None) -> None:
        self._store.connection.patience = 0
        raise _OutOfTime(0)

    def _leave(self) -> None:
        with self._beating, suppress(redis.RedisError):
            self.connection.delete(self.key)
            self.register_death()  # type: ignore[no-untyped-call]
            self.connection.delete(self.key)

    def _nothing(self, *_: object, **__: object) -> None:
        """The heartbeat's thread keeps the worker in RQ's list, and does its maintenance. Nobody
        sends it commands, so it needs no channel."""

    register_birth = heartbeat = run_maintenance_tasks = subscribe = teardown = _nothing
    _beating = threading.Lock()

    def set_state(self, state: str, pipeline: Any = None) -> None:
        with suppress(redis.RedisError):  # A full Redis must not stop the work that drains it.
            super().set_state(state, pipeline)

    def get_heartbeat_ttl(self, job: rq.job.Job, working_time: float = 0.0) -> int:
        """For RQ's records of an execution. The heartbeat sets the lease itself."""
        return 60

    def check_for_suspension(self, burst: bool) -> None:
        """That is done at each wait for a job, and not only between jobs."""

    def dequeue_job_and_maintain_ttl(
        self, timeout: int | None, max_idle_time: int | None = None
    ) -> tuple[rq.job.Job, rq.Queue] | None:
        while not self._stopping:
            self._stopping |= time.monotonic() - self._needed > self._idle_timeout
            try:
                if found := self._store.connection.call(self._next_job):
                    return found
            except ClusterError as error:
                self._error, self._stopping = error, True
        raise StopRequested

    def _next_job(self) -> tuple[rq.job.Job, rq.Queue] | None:
        """Later stages come first, and a stage's queues take turns. With two keys or more RQ pops
        with BLPOP, and keeps no list of its own."""
        if self._stopping or self._is_suspended():
            return None
        stages, self._served = self._stages, self._served[1:] + self._served[:1]
        order = sorted(
            self._served, key=lambda q: -stages.index(q.name.rpartition(":")[2].split(".")[0])
        )
        try:
            found = rq.Queue.dequeue_any([*order, order[0]], 1, self.connection, Job, orjson)
        except DequeueTimeout:
            return None
        except (ValueError, TypeError, redis.ResponseError) as error:
            if isinstance(error, redis.ResponseError) and "WRONGTYPE" not in str(error):
                raise
            self._say(
                "refused", "error", cause=f"a job's record is malformed: {error}"[:_MAX_CAUSE]
            )
            return None
        if found and self._is_suspended():
            found[1].push_job_id(found[0].id, at_front=True)
            return None
        return found

    def _is_suspended(self) -> bool:
        if is_paused := bool(self.connection.exists(rq.suspension.WORKERS_SUSPENDED)):
            self._needed = time.monotonic()
            time.sleep(0.3)
        if is_paused != (self.get_state() == "suspended") or self.get_state() == "started":
            self.set_state("suspended" if is_paused else "idle")
        return is_paused

    def execute_job(self, job: Any, queue: rq.Queue) -> None:
        """If Redis is too full for RQ's records, the job is done without them."""
        try:
            task = job.task
        except Refused as error:
            self._say("refused", "error", job=job.id[:200], cause=str(error)[:_MAX_CAUSE])
            self.connection.delete(job.key)
            return
        job.redis_server_version, has_begun = self.redis_server_version, False

        def perform(task: str) -> None:
            nonlocal has_begun
            has_begun, own = True, (e.composite_key for e in self.executions.values())
            self._held = task, queue.name, next(own, f"{job.id}:")
            try:
                self._perform(job)
            finally:
                self._held, self._needed = _NO_JOB, time.monotonic()

        job.performer = perform
        self.executions.clear()
        try:
            super().execute_job(job, queue)
        except redis.RedisError as error:
            if is_out_of_memory(error) and not has_begun:
                with suppress(ClusterError), self._watchdog.guard(job.timeout or -1):
                    perform(task)
        after_batch()

    def _perform(self, job: Job) -> None:
        """Each stage that this worker serves follows the one before it, with no trip to Redis."""
        store, task = self._store, self._held[0]
        found = orjson.loads(store.do("start", *self._me, *self._held, self._abilities))
        if not found:
            return
        (run, unit), stages, cpu = task.split("-", 1), found["stages"], time.process_time()
        self._say("claimed", stage=stages[0], run=run, batch=unit)
        begun = time.perf_counter()
        try:
            plan = RunPlan.of(found["plan"])
            own = Task(store, task, plan, self._models, stages, self._watchdog.excused)
            for self._stage in stages:
                start = time.perf_counter()
                own.latest = message = self._jobs[self._stage](own)
                if self._metrics:
                    self._metrics.batch(self._stage, time.perf_counter() - start)
            data = encode(message)
        except ClusterError:
            raise
        except BaseException as error:  # A plug-in may raise anything, or call sys.exit.
            self._watchdog.release()
            if (answer := self._fail(error)) != "stale":
                job.retries_left = job.retries_left if answer == "again" else 0
                raise ClusterError(f"`tds status {run}` tells why this failed") from None
            return
        self._watchdog.release()
        size = 0 if isinstance(message, InputBatch) else message.candidates
        counts = orjson.dumps(message.counts if isinstance(message, Written) else [])
        spent = round(1000 * (time.process_time() - cpu))
        done = " ".join(stages)
        answer = store.do("finish", self.name, task, done, size, counts, spent, data)
        if answer == "unread":
            self._fail(_OutOfTime())
        seconds = round(time.perf_counter() - begun, 3)
        event = "finished" if answer == "ok" else "duplicate"
        self._say(event, stage=done, run=run, batch=unit, candidates=size, seconds=seconds)

    def _fail(self, error: BaseException) -> str:
        task, stage, is_fatal = self._held[0], self._stage, isinstance(error, TdsError)
        kind = "returned" if isinstance(error, _OutOfTime) else "fatal" if is_fatal else "errors"
        cause = f"{error}" if is_fatal or isinstance(error, Interrupted) else describe_error(error)
        cause = cause[:_MAX_CAUSE].encode(errors="replace").decode()
        told = f"{cause} (on the {stage} {self.name})" if is_fatal else cause
        answer = self._store.do("fail", self.name, task, kind, stage, told)
        if answer != "stale" or isinstance(error, Interrupted):
            event, level = ("abandoned", "warning") if answer == "stale" else ("failed", "error")
            run, unit = task.split("-", 1)
            self._say(event, level, stage=stage, run=run, batch=unit, cause=cause)
        return answer

    def _keep_beating(self) -> None:
        while not self._stopped.wait(min(1.0, self._lease / 5)):
            try:
                self._beat()
            except ClusterError as error:
                if not self._stopping:
                    self._error, self._stopping = error, True

    def _beat(self) -> None:
        held, is_idle = self._held, self._held is _NO_JOB and self._idle_timeout < math.inf
        record = {name: str(value) for name, value in self.serialize().items()}
        about = self._stage, self._abilities, orjson.dumps(record | {"state": "idle"}), int(is_idle)
        with self._beating:
            if self._stopped.is_set():
                return
            found = orjson.loads(self._store.do("beat", *self._me, *held, *about))
        if held is self._held and held is not _NO_JOB and not found["wanted"]:
            self._watchdog.unwanted()
        self._needed = time.monotonic() if found.get("coming") else self._needed
        if {*self.queue_names(), *found["queues"]} != {each.name for each in self._served}:
            self._served = self.queues + [queue(name, self.connection) for name in found["queues"]]
        if "abandoned" in found:
            with suppress(redis.RedisError):
                self._sweep(found["abandoned"], found["time"])

    def _sweep(self, abandoned: list[str], now: float) -> None:
        """By Redis's clock. Only one worker a second comes here, so RQ's lock, which a kill would
        leave for minutes, is of no use."""
        for name in abandoned:
            started = queue(name, self.connection).started_job_registry
            self.connection.delete(started.cleanup_lock_key)
            started.cleanup(now)
        if abandoned or int(now) % 10 == 0:
            for stage in STAGES:
                clean_worker_registry(queue(self._store.connection.key(stage), self.connection))

    def _give_up(self, error: Interrupted) -> None:
        """The last things to do before the process starts again."""
        self._stopped.set()
        if self._fail(error) == "again":
            _, name, execution = self._held
            queue(name, self.connection).push_job_id(execution.partition(":")[0], at_front=True)
        self._say("restarting", "warning", cause="the job cannot be interrupted")
        self._leave()

    def _model_loaded(self, name: str) -> None:
        self._say("model_loaded", model=name)
        if self._metrics:
            self._metrics.model_load(self._stage)
