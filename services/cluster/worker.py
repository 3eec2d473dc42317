"""A worker for one stage, with short leases that it renews while it works.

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
from types import FrameType

import orjson

from tds.trees.errors import TdsError

from ..protocol.memory import after_batch, prepare_for_batches
from ..protocol.messages import Result
from ..protocol.plan import Plan
from ..protocol.task import load_job
from .connection import Connection
from .errors import ClusterError
from .models import ModelCache
from .queues import Popped
from .store import Store
from .tasks import FlightTask
from .telemetry import Log, WorkerMetrics

_GRACE = 3.0
"""The seconds that a worker has to finish its batch once it is told to stop."""
_MAX_CAUSE = 2000


class _OutOfTime(SystemExit):
    """Leaves a job at any point. No job catches it by accident, since it is no `Exception`."""


def worker_name() -> str:
    """A name that no other worker has had."""
    return f"{socket.gethostname()}:{os.getpid()}:{uuid.uuid4().hex[:6]}"


class StageWorker:
    """Takes one stage's jobs until it is told to stop."""

    def __init__(
        self,
        connection: Connection,
        stage: str,
        name: str,
        log: Log,
        lease: float,
        metrics: WorkerMetrics | None = None,
    ) -> None:
        connection.patience = math.inf
        connection.notify = lambda why: log("waiting", "warning", cause=why)
        self._store = Store(connection)
        self._stage, self._name, self._log, self._metrics = stage, name, log, metrics
        self._job, self._models = load_job(stage), ModelCache(self._store, self._model_loaded)
        self._lease_ms = round(1000 * lease)
        self._flight = ""
        self._stopped = threading.Event()
        self._beats = threading.Thread(target=self._keep_beating, daemon=True)
        self._error: ClusterError | None = None
        self._stopping = False

    def serve(self) -> None:
        """Work until told to stop, or raise the error that Redis will go on giving."""
        queues, call = self._store.queues, self._store.connection.call
        self._start()
        try:
            while not self._stopping:
                if job := call(lambda: queues.pop(self._stage, 1)):
                    self._take(job)
        finally:
            self._stop()
        if self._error:
            raise self._error

    def _start(self) -> None:
        for signum in signal.SIGINT, signal.SIGTERM:
            signal.signal(signum, self._request_stop)
        if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:
            signal.signal(signal.SIGHUP, self._request_stop)
        prepare_for_batches()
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
            try:
                self._store.do("beat", self._name, self._stage, self._lease_ms, self._flight)
            except ClusterError as error:
                if not self._stopped.is_set():
                    self._error, self._stopping = error, True
            self._stopped.wait(min(1.0, self._lease_ms / 5000))

    def _take(self, job: Popped) -> None:
        if job.refusal:
            name = job.id[:200].decode(errors="replace")
            self._log("refused", "error", job=name, cause=job.refusal[:_MAX_CAUSE])
            self._store.connection.call(lambda: self._store.queues.discard(self._stage, job))
            return
        self._flight = job.flight
        plan = self._store.do("claim", self._name, self._stage, self._lease_ms, job.flight)
        if plan != "stale":
            self._perform(job.flight, Plan.from_record(orjson.loads(plan)))
        self._flight = ""
        after_batch()

    def _perform(self, flight: str, plan: Plan) -> None:
        start = time.perf_counter()
        run, unit = flight.split("-", 1)
        self._log("claimed", run=run, batch=unit)
        try:
            plan.check_understood()
            message = self._job(FlightTask(self._store, flight, self._stage, plan, self._models))
            data = message.encode(plan.version)
        except ClusterError:
            raise
        except Exception as error:
            fatal = isinstance(error, TdsError)
            cause = f"{error}" if fatal else f"{type(error).__name__}: {error}"
            cause = cause[:_MAX_CAUSE].encode(errors="replace").decode()
            told = f"{cause} (on the {self._stage} {self._name})" if fatal else cause
            if self._store.do("fail", self._name, flight, int(fatal), told) == "ok":
                self._log("failed", "error", run=run, batch=unit, cause=cause)
        else:
            rows = message.counts if isinstance(message, Result) else []
            counts = orjson.dumps([count for row in rows for count in row])
            answer = self._store.do("finish", self._stage, flight, message.candidates, counts, data)
            self._log(
                "finished" if answer == "ok" else "duplicate",
                run=run,
                batch=unit,
                candidates=message.candidates,
                seconds=round(time.perf_counter() - start, 3),
            )
        if self._metrics:
            self._metrics.batch(time.perf_counter() - start)

    def _model_loaded(self, name: str) -> None:
        self._log("model_loaded", model=name)
        if self._metrics:
            self._metrics.model_load()
