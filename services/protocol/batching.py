"""Reading a run's input and cutting it into batches of whole sentences, by size."""

import os
import queue
import threading
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import count, islice
from pathlib import Path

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

Sentence = tuple[KBestList, TreeText | None]


def _is_stored(path: StrPath) -> bool:
    return os.fspath(path) != "-" and (os.path.isfile(path) or os.path.isdir(path))


@dataclass(frozen=True)
class Source:
    """k-best files and folders, read one after another, and the gold files that go with them.

    `skipped` is how many files, with how many sentences, to pass over at the start. What comes
    through a pipe is sent on after at most `pause` seconds.
    """

    kbest: Sequence[StrPath]
    gold: Sequence[StrPath] = ()
    format: str | None = None
    log_base: float | None = field(default=None, kw_only=True)
    keep_order: bool = field(default=False, kw_only=True)
    skipped: tuple[int, int] = field(default=(0, 0), kw_only=True)
    pause: float = field(default=2.0, kw_only=True)

    def __post_init__(self) -> None:
        if [os.fspath(path) for path in (*self.kbest, *self.gold)].count("-") > 1:
            raise InputError("only one input can be standard input")

    @property
    def is_pipe(self) -> bool:
        """Whether another program may still be writing the lists."""
        return not all(map(_is_stored, self.kbest))

    @property
    def is_corpus(self) -> bool:
        """Whether there may be more than one file."""
        return len(self.kbest) > 1 or any(map(os.path.isdir, self.kbest))

    def names(self, by_file: bool = True) -> dict[str, str]:
        """By each file's name in messages, its name in outputs: its path from the folder that was
        given, or else its last part. There are none unless `by_file`."""
        names: dict[str, str] = {}
        for given in self.kbest if by_file else ():
            top = given if os.path.isdir(given) else os.path.dirname(given)
            for path in expand_folders([given]):
                names[source_name(path)] = source_name(Path(path).relative_to(top).as_posix())
        return names

    def _files(self) -> Iterator[StrPath]:
        return islice(expand_folders(self.kbest), self.skipped[0], None)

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
            return with_gold(lists, islice(read_tree_texts(self.gold), self.skipped[1], None))
        return ((kbest, None) for kbest in lists)

    def _lists(self, depth: int | None) -> Iterator[KBestList]:
        for path in self._files():
            for kbest in read_lists(
                path, self.format, self.log_base, self.keep_order, bool(self.gold)
            ):
                yield kbest.top(depth)


@dataclass(frozen=True)
class TextSource(Source):
    """Files and folders of raw text, in the place of k-best files."""

    reader: PassageReader = field(kw_only=True)

    def _lists(self, depth: int | None) -> Iterator[KBestList]:
        self.reader.numbers = count(self.skipped[1] + 1)
        for path in self._files():
            yield from self.reader.read(read_lines(path, verbatim=True), source_name(path))


@dataclass(frozen=True)
class PooledSource(Source):
    """Each file is one parser's output for the same sentences, and has a weight."""

    weights: Sequence[float] = ()

    def _lists(self, depth: int | None) -> Iterator[KBestList]:
        return self.pools(depth)

    def pools(self, depth: int | None) -> Iterator[Pool]:
        """Each sentence's lists as one."""
        members = [
            Source([path], (), self.format, log_base=self.log_base)._lists(depth)
            for path in self.kbest
        ]
        gold = () if Source(self.gold).is_pipe else read_tree_texts(self.gold)
        return pooled(members, list(map(source_name, self.kbest)), self.weights, gold)


def as_batch(sentences: Sequence[Sentence], names: Mapping[str, str] | None = None) -> Batch:
    """Some sentences as one batch."""
    lists, gold = [kbest for kbest, _ in sentences], [tree for _, tree in sentences if tree]
    return Batch(lists, gold, names[lists[0].source or ""] if names else "")


def cut_batches(
    sentences: Iterable[Sentence | None], size: int, names: Mapping[str, str] | None = None
) -> Iterator[Batch]:
    """Batches of about `size` characters. A None among the sentences ends a batch early, and
    with `names` so does the end of a file."""
    held: list[Sentence] = []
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
            if isinstance(passage := sentence[0], Passage):
                weight += _WORD_WEIGHT * len(passage.bounds) // 2 + 10 * len(passage.text)
        if held and (sentence is None or weight >= size):
            yield as_batch(held, names)
            held, weight = [], 0
    if held:
        yield as_batch(held, names)


def with_pauses(sentences: Iterator[Sentence], seconds: float) -> Iterator[Sentence | None]:
    """The sentences, with a None every few `seconds`, so that a slow parser's output gets going."""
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
