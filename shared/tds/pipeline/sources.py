"""A run's input: files of lists or of text, or texts in memory, as one stream."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import chain, count, islice
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, TypeVar

import orjson

from tds.core.errors import InputError, collecting_notices, require_many
from tds.core.pauses import with_pauses
from tds.evaluation.alignment import L, cut_with_gold, with_gold
from tds.formats.files import StrPath, encoded, expand_folders, is_pipe, source_name
from tds.formats.kbest.lists import KBestList, spotted_words
from tds.formats.kbest.pooling import PooledList, pooled
from tds.formats.kbest.reading import read_lists
from tds.formats.kbest.unread import cut_lists
from tds.formats.registry import INPUT_FORMATS, SUFFIXES, TextOptions, recognised
from tds.formats.text_files import SkippedFile, file_passages
from tds.formats.treebank import read_tree_texts
from tds.syntax.spelling import sentence_key
from tds.syntax.tree_text import TreeText
from tds.text.passages import Passage, lines_of, named_texts, passages, text_and_meta, whole_text
from tds.text.sentences import sentences_of

from .batching import TEXT_WEIGHT, Input, Item
from .options import ListOptions
from .plan import Plan

if TYPE_CHECKING:
    from tds.text.segmenter import Segmenter

_COMPARED = 8
T = TypeVar("T")

Texts = Iterable[str | tuple[str, object]] | Mapping[str, str | tuple[str, object]]
"""Strings, or pairs of one and its meta. A mapping's keys name them."""


class InputFile(NamedTuple):
    """`source` names it in messages, and `name` in outputs."""

    path: StrPath
    source: str
    name: str


