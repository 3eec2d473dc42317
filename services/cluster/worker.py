"""A worker for one or more stages, with short leases that it renews while it works.

Jobs run in this process, which keeps models loaded from one batch to the next.
"""

import math
import os
import signal
import socket
import threading
import time
import uuid
from contextlib import suppress
from dataclasses import dataclass
from types import FrameType

import orjson

from tds.pipeline.memory import after_batch, prepare_for_batches
from tds.trees.errors import TdsError, describe_error

from ..protocol.messages import Result, encode
from ..protocol.plan import Plan
from ..protocol.task import load_job
from .abilities import own_abilities
from .connection import Connection
from .errors import ClusterError
from .models import ModelCache
from .store import Store
from .tasks import RedisTask
from .telemetry import Log, WorkerMetrics
from .watchdog import Interrupted, Watchdog

_GRACE = 3.0
"""The seconds that a worker has to finish its batch once it is told to stop."""
_POP_SECONDS = 0.5
_MAX_CAUSE = 2000


class _OutOfTime(SystemExit):
    """Leaves a job at any point. No job catches it by accident, since it is no `Exception`."""


@dataclass(frozen=True)
class WorkerSettings:
    """`idle_timeout` is the seconds without work after which it exits, and `cache` is in bytes."""

    stages: tuple[str, ...]
    lease: float
    device: str
    idle_timeout: float
    cache: int


def worker_name() -> str:
    """A name that no other worker has had."""
    return f"{socket.gethostname()}:{os.getpid()}:{uuid.uuid4().hex[:6]}"


class StageWorker:
    """Takes the batches that it can do until it is told to stop."""

    def __init__(
        self,
        connection: Connection,
        settings: WorkerSettings,
        name: str,
        log: Log,
        metrics: WorkerMetrics | None = None,
    ) -> None:
        connection.patience = math.inf
        connection.notify = lambda why: log("waiting", "warning", cause=why)
        self._store, self._settings = Store(connection), settings
        self._name, self._log, self._metrics = name, log, metrics
        self._jobs = {stage: load_job(stage) for stage in settings.stages}
        self._models = ModelCache(self._store, self._model_loaded, settings.cache)
        self._abilities = own_abilities(settings.stages, settings.device)
        self._lease_ms = round(1000 * settings.lease)
        self._held = "", settings.stages[0]
        self._watchdog = Watchdog(settings.lease, self._give_up)
        self._stopped = threading.Event()
        self._beats = threading.Thread(target=self._keep_beating, daemon=True)
        self._error: ClusterError | None = None
        self._stopping = False

    def serve(self) -> None:
        """Work until told to stop, or raise the error that Redis will go on giving."""
        self._start()
        try:
            needed = time.monotonic()
            while not self._stopping and time.monotonic() - needed <= self._settings.idle_timeout:
                if self._turn():
                    needed = time.monotonic()
        finally:
            self._stop()
        if self._error:
            raise self._error

    def _turn(self) -> bool:
        """Do a batch, or wait a moment for one. False if there is no work, nor any on its way."""
        store, me = self._store, (self._name, self._lease_ms, self._abilities)
        found = orjson.loads(store.do("claim", *me, self._models.names))
        if "task" in found:
            self._perform(found["task"], found["stage"], found["plan"])
            return True
        queues = [*found["queues"], *self._settings.stages]
        job = store.connection.call(lambda: store.queues.pop(queues, _POP_SECONDS))
        if job and job.refusal:
            name = job.id[:200].decode(errors="replace")
            self._log("refused", "error", job=name, cause=job.refusal[:_MAX_CAUSE])
        return bool(job or found["pending"])

    def _start(self) -> None:
        for signum in signal.SIGINT, signal.SIGTERM:
            signal.signal(signum, self._request_stop)
        if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:
            signal.signal(signal.SIGHUP, self._request_stop)
        prepare_for_batches()
        self._watchdog.start()
        self._beats.start()
        self._log("started", redis=self._store.connection.address)

    def _stop(self) -> None:
        signal.setitimer(signal.ITIMER_REAL, 0)
        self._stopped.set()
        self._store.connection.patience = 0
        leaving = threading.Thread(target=self._leave, daemon=True)
        leaving.start()
        leaving.join(2)
        self._log("stopped")

    def _leave(self) -> None:
        self._beats.join(0.5)
        with suppress(ClusterError):
            self._store.do("leave", self._name)

    def _request_stop(self, signum: int, frame: FrameType | None) -> None:
        if not self._stopping:
            self._stopping = True
            signal.signal(signal.SIGALRM, self._abandon)
            signal.setitimer(signal.ITIMER_REAL, _GRACE)

    def _abandon(self, signum: int, frame: FrameType | None) -> None:
        raise _OutOfTime(0)

    def _keep_beating(self) -> None:
        while not self._stopped.is_set():
            task, stage = held = self._held
            try:
                mark = self._store.do(
                    "beat", self._name, stage, self._lease_ms, task, self._abilities
                )
                if held is self._held:
                    self._watchdog.note_heartbeat(mark)
            except ClusterError as error:
                if not self._stopped.is_set():
                    self._error, self._stopping = error, True
            self._stopped.wait(min(1.0, self._lease_ms / 5000))

    def _perform(self, task: str, stage: str, record: str) -> None:
        start, cpu, plan = (
            time.perf_counter(),
            time.process_time(),
            Plan.from_record(orjson.loads(record)),
        )
        self._held = task, stage
        run, unit = task.split("-", 1)
        self._log("claimed", stage=stage, run=run, batch=unit)
        try:
            plan.check_understood()
            with self._watchdog.guard(plan.deadline):
                message = self._jobs[stage](RedisTask(self._store, task, stage, plan, self._models))
            data = encode(message, plan.version)
        except (ClusterError, _OutOfTime):
            raise
        except BaseException as error:  # A plug-in may raise anything, or call sys.exit.
            self._fail(error)
        else:
            rows = message.counts if isinstance(message, Result) else []
            counts = orjson.dumps([count for row in rows for count in row])
            spent = round(1000 * (time.process_time() - cpu))
            answer = self._store.do("finish", stage, task, message.candidates, counts, spent, data)
            self._log(
                "finished" if answer == "ok" else "duplicate",
                stage=stage,
                run=run,
                batch=unit,
                candidates=message.candidates,
                seconds=round(time.perf_counter() - start, 3),
            )
        if self._metrics:
            self._metrics.batch(stage, time.perf_counter() - start)
        self._held = "", stage
        after_batch()

    def _fail(self, error: BaseException) -> None:
        (task, stage), fatal = self._held, isinstance(error, TdsError)
        run, unit = task.split("-", 1)
        cause = f"{error}" if fatal or isinstance(error, Interrupted) else describe_error(error)
        cause = cause[:_MAX_CAUSE].encode(errors="replace").decode()
        told = f"{cause} (on the {stage} {self._name})" if fatal else cause
        counted = self._store.do("fail", self._name, task, int(fatal), told) == "ok"
        if counted or isinstance(error, Interrupted):
            event, level = ("failed", "error") if counted else ("abandoned", "warning")
            self._log(event, level, stage=stage, run=run, batch=unit, cause=cause)

    def _give_up(self, error: Interrupted) -> None:
        """The last things to do before the process starts again."""
        self._stopped.set()
        self._fail(error)
        self._log("restarting", "warning", cause="the job cannot be interrupted")
        self._store.do("leave", self._name)

    def _model_loaded(self, name: str) -> None:
        self._log("model_loaded", model=name)
        if self._metrics:
            self._metrics.model_load(self._held[1])
