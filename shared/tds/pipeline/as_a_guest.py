"""Doing a batch inside the user's own process, at full speed and with no lasting trace."""

import gc
import os
import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import Any

_MOST_UNSCANNED = 500_000


@cache
def _blas() -> Any:
    import numpy  # noqa: F401  Only a library that is loaded can be found.
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")


class _Gate:
    def __init__(self) -> None:
        self.settings = ExitStack()
        self.reset()

    def reset(self) -> None:
        self.changed, self.inside = threading.Condition(), Counter[int]()
        self.forking = threading.Lock()

    def close(self) -> None:
        self.forking.acquire()
        with self.changed:
            self.changed.wait_for(lambda: self.inside.keys() <= {threading.get_ident()})

    def open(self) -> None:
        self.forking.release()

    def change_settings(self) -> None:
        """Our products are so small that BLAS's threads would only spin, and a batch makes many
        objects that the cycle collector would only scan again and again."""
        if os.environ.get("OPENBLAS_NUM_THREADS") != "1":
            self.settings.enter_context(_blas().limit(limits=1))
        if gc.isenabled():
            self.settings.callback(gc.enable)
            gc.disable()


_gate = _Gate()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_gate.close, after_in_parent=_gate.open, after_in_child=_gate.reset)


@contextmanager
def at_work() -> Iterator[None]:
    """Any number of threads may be inside. Until none is, another thread's fork waits, since the
    child would find their locks held, and then the process's settings are put back."""
    own = threading.get_ident()
    with ExitStack() as entry:
        if own not in _gate.inside:
            entry.enter_context(_gate.forking)
        with _gate.changed:
            if not _gate.inside:
                _gate.change_settings()
            _gate.inside[own] += 1
    try:
        yield
    finally:
        with _gate.changed:
            _gate.inside -= Counter([own])
            if not _gate.inside:
                _gate.settings.close()
            elif gc.get_count()[0] > _MOST_UNSCANNED:  # Threads may keep it open for good.
                gc.collect(1)
            _gate.changed.notify_all()
