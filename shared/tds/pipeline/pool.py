"""Batches in a pool of processes, with their results in order."""

import multiprocessing
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ProcessPoolExecutor, ThreadPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from multiprocessing.connection import Connection, wait
from typing import Any, TypeVar

from tds.core.arrays import Keyed
from tds.core.errors import TdsError
from tds.core.pauses import with_pauses
from tds.ranking.scoring.scorers import Scorers

from .memory import after_batch, prepare_for_batches

T = TypeVar("T")
R = TypeVar("R")
_pool_scorers: list[Scorers] = []
_working = threading.Event()


def usable_cores() -> int:
    """How many cores this process may use, which in a container is its quota."""
    from loky import cpu_count

    return int(cpu_count())


def _gpus() -> list[str]:
    return os.environ.get("CUDA_VISIBLE_DEVICES", "0").split(",")


def default_jobs(device: str) -> int:
    """One process a core, or one for each GPU that `CUDA_VISIBLE_DEVICES` names."""
    return usable_cores() if device == "cpu" else len(_gpus())


@contextmanager
def in_pool(
    work: Callable[[T, Scorers], R],
    batches: Iterable[T],
    scorers: Scorers,
    names: Sequence[str],
    jobs: int,
    live: bool = False,
) -> Iterator[Iterator[R]]:
    """Do some `work`, which must pickle, with the scorers of these `names`. Up to 2 × `jobs` + 1
    batches are read ahead. With `live`, a result comes even while the input is silent.

    On Linux the processes are forked on entry, unless the encoder is on GPUs, which they take in
    turn.
    """
    forks = sys.platform == "linux" and scorers.device == "cpu"
    if forks:
        # Look-up tables that are built before the fork are built once, and share their memory.
        with ThreadPoolExecutor(jobs) as threads:
            list(threads.map(Keyed.table, scorers.look_ups(names)))
    context = multiprocessing.get_context("fork" if forks else "spawn")
    next_gpu = None if forks else context.Value("i", 0)
    stopped, stopping = context.Pipe(False)
    pool = ProcessPoolExecutor(jobs, context, _start, (scorers, next_gpu, stopped))
    try:
        pool.submit(int)
        futures = (pool.submit(_work, work, batch) for batch in batches)
        arriving = (each.result() for each in with_pauses(futures, None, 2 * jobs) if each)
        yield arriving if live else _in_order(futures, 2 * jobs)
    except BrokenProcessPool:
        raise TdsError(
            "a worker process died, perhaps for lack of memory; try fewer --jobs"
        ) from None
    except BaseException:
        stopping.send_bytes(b"")
        raise
    finally:
        pool.shutdown(cancel_futures=True)


def _in_order(futures: Iterable[Future[R]], window: int) -> Iterator[R]:
    """An error in the input comes after the results of what was read before it."""
    running: deque[Future[R]] = deque()
    futures = iter(futures)
    while True:
        try:
            running.append(next(futures))
        except StopIteration:
            break
        except Exception:
            yield from (future.result() for future in running)
            raise
        if len(running) > window:
            yield running.popleft().result()
    while running:
        yield running.popleft().result()


def _start(scorers: Scorers, next_gpu: Any, stopped: Connection) -> None:
    if scorers.device != "cpu":
        with next_gpu.get_lock():
            os.environ["CUDA_VISIBLE_DEVICES"] = _gpus()[next_gpu.value % len(_gpus())]
            next_gpu.value += 1
    for signum in signal.SIGINT, getattr(signal, "SIGHUP", signal.SIGINT):
        signal.signal(signum, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=_watch_parent, args=[stopped], daemon=True).start()
    _pool_scorers[:] = [scorers]
    prepare_for_batches()


def _watch_parent(stopped: Connection) -> None:
    """The process ends with its parent, or when that gives up. It must not end while it sends a
    result, since the parent would wait for the rest."""
    parent = multiprocessing.parent_process()
    assert parent is not None
    wait([parent.sentinel, stopped])
    while not (_working.is_set() or wait([parent.sentinel], 0.05)):
        pass
    os._exit(1)


def _work(work: Callable[[T, Scorers], R], batch: T) -> R:
    _working.set()
    try:
        return work(batch, _pool_scorers[0])
    finally:
        after_batch()
        _working.clear()
