"""A route without Redis: in this process, or in a pool of processes."""

import multiprocessing
import os
import queue
import signal
import sys
import threading
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor, ThreadPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from multiprocessing.connection import wait

from tds.batch.arrays import Keyed
from tds.scoring.scorers import Scorers
from tds.trees.errors import TdsError

from ..protocol.batching import Source, cut_batches, with_pauses
from ..protocol.memory import after_batch, prepare_for_batches
from ..protocol.messages import Batch, Result
from ..protocol.plan import Plan
from ..protocol.signals import HANG_UP
from ..protocol.task import load_job
from .route import run_route

_pool_scorers: list[Scorers] = []


def usable_cores() -> int:
    """How many cores this process may run on."""
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


@dataclass(frozen=True)
class LocalRunner:
    """Runs a plan in `jobs` processes, by default one a core."""

    jobs: int | None
    batch_size: int

    def results(
        self, plan: Plan, scorers: Scorers, source: Source, follow: bool
    ) -> AbstractContextManager[Iterator[Result]]:
        """The batches' results in order. The pool forks on entry, while no other thread runs."""
        for stage in plan.route:
            load_job(stage)  # Once, and not in each process.
        scorers.check_runnable(plan.scorers)
        sentences, live = source.sentences(plan.depth), follow and source.is_pipe
        paced = with_pauses(sentences, source.pause) if live else sentences
        batches = cut_batches(paced, self.batch_size, source.names(plan.by_file))
        return _results(batches, plan, scorers, self.jobs or usable_cores(), live)


@contextmanager
def _results(
    batches: Iterable[Batch], plan: Plan, scorers: Scorers, jobs: int, live: bool
) -> Iterator[Iterator[Result]]:
    prepare_for_batches()
    if jobs == 1:
        yield _in_process(batches, plan, scorers)
        return
    context = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
    if context.get_start_method() == "fork":
        # Look-up tables that are built before the fork are built once, and share their memory.
        with ThreadPoolExecutor(jobs) as threads:
            list(threads.map(Keyed.table, scorers.look_ups(plan.scorers)))
    pool = ProcessPoolExecutor(jobs, context, _start, (scorers,))
    try:
        pool.submit(int)
        yield (_as_they_come if live else _in_pool)(batches, plan, pool, 2 * jobs)
    except BrokenProcessPool:
        raise TdsError(
            "a worker process died, perhaps for lack of memory; try fewer --jobs"
        ) from None
    except BaseException:
        for process in multiprocessing.active_children():
            process.kill()
        raise
    finally:
        pool.shutdown(cancel_futures=True)


def _in_process(batches: Iterable[Batch], plan: Plan, scorers: Scorers) -> Iterator[Result]:
    for batch in batches:
        yield run_route(batch, plan, scorers)
        after_batch()


def _in_pool(
    batches: Iterable[Batch], plan: Plan, pool: ProcessPoolExecutor, window: int
) -> Iterator[Result]:
    running: deque[Future[Result]] = deque()
    for batch in batches:
        # Compressed, a batch fits the pipe's buffer, and costs half as much to send as a pickle.
        running.append(pool.submit(_work, batch.encode(plan.version), plan))
        if len(running) > window:
            yield running.popleft().result()
            after_batch()
    while running:
        yield running.popleft().result()


def _as_they_come(
    batches: Iterable[Batch], plan: Plan, pool: ProcessPoolExecutor, window: int
) -> Iterator[Result]:
    """Another thread waits for input, so that no result has to."""
    running: queue.Queue[Future[Result] | Exception | None] = queue.Queue(window)

    def feed() -> None:
        try:
            for batch in batches:
                running.put(pool.submit(_work, batch.encode(plan.version), plan))
            running.put(None)
        except Exception as error:
            running.put(error)

    threading.Thread(target=feed, daemon=True).start()
    while (item := running.get()) is not None:
        if isinstance(item, Exception):
            raise item
        yield item.result()


def _start(scorers: Scorers) -> None:
    for signum in signal.SIGINT, *HANG_UP:
        signal.signal(signum, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=_die_with_parent, daemon=True).start()
    _pool_scorers.append(scorers)
    prepare_for_batches()


def _die_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent is not None
    wait([parent.sentinel])
    os._exit(1)


def _work(batch: bytes, plan: Plan) -> Result:
    result = run_route(Batch.decode(batch), plan, _pool_scorers[0])
    after_batch()
    return result
