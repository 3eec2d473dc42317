"""Reading a run's input and cutting it into batches of whole sentences, by size."""

import os
import queue
import threading
import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice

from tds.evaluation.alignment import with_gold
from tds.formats.files import StrPath, expand_folders, read_lines, source_name
from tds.formats.kbest.lists import KBestList, spotted_words
from tds.formats.kbest.pooling import Pool, pooled
from tds.formats.kbest.reading import read_lists
from tds.formats.treebank import TreeText, read_tree_texts
from tds.text.passages import Passage, PassageReader
from tds.trees.errors import InputError
from tds.trees.spelling import sentence_key

from .messages import Batch

_FIRST_TREE_WEIGHT = 6
"""A list's first tree shares nothing, so it costs about as much as this many of the others."""
_WORD_WEIGHT = 600
"""A word of raw text takes about as long as this many characters of a list."""
_COMPARED = 8
_PIPE_SECONDS = 2.0

Sentence = tuple[KBestList, TreeText | None]


@dataclass(frozen=True)
class Source:
    """k-best files, read one after another, and the gold files that go with them."""

    kbest: Sequence[StrPath]
    gold: Sequence[StrPath] = ()
    format: str | None = None

    def __post_init__(self) -> None:
        if [os.fspath(path) for path in (*self.kbest, *self.gold)].count("-") > 1:
            raise InputError("only one input can be standard input")

    @property
    def is_pipe(self) -> bool:
        """Whether another program may still be writing the lists."""
        return not all(
            os.fspath(path) != "-" and (os.path.isfile(path) or os.path.isdir(path))
            for path in self.kbest
        )

    def same_sentences(self) -> list[str]:
        """The names of the first two files, if they start with the same sentences."""
        paths = self.kbest[:2]
        if len(paths) < 2 or not all(map(os.path.isfile, paths)):
            return []
        starts = [islice(read_lists(path, self.format), _COMPARED) for path in paths]
        pairs = [pair for pair in zip(*starts, strict=False) if pair[0].trees and pair[1].trees]
        keys = [{sentence_key(spotted_words(each.trees[0])) for each in pair} for pair in pairs]
        return list(map(source_name, paths)) if keys and max(map(len, keys)) == 1 else []

    def sentences(self, depth: int | None) -> Iterator[Sentence]:
        """Each list, cut to `depth` candidates, with its gold tree."""
        lists = self._lists(depth)
        if self.gold:
            return with_gold(lists, read_tree_texts(self.gold))
        return ((kbest, None) for kbest in lists)

    def _lists(self, depth: int | None) -> Iterator[KBestList]:
        return (kbest.top(depth) for path in self.kbest for kbest in read_lists(path, self.format))


@dataclass(frozen=True)
class TextSource(Source):
    """Files and folders of raw text, in the place of k-best files."""

    reader: PassageReader = field(kw_only=True)

    def _lists(self, depth: int | None) -> Iterator[KBestList]:
        for path in expand_folders(self.kbest):
            yield from self.reader.read(read_lines(path, verbatim=True), source_name(path))


@dataclass(frozen=True)
class PooledSource(Source):
    """Each file is one parser's output for the same sentences, and has a weight."""

    weights: Sequence[float] = ()

    def _lists(self, depth: int | None) -> Iterator[KBestList]:
        return self.pools(depth)

    def pools(self, depth: int | None) -> Iterator[Pool]:
        """Each sentence's lists as one."""
        members = [Source([path], format=self.format)._lists(depth) for path in self.kbest]
        gold = () if Source(self.gold).is_pipe else read_tree_texts(self.gold)
        return pooled(members, list(map(source_name, self.kbest)), self.weights, gold)


def as_batch(sentences: Sequence[Sentence]) -> Batch:
    """Some sentences as one batch."""
    return Batch([kbest for kbest, _ in sentences], [tree for _, tree in sentences if tree])


def cut_batches(sentences: Iterable[Sentence | None], size: int) -> Iterator[Batch]:
    """Batches of about `size` characters. A None among the sentences ends a batch early."""
    held: list[Sentence] = []
    weight = 0
    for sentence in sentences:
        if sentence is not None:
            trees, gold = sentence[0].trees, sentence[1]
            held.append(sentence)
            weight += 100 + sum(map(len, trees)) + _FIRST_TREE_WEIGHT * sum(map(len, trees[:1]))
            weight += _FIRST_TREE_WEIGHT * len(gold.text) if gold else 0
            if isinstance(passage := sentence[0], Passage):
                weight += _WORD_WEIGHT * len(passage.bounds) // 2 + 10 * len(passage.text)
        if held and (sentence is None or weight >= size):
            yield as_batch(held)
            held, weight = [], 0
    if held:
        yield as_batch(held)


def with_pauses(sentences: Iterator[Sentence]) -> Iterator[Sentence | None]:
    """The sentences, with a None every two seconds, so that a slow parser's output gets going."""
    ready: queue.Queue[Sentence | Exception | None] = queue.Queue(maxsize=16)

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
            item = ready.get(timeout=max(0.0, _PIPE_SECONDS - waited))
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
