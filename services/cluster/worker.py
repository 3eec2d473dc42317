"""An RQ worker for one stage, with short leases that it renews while it works.

RQ's own bookkeeping is replaced: its leases last as long as a job's timeout, are swept rarely and
under a lock, and do not survive a restart of Redis. Jobs run in this process, which keeps models
loaded from one batch to the next.
"""

import math
import os
import signal
import socket
import threading
import time
import uuid
from collections.abc import Callable
from contextlib import suppress
from types import FrameType
from typing import Any

import orjson
from rq import Queue, SimpleWorker
from rq.exceptions import StopRequested
from rq.job import Job

from tds.trees.errors import TdsError

from ..protocol.memory import after_batch, prepare_for_batches
from ..protocol.plan import Plan
from .connection import Connection
from .errors import ClusterError
from .queues import JsonSerializer, StageJob
from .store import Store
from .tasks import Outcome, Task
from .telemetry import Log, WorkerMetrics

_GRACE = 3.0
"""The seconds that a worker has to finish its batch once it is told to stop."""
_MAX_CAUSE = 2000


class _OutOfTime(SystemExit):
    """Leaves a job at any point. No job catches it by accident, since it is no `Exception`."""


def worker_name() -> str:
    """A name that no other worker has had."""
    return f"{socket.gethostname()}:{os.getpid()}:{uuid.uuid4().hex[:6]}"


class StageWorker(SimpleWorker):
    """Takes one stage's jobs until it is told to stop."""

    def __init__(
        self,
        connection: Connection,
        stage: str,
        run: Callable[[Task], Outcome],
        name: str,
        log: Log,
        lease: float,
        metrics: WorkerMetrics | None = None,
    ) -> None:
        connection.patience = math.inf
        connection.notify = lambda why: log("waiting", "warning", cause=why)
        self._store = Store(connection)
        self._stage, self._run, self._log, self._metrics = stage, run, log, metrics
        self._lease_ms = round(1000 * lease)
        self._flight = ""
        self._stopped = threading.Event()
        self._beats = threading.Thread(target=self._keep_beating, daemon=True)
        self._error: ClusterError | None = None
        queues = self._store.queues
        super().__init__(
            [queues.of[stage]],
            name=name,
            connection=connection.redis,
            job_class=queues.job_class,
            queue_class=queues.queue_class,
            serializer=JsonSerializer,
            prepare_for_work=False,
        )

    def serve(self) -> None:
        """Work until told to stop, or raise the error that Redis will go on giving."""
        self.work()
        if self._error:
            raise self._error
        if not self._stop_requested:
            raise ClusterError("the worker stopped on an unexpected error")

    def _set_connection(self, connection: Any) -> Any:
        """Keep our socket timeout: RQ would raise it to minutes, and a dead link would hang."""
        return connection

    def bootstrap(self, *_: Any, **__: Any) -> None:
        for signum in signal.SIGINT, signal.SIGTERM:
            signal.signal(signum, self.request_stop)
        if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:
            signal.signal(signal.SIGHUP, self.request_stop)
        prepare_for_batches()
        self._beats.start()
        self._log("started", redis=self._store.connection.address)

    def teardown(self) -> None:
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
            self._store.do("leave", self.name)

    def request_stop(self, signum: int, frame: FrameType | None) -> None:
        if not self._stop_requested:
            self._stop_requested = True
            signal.signal(signal.SIGALRM, self._abandon)
            signal.setitimer(signal.ITIMER_REAL, _GRACE)

    def _abandon(self, signum: int, frame: FrameType | None) -> None:
        raise _OutOfTime(0)

    def heartbeat(self, *_: Any, **__: Any) -> None:
        """The beat has its own thread, so that it goes on during a job."""

    def check_for_suspension(self, burst: bool) -> None:
        """RQ's suspension key lies outside our prefix."""

    def run_maintenance_tasks(self) -> None:
        """Every beat sweeps."""

    def _keep_beating(self) -> None:
        while not self._stopped.is_set():
            try:
                self._store.do("beat", self.name, self._stage, self._lease_ms, self._flight)
            except ClusterError as error:
                if not self._stopped.is_set():
                    self._give_up(error)
            self._stopped.wait(min(1.0, self._lease_ms / 5000))

    def _give_up(self, error: ClusterError) -> None:
        self._error = error
        self._stop_requested = True

    def dequeue_job_and_maintain_ttl(self, *_: Any, **__: Any) -> tuple[Job, Queue]:
        queues = self._store.queues
        while not self._stop_requested:
            try:
                job = self._store.connection.call(lambda: queues.pop(self._stage, 1))
            except ClusterError as error:
                self._give_up(error)
            else:
                if job is not None:
                    return job, queues.of[self._stage]
        raise StopRequested

    def execute_job(self, job: Job, queue: Queue) -> None:
        assert isinstance(job, StageJob)
        try:
            if job.refusal:
                self._log("refused", "error", job=job.id[:200], cause=job.refusal[:_MAX_CAUSE])
                self._store.connection.call(lambda: self._store.queues.discard(self._stage, job))
                return
            self._flight = job.flight
            plan = self._store.do("claim", self.name, self._stage, self._lease_ms, job.flight)
            if plan != "stale":
                self._perform(job.flight, plan)
        except ClusterError as error:
            self._give_up(error)
        finally:
            self._flight = ""
            after_batch()

    def _perform(self, flight: str, plan: str) -> None:
        start = time.perf_counter()
        run, unit = flight.split("-", 1)
        self._log("claimed", run=run, batch=unit)
        try:
            task = Task(
                self._store, flight, Plan.from_record(orjson.loads(plan)), self._model_loaded
            )
            outcome = self._run(task)
        except ClusterError:
            raise
        except Exception as error:
            fatal = isinstance(error, TdsError)
            cause = f"{error}" if fatal else f"{type(error).__name__}: {error}"
            cause = cause[:_MAX_CAUSE].encode(errors="replace").decode()
            told = f"{cause} (on the {self._stage} {self.name})" if fatal else cause
            if self._store.do("fail", self.name, flight, int(fatal), told) == "ok":
                self._log("failed", "error", run=run, batch=unit, cause=cause)
        else:
            counts = orjson.dumps(outcome.counts)
            answer = self._store.do(
                "finish", self._stage, flight, outcome.candidates, counts, outcome.message
            )
            self._log(
                "finished" if answer == "ok" else "duplicate",
                run=run,
                batch=unit,
                candidates=outcome.candidates,
                seconds=round(time.perf_counter() - start, 3),
            )
        if self._metrics:
            self._metrics.batch(time.perf_counter() - start)

    def _model_loaded(self, name: str) -> None:
        self._log("model_loaded", model=name)
        if self._metrics:
            self._metrics.model_load()
