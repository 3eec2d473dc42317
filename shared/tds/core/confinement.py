"""Running a library in a process of its own, so that a file cannot make it take all the memory."""

import os
import pickle
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

T = TypeVar("T")


def confined(work: Callable[[], T], memory: int, seconds: int) -> T:
    """A `MemoryError` means that it needed more bytes or seconds, or crashed. Only Linux can limit
    its memory, and Windows runs it here."""
    if not hasattr(os, "fork"):
        return work()
    import resource

    reading, writing = os.pipe()
    if not (child := os.fork()):
        try:
            with suppress(OSError, ValueError):
                resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
                resource.setrlimit(resource.RLIMIT_CPU, (seconds, seconds))
                used = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
                resource.setrlimit(resource.RLIMIT_AS, (used + memory, used + memory))
            os.close(reading)
            with open(writing, "wb") as pipe:
                try:
                    pickle.dump((work(), None), pipe)
                except Exception as error:
                    pickle.dump((None, error), pipe)
        finally:
            os._exit(0)
    os.close(writing)
    with open(reading, "rb") as pipe:
        data = pipe.read()
    os.waitpid(child, 0)
    if not data:
        raise MemoryError
    result: T
    result, failure = pickle.loads(data)
    if failure:
        raise failure
    return result
