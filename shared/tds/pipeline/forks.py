"""Keeping a fork out of another thread's parsing, whose locks the child would find held."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager


class _Gate:
    def __init__(self) -> None:
        self.reset()

    def reset(self) -> None:
        self.changed, self.inside = threading.Condition(), set[int]()
        self.forking = threading.Lock()

    def close(self) -> None:
        self.forking.acquire()
        with self.changed:
            self.changed.wait_for(lambda: self.inside <= {threading.get_ident()})

    def open(self) -> None:
        self.forking.release()


_gate = _Gate()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_gate.close, after_in_parent=_gate.open, after_in_child=_gate.reset)


@contextmanager
def delaying_forks() -> Iterator[None]:
    """Any number of threads may be inside. Another thread's fork waits until none is."""
    with _gate.forking, _gate.changed:
        _gate.inside.add(threading.get_ident())
    try:
        yield
    finally:
        with _gate.changed:
            _gate.inside.discard(threading.get_ident())
            _gate.changed.notify_all()
