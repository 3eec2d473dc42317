"""Noticing when input from a pipe is silent."""

import queue
import threading
import time
from collections.abc import Iterator
from typing import TypeVar

T = TypeVar("T")


def with_pauses(items: Iterator[T], seconds: float | None, ahead: int = 16) -> Iterator[T | None]:
    """The items, with a None every few `seconds`, so that a slow parser's output gets going.
    Another thread reads them, up to so many `ahead`."""
    ready: queue.Queue[T | Exception | None] = queue.Queue(ahead)

    def read() -> None:
        try:
            for each in items:
                ready.put(each)
            ready.put(None)
        except Exception as error:
            ready.put(error)

    threading.Thread(target=read, daemon=True).start()
    waited = 0.0
    while True:
        start = time.monotonic()
        try:
            item = ready.get(timeout=seconds and max(0.0, seconds - waited))
        except queue.Empty:
            waited = 0.0
            yield None
            continue
        waited += time.monotonic() - start
        if item is None:
            return
        if isinstance(item, Exception):
            raise item
        yield item
