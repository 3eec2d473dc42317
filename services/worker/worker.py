"""A worker: it takes tasks from RQ, does their stages, and keeps its lease while it lives."""

import math
import os
import signal
import socket
import threading
import time
import uuid
from pkgutil import resolve_name
from types import FrameType

import orjson

from tds.core.errors import InputError, TdsError, describe_error
from tds.pipeline.batching import InputBatch
from tds.pipeline.memory import after_batch, prepare_for_batches

from ..protocol.abilities import own_abilities
from ..protocol.causes import marked
from ..protocol.connection import Connection
from ..protocol.errors import ClusterError
from ..protocol.messages import Written, encode
from ..protocol.models import ModelCache
from ..protocol.plans import RunPlan
from ..protocol.signals import on_stop
from ..protocol.stages import STAGES, job_name
from ..protocol.store import Store
from .rq_adapter import Failed, Held, RqWorker
from .tasks import Task
from .telemetry import Log, WorkerMetrics
from .watchdog import Interrupted, Watchdog

_GRACE = 3.0
"""The seconds that a worker has to finish its batch once it is told to stop."""
_MAX_CAUSE = 2000
_NO_JOB = Held("", "", "")


class _OutOfTime(SystemExit):
    """Leaves a job at any point. No job catches it by accident, since it is no `Exception`."""


def worker_name() -> str:
    """A name that no other worker has had."""
    return f"{socket.gethostname()}:{os.getpid()}:{uuid.uuid4().hex[:6]}"


class StageWorker:
    """Takes the batches that it can do until it is told to stop, or has had no work for
    `idle_timeout` seconds. `cache` is the bytes of models that it keeps."""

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
        connection.patience = math.inf
        connection.notify = lambda why: log("waiting", "warning", cause=why)
        self.name, self._store, self._say, self._metrics = name, Store(connection), log, metrics
        self._stages, self._lease, self._idle_timeout = stages, lease, idle_timeout
        self._jobs = {stage: resolve_name(job_name(stage)) for stage in stages}
        self._models = ModelCache(self._store, self._model_loaded, cache)
        self._abilities = own_abilities(stages, device)
        self._me, self._stage = (name, round(1000 * lease)), stages[0]
        self._held, self._needed = _NO_JOB, time.monotonic()
        self._task: Task | None = None
        self._served = self._usual = [connection.key(stage) for stage in stages]
        self._watchdog = Watchdog(lease, self._give_up)
        self._stopped, self._stopping, self._beating = threading.Event(), False, threading.Lock()
        how = self._next_queues, self._take, self._watchdog.guard
        self._rq = RqWorker(connection, name, log, self._usual, *how)

    def serve(self) -> None:
        """Work until told to stop, or raise the error that Redis will go on giving."""
        on_stop(self._request_stop, signal.SIGINT)
        prepare_for_batches()
        self._watchdog.start()
        try:
            self._beat()
            threading.Thread(target=self._keep_beating, daemon=True).start()
            self._say("started", redis=self._store.connection.address)
            while not (self._stopping or self._rq.error):
                self._rq.run()
                time.sleep(0.1 * (not self._stopping))
        finally:
            signal.setitimer(signal.ITIMER_REAL, 0)
            self._stopped.set()
            (leaving := threading.Thread(target=self._leave, daemon=True)).start()
            leaving.join(2)
            self._say("stopped")
        if self._rq.error:
            raise self._rq.error

    def _request_stop(self, signum: int, frame: FrameType | None) -> None:
        if not self._stopping:
            self._stopping = True
            signal.signal(signal.SIGALRM, self._abandon)
            signal.setitimer(signal.ITIMER_REAL, _GRACE, 2)

    def _abandon(self, signum: int, frame: FrameType | None) -> None:
        self._store.connection.patience = 0
        raise _OutOfTime(0)

    def _leave(self) -> None:
        with self._beating:
            self._rq.leave()

    def _next_queues(self) -> list[str] | None:
        """Later stages come first, and a stage's queues take turns."""
        idle = time.monotonic() - max(self._needed, self._rq.was_paused)
        self._stopping |= idle > self._idle_timeout

        def lateness(queue: str) -> int:
            return self._stages.index(queue.rpartition(":")[2].split(".")[0])

        return None if self._stopping else sorted(self._served, key=lateness, reverse=True)

    def _take(self, held: Held) -> None:
        self._held, self._served = held, self._served[1:] + self._served[:1]
        try:
            self._perform()
        finally:
            self._held, self._task, self._needed = _NO_JOB, None, time.monotonic()
        after_batch()

    def _perform(self) -> None:
        """Each stage that this worker serves follows the one before it, with no trip to Redis."""
        store, task = self._store, self._held.task
        found = orjson.loads(store.do("start", *self._me, *self._held, self._abilities))
        if not found:
            return
        (run, unit), stages, cpu = task.split("-", 1), found["stages"], time.process_time()
        self._say("claimed", stage=stages[0], run=run, batch=unit)
        begun = time.perf_counter()
        try:
            plan = RunPlan.of(found["plan"])
            own = self._task = Task(store, task, plan, self._models, stages, self._watchdog.excused)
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
                raise Failed(f"`tds status {run}` tells why", answer == "again") from None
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
        task, stage, is_fatal = self._held.task, self._stage, isinstance(error, TdsError)
        kind = "returned" if isinstance(error, _OutOfTime) else "fatal" if is_fatal else "errors"
        cause = f"{error}" if is_fatal or isinstance(error, Interrupted) else describe_error(error)
        is_told = not isinstance(error, Interrupted | _OutOfTime | InputError)
        cause = cause[:_MAX_CAUSE].encode(errors="replace").decode()
        told = marked(cause, self._task.texts() if self._task and is_told else None)
        told += f" (on the {stage} {self.name})" * is_fatal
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
                    self._rq.error, self._stopping = error, True

    def _beat(self) -> None:
        held, is_idle = self._held, self._held is _NO_JOB and self._idle_timeout < math.inf
        about = self._stage, self._abilities, self._rq.record(), int(is_idle)
        with self._beating:
            if self._stopped.is_set():
                return
            found = orjson.loads(self._store.do("beat", *self._me, *held, *about))
        if held is self._held and held is not _NO_JOB and not found["wanted"]:
            self._watchdog.unwanted()
        self._needed = time.monotonic() if found.get("coming") else self._needed
        if {*self._usual, *found["queues"]} != {*self._served}:
            self._served = [*self._usual, *found["queues"]]
        if "abandoned" in found:
            is_time = found["abandoned"] or int(found["time"]) % 10 == 0
            stages = map(self._store.connection.key, STAGES if is_time else ())
            self._rq.sweep(found["abandoned"], found["time"], stages)

    def _give_up(self, error: Interrupted) -> None:
        """The last things to do before the process starts again."""
        self._stopped.set()
        if self._fail(error) == "again":
            self._rq.put_back(self._held)
        self._say("restarting", "warning", cause="the job cannot be interrupted")
        self._leave()

    def _model_loaded(self, name: str) -> None:
        self._say("model_loaded", model=name)
        if self._metrics:
            self._metrics.model_load(self._stage)
