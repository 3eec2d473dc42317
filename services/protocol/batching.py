"""Cutting a run's input into batches of whole sentences, by size."""

import queue
import threading
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence

from tds.pipeline.data import Batch
from tds.text.sentences import RawSentence

from .sources import Input

_FIRST_TREE_WEIGHT = 6
"""A list's first tree shares nothing, so it costs about as much as this many of the others."""
_WORD_WEIGHT = 600
"""A word of raw text takes about as long as this many characters of a list."""


def as_batch(sentences: Sequence[Input], names: Mapping[str, str] | None = None) -> Batch:
    """Some sentences as one batch."""
    lists, gold = [kbest for kbest, _ in sentences], [tree for _, tree in sentences if tree]
    return Batch(lists, gold, names[lists[0].source or ""] if names else "")


def cut_batches(
    sentences: Iterable[Input | None], size: int, names: Mapping[str, str] | None = None
) -> Iterator[Batch]:
    """Batches of about `size` characters. A None among the sentences ends a batch early, and
    with `names` so does the end of a file."""
    held: list[Input] = []
    weight = 0
    for sentence in sentences:
        if sentence is not None:
            if names and held and held[-1][0].source != sentence[0].source:
                yield as_batch(held, names)
                held, weight = [], 0
            trees, gold = sentence[0].trees, sentence[1]
            held.append(sentence)
            weight += 100 + sum(map(len, trees)) + _FIRST_TREE_WEIGHT * sum(map(len, trees[:1]))
            weight += _FIRST_TREE_WEIGHT * len(gold.text) if gold else 0
            if isinstance(raw := sentence[0], RawSentence):
                weight += _WORD_WEIGHT * len(raw.bounds) // 2 + 10 * len(raw.text)
        if held and (sentence is None or weight >= size):
            yield as_batch(held, names)
            held, weight = [], 0
    if held:
        yield as_batch(held, names)


def with_pauses(sentences: Iterator[Input], seconds: float) -> Iterator[Input | None]:
    """The sentences, with a None every few `seconds`, so that a slow parser's output gets going."""
    ready: queue.Queue[Input | Exception | None] = queue.Queue(maxsize=16)

    def read() -> None:
        try:
            for sentence in sentences:
                ready.put(sentence)
            ready.put(None)
        except Exception as error:
            ready.put(error)

    threading.Thread(target=read, daemon=True).start()
    waited = 0.0
    while True:
        start = time.monotonic()
        try:
            item = ready.get(timeout=max(0.0, seconds - waited))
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