@dataclass
class Source:
    """Files and folders, read one after another, then some `texts`, and the gold files that go with
    them. With `weights`, each file is instead one parser's output for the same sentences.

    What comes through a pipe is sent on after at most `pause` seconds, and if it `is_followed` it
    is not looked ahead in. `taken` has the names that a run's earlier files have, and `others` are
    further files that the run reads. The files that are `kept`, by name, give nothing. If it
    `goes_on`, a bad file ends only itself. `left_out` has such a file's error under its name, and
    an empty one for a file that was skipped. `passages` reads a file of text.
    """

    paths: Sequence[StrPath]
    gold: Sequence[StrPath] = ()
    reading: ListOptions = field(default_factory=ListOptions)
    text: TextOptions = field(default_factory=TextOptions)
    texts: Texts = ()
    weights: Sequence[float] = ()
    others: Sequence[str] = ()
    pause: float = 2.0
    is_followed: bool = False
    taken: frozenset[str] = frozenset()
    kept: Callable[[str], bool] = lambda name: False
    goes_on: bool = False
    passages: Callable[[StrPath, TextOptions, bool], Iterator[Passage]] = file_passages
    left_out: dict[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if [os.fspath(path) for path in (*self.paths, *self.gold)].count("-") > 1:
            raise InputError("only one input can be standard input")
        encoding = self.reading.encoding or self.text.encoding
        self.paths = encoded(self.paths, encoding)
        self.gold = encoded(self.gold, self.reading.encoding)

    @property
    def is_pipe(self) -> bool:
        """Whether another program may still be writing the input."""
        return any(map(is_pipe, self.paths))

    @property
    def is_corpus(self) -> bool:
        """Whether there may be more than one file."""
        return not self.weights and (len(self.paths) > 1 or any(map(os.path.isdir, self.paths)))

    @cached_property
    def files(self) -> list[InputFile]:
        """A file's name is its path from the folder that was given, or else its last part."""
        found = []
        for given in self.paths:
            depth = len(Path(given).parts) if os.path.isdir(given) else -1
            for path in expand_folders([given]):
                name = source_name("/".join(Path(path).parts[depth:]))
                found.append(InputFile(path, source_name(path), name))
        return found

    @cached_property
    def names(self) -> dict[str, str]:
        """Each file's name by its `source`. A name that is taken gets its folders' before it, and
        then a number."""
        names, taken = dict[str, str](), set(self.taken)
        for path, source, name in self.files:
            above = (
                Path(os.path.abspath(path)).parts[1 : -name.count("/") - 1] if name in taken else ()
            )
            longer = (source_name("/".join([*above[-n:], name])) for n in range(1, len(above) + 1))
            choices = chain([name], longer, (f"{number}/{name}" for number in count(2)))
            names[source] = names.get(source) or next(n for n in choices if n not in taken)
            taken.add(names[source])
        return names

    def is_text(self, is_said: bool, is_hinted: bool = False) -> bool:
        """Whether it is raw text and not lists, where either may be given. An option that only text
        has settles it. Else it is text if it does not begin as lists or trees do, and either its
        suffix or some option that suits text says so too."""
        if is_said or replace(self.text, encoding=None, skip_bad=False) != TextOptions():
            return True
        is_hinted |= self.text != TextOptions()
        if self.reading.format or (self.is_pipe and not is_hinted):
            return False
        path = recognised(self.files[0].path)
        self.files[0] = self.files[0]._replace(path=path)
        is_named = path.format != "text" or path.name.lower().endswith(SUFFIXES["text"])
        return path.format in INPUT_FORMATS and (is_hinted or is_named)

    def same_sentences(self) -> list[str]:
        """The names of the first two files, if they start with the same sentences. What else is
        amiss with them is for the run to say."""
        paths = self.paths[:2]
        if len(paths) < 2 or not all(map(os.path.isfile, paths)):
            return []
        pairs = []
        with collecting_notices(), suppress(InputError):
            starts = [islice(self._lists(path, 1), _COMPARED) for path in paths]
            pairs = [pair for pair in zip(*starts, strict=False) if pair[0].trees and pair[1].trees]
        keys = [{sentence_key(spotted_words(each.trees[0])) for each in pair} for pair in pairs]
        return list(map(source_name, paths)) if keys and max(map(len, keys)) == 1 else []

    def lists(self, depth: int | None) -> Iterator[tuple[KBestList, TreeText | None]]:
        """Each list, cut to `depth` candidates, with its gold tree, which is in its encoding."""
        self.gold = encoded(self.gold, self.text.encoding)
        return self._with_gold(self._each_file(partial(self._lists, depth=depth)))

    def pools(self, depth: int | None) -> Iterator[PooledList]:
        """Each sentence's lists as one."""
        members = [
            (each for each, _ in Source([p], (), self.reading).lists(depth)) for p in self.paths
        ]
        gold = () if any(map(is_pipe, self.gold)) else read_tree_texts(self.gold)
        return pooled(members, list(map(source_name, self.paths)), self.weights, gold)

    def inputs(self, plan: Plan, segmenter: "Segmenter | None", size: int) -> Iterator[Input]:
        """All that a plan is to be run on. What is no larger than a batch of some `size` is left
        unread, unless it must be paired with gold. With a size of 0 all is read."""
        if self.weights:
            return self._with_gold(self.pools(plan.depth))
        if not plan.is_text and (self.is_pipe or any(map(is_pipe, self.gold)) or not size):
            return self.lists(plan.depth)
        if not plan.is_text:
            return self._unread(plan.depth, size)
        options = replace(self.text, tokenized=plan.tokenized, line_breaks=plan.line_breaks)
        of_files = self._each_file(lambda path: self.passages(path, options, plan.needs_parses))
        found = chain(of_files, self._of_texts(options))
        if not self.gold:
            return ((item, None) for item in cut_to_size(found, segmenter, plan, size))
        return self._with_gold(
            s for p in found for s in sentences_of(p, segmenter, plan.line_breaks)
        )

    def _unread(self, depth: int | None, size: int) -> Iterator[Input]:
        how = self.reading.format, self.reading.log_base, self.reading.keep_order, bool(self.gold)
        items = self._each_file(lambda path: cut_lists(path, size, depth, *how))
        if not self.gold:
            yield from ((item, None) for item in items)
            return
        try:
            for pair in cut_with_gold(
                items, read_tree_texts(encoded(self.gold, self.text.encoding))
            ):
                yield from () if self.kept(self.names.get(pair[0].source or "", "")) else [pair]
        except InputError:  # Where the two ran out of step may be long before where that showed.
            with collecting_notices():
                deque(self.lists(depth), 0)
            raise

    def _with_gold(self, lists: Iterator[L]) -> Iterator[tuple[L, TreeText | None]]:
        if not self.gold:
            return ((kbest, None) for kbest in lists)
        pairs = with_gold(lists, read_tree_texts(self.gold))
        return (pair for pair in pairs if not self.kept(self.names.get(pair[0].source or "", "")))

    def _each_file(self, read: Callable[[StrPath], Iterator[T]]) -> Iterator[T]:
        """With gold every file is read, and none may be bad, or the rest would be out of step."""
        for path, source, _ in self.files:
            try:
                yield from read(path) if self.gold or not self.kept(self.names[source]) else ()
            except SkippedFile:
                self.left_out[self.names[source]] = ""
            except InputError as error:
                if not self.goes_on:
                    raise
                self.left_out[self.names[source]] = str(error)

    def _lists(self, path: StrPath, depth: int | None) -> Iterator[KBestList]:
        paced = (
            partial(with_pauses, seconds=self.pause) if self.is_followed and is_pipe(path) else None
        )
        how = self.reading.format, self.reading.log_base, self.reading.keep_order
        return (kbest.top(depth) for kbest in read_lists(path, *how, bool(self.gold), paced))

    def _of_texts(self, options: TextOptions) -> Iterator[Passage]:
        require_many(self.texts, "texts")
        for name, item in named_texts(self.texts):
            text, meta = text_and_meta(item, name)
            try:
                orjson.dumps(meta)
            except TypeError as error:
                cause = f"its meta must be JSON data to go to workers: {error}"
                raise InputError(cause, name) from None
            yield from passages(lines_of(text), whole_text(name, meta), options.breaks)


def cut_to_size(
    found: Iterable[Passage], segmenter: "Segmenter | None", plan: Plan, size: int
) -> Iterator[Item]:
    """A passage that is far larger than a batch is split here, so that workers can share it."""
    for passage in found:
        is_large = TEXT_WEIGHT * len(passage.text) >= 2 * size
        yield from sentences_of(passage, segmenter, plan.line_breaks) if is_large else [passage]
