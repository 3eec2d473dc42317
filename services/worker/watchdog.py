"""Getting a worker out of a job that is past its deadline, or that nobody wants any more.

There are three means, for ever more stubborn jobs: an exception inside the job, starting the
process again, and, for one that holds the interpreter's lock, an exit with every thread's stack.
"""

import faulthandler
import math
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from types import FrameType

_UNWANTED_SECONDS = 2.0
_STUBBORN_SECONDS = 3.0
_LOCKED_SECONDS = 60.0
_TICK = 0.2


class Interrupted(BaseException):
    """Raised inside a job. No job catches it by accident, since it is no `Exception`."""


@dataclass
class _Guarded:
    due: float
    cause: str
    signalled: bool = False


class Watchdog:
    """`give_up` is called, on another thread, before the process is replaced by a new one."""

    def __init__(self, lease: float, give_up: Callable[[Interrupted], None]) -> None:
        self._locked, self._give_up = max(_LOCKED_SECONDS, 5 * lease), give_up
        self._job: _Guarded | None = None

    def start(self) -> None:
        """Call this on the main thread."""
        signal.signal(signal.SIGUSR1, self._interrupt)
        threading.Thread(target=self._watch, daemon=True).start()

    @contextmanager
    def guard(self, deadline: float, *_: object, **__: object) -> Iterator[None]:
        """Run a job, as one of RQ's death penalties does. A `deadline` of -1 is none."""
        cause = f"the batch was not done within the run's deadline of {deadline:g} s"
        self._job = _Guarded(time.monotonic() + (deadline if deadline > 0 else math.inf), cause)
        try:
            yield
        finally:
            self.release()

    @contextmanager
    def excused(self) -> Iterator[None]:
        """Stop the deadline's clock. No batch is to blame for a slow Redis or a large model."""
        job = self._job or _Guarded(math.inf, "")
        left, job.due = job.due - time.monotonic(), job.due if job.signalled else math.inf
        try:
            yield
        finally:
            job.due = min(job.due, time.monotonic() + left)

    def release(self) -> None:
        """The job's own work is over, and waiting for Redis is no fault of it."""
        self._job = None

    def unwanted(self) -> None:
        """The job's run has ended, or another worker has finished its batch."""
        job, due = self._job, time.monotonic() + _UNWANTED_SECONDS
        if job and job.due > due and not job.signalled:
            job.due, job.cause = due, "the batch is no longer wanted"

    def _interrupt(self, signum: int, frame: FrameType | None) -> None:
        if self._job and self._job.signalled:
            raise Interrupted(self._job.cause)

    def _watch(self) -> None:
        armed = 0.0
        while True:
            waited = time.monotonic() - time.process_time()
            time.sleep(_TICK)
            job, now = self._job, time.monotonic()
            if job and (frozen := now - time.process_time() - waited) > 5 * _TICK:
                job.due += frozen
            if job and now - armed > 1:
                faulthandler.dump_traceback_later(self._locked, exit=True)
                armed = now
            elif not job and armed:
                faulthandler.cancel_dump_traceback_later()
                armed = 0.0
            if job and now > job.due and not job.signalled:
                job.signalled, job.due = True, now + _STUBBORN_SECONDS
                signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGUSR1)
            elif job and now > job.due:
                with suppress(Exception):
                    self._give_up(Interrupted(job.cause))
                os.execv(sys.executable, [sys.executable, *sys.orig_argv[1:]])
