"""A run's input: files of lists or of text, or texts in memory, as a stream of sentences."""

import math
import os
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import chain, count, islice
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Protocol

import orjson

from tds.evaluation.alignment import with_gold
from tds.formats.files import StrPath, expand_folders, source_name
from tds.formats.kbest.lists import KBestList, spotted_words
from tds.formats.kbest.pooling import PooledList, pooled
from tds.formats.kbest.reading import read_lists
from tds.formats.records import TextFileOptions
from tds.formats.treebank import TreeText, read_tree_texts
from tds.text.files import file_sentences
from tds.text.sentences import SentenceReader, lines_of, text_and_meta
from tds.trees.errors import InputError, notice, require_many
from tds.trees.spelling import sentence_key

from .options import ListOptions
from .pauses import with_pauses
from .plan import Plan

if TYPE_CHECKING:
    from tds.scoring.model import Model

_COMPARED = 8
_FILES_A_GROUP = 64
_SMALL_FILE = 50_000

Input = tuple[KBestList, TreeText | None]
"""A sentence's list, which for raw text is still empty, and its gold tree."""


Texts = Iterable[str | tuple[str, object]] | Mapping[str, str | tuple[str, object]]
"""Strings, or pairs of one and its meta. A mapping's keys name them."""


def _is_stored(path: StrPath) -> bool:
    return os.fspath(path) != "-" and (os.path.isfile(path) or os.path.isdir(path))


class InputFile(NamedTuple):
    """`source` names it in messages, and `name` in outputs."""

    path: StrPath
    source: str
    name: str


class Selection(Protocol):
    """What an output folder tells a source, and learns from it. Files go by their `source`, and
    in `bad` by their name."""

    bad: dict[str, InputError]

    def is_wanted(self, source: str, before: int) -> bool:
        """Whether to give a file's sentences, which so many come `before`."""

    def reject(self, source: str, error: InputError) -> None:
        """A file is bad, and the rest go on without it."""


@dataclass(frozen=True)
class Source:
    """k-best files and folders, read one after another, and the gold files that go with them.

    What comes through a pipe is sent on after at most `pause` seconds, and if it `is_followed` it
    is not looked ahead in. `taken` has the names that a run's earlier files have. `text` is for
    when the files turn out to be a `TextSource`'s. `others` are further files that the run reads.
    """

    paths: Sequence[StrPath]
    gold: Sequence[StrPath] = ()
    reading: ListOptions = field(default_factory=ListOptions)
    text: TextFileOptions = field(default=TextFileOptions(), kw_only=True)
    pause: float = field(default=2.0, kw_only=True)
    is_followed: bool = field(default=False, kw_only=True)
    taken: frozenset[str] = field(default=frozenset(), kw_only=True)
    others: Sequence[str] = field(default=(), kw_only=True)
    selection: Selection | None = field(default=None, kw_only=True)

    def __post_init__(self) -> None:
        if [os.fspath(path) for path in (*self.paths, *self.gold)].count("-") > 1:
            raise InputError("only one input can be standard input")

    @property
    def is_pipe(self) -> bool:
        """Whether another program may still be writing the lists."""
        return not all(map(_is_stored, self.paths))

    @property
    def is_corpus(self) -> bool:
        """Whether there may be more than one file."""
        return len(self.paths) > 1 or any(map(os.path.isdir, self.paths))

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

    def names(self, by_file: bool = True) -> dict[str, str]:
        """Each file's name by its `source`, if `by_file`. A name that is taken gets its folders'
        before it, and then a number."""
        names, taken = dict[str, str](), set(self.taken)
        for path, source, name in self.files if by_file else ():
            above = (
                Path(os.path.abspath(path)).parts[1 : -name.count("/") - 1] if name in taken else ()
            )
            longer = (source_name("/".join([*above[-n:], name])) for n in range(1, len(above) + 1))
            choices = chain([name], longer, (f"{number}/{name}" for number in count(2)))
            names[source] = names.get(source) or next(n for n in choices if n not in taken)
            taken.add(names[source])
        return names

    def groups(self) -> dict[str, str]:
        """For each file's name, the first of the files that it shares batches with in a local run.
        In a large corpus small files do. Where a group ends hangs on the names, so that one more
        file changes only its own group."""
        groups, first, names = dict[str, str](), "", self.names()
        for path, source, _ in self.files:
            is_small = len(names) > _FILES_A_GROUP and _size(path) < _SMALL_FILE
            first = groups[names[source]] = (is_small and first) or names[source]
            if not is_small or zlib.crc32(names[source].encode()) % _FILES_A_GROUP == 0:
                first = ""
        return groups

    def same_sentences(self) -> list[str]:
        """The names of the first two files, if they start with the same sentences."""
        paths = self.paths[:2]
        if len(paths) < 2 or not all(map(os.path.isfile, paths)):
            return []
        starts = [islice(read_lists(path, self.reading.format), _COMPARED) for path in paths]
        pairs = [pair for pair in zip(*starts, strict=False) if pair[0].trees and pair[1].trees]
        keys = [{sentence_key(spotted_words(each.trees[0])) for each in pair} for pair in pairs]
        return list(map(source_name, paths)) if keys and max(map(len, keys)) == 1 else []

    def sentences(self, depth: int | None) -> Iterator[Input]:
        """Each list, cut to `depth` candidates, with its gold tree."""
        lists = self._lists(depth)
        pairs: Iterator[Input] = ((kbest, None) for kbest in lists)
        pairs = with_gold(lists, read_tree_texts(self.gold)) if self.gold else pairs
        return _selected(pairs, self.selection) if self.selection else pairs

    def _lists(self, depth: int | None) -> Iterator[KBestList]:
        """With gold, the files after a bad one would be out of step."""
        for file in self.files:
            try:
                yield from self._read(file.path, depth)
            except InputError as error:
                if self.gold or not self.selection:
                    raise
                self.selection.reject(file.source, error)

    def _read(self, path: StrPath, depth: int | None) -> Iterator[KBestList]:
        is_live = self.is_followed and not _is_stored(path)
        paced = partial(with_pauses, seconds=self.pause) if is_live else None
        for kbest in read_lists(path, **vars(self.reading), blanks=bool(self.gold), paced=paced):
            yield kbest.top(depth)


def _size(path: StrPath) -> float:
    return os.path.getsize(path) if os.path.isfile(path) else math.inf


def _selected(sentences: Iterator[Input], selection: Selection) -> Iterator[Input]:
    """Unwanted files are still read, which keeps the gold and the sentences' numbers in step."""
    source, is_wanted = None, True
    for before, sentence in enumerate(sentences):
        if sentence[0].source != source:
            source = sentence[0].source
            is_wanted = selection.is_wanted(source or "", before)
        if is_wanted:
            yield sentence


@dataclass(frozen=True, kw_only=True)
class TextSource(Source):
    """Files and folders of raw text or records in the place of k-best files, and then some `texts`.
    With `keeps_white_space`, sentences keep the white space around them."""

    reader: SentenceReader
    texts: Texts = ()
    keeps_white_space: bool = False

    def _read(self, path: StrPath, depth: int | None) -> Iterator[KBestList]:
        return file_sentences(path, self.text, self.reader, self.keeps_white_space)

    def _lists(self, depth: int | None) -> Iterator[KBestList]:
        self.reader.numbers = count(1)
        yield from super()._lists(depth)
        for name, text, meta in _checked(self.texts):
            if self.keeps_white_space:
                yield from self.reader.read_whole(text, name, meta)
            else:
                yield from self.reader.read(lines_of(text), name)


def _checked(texts: Texts) -> Iterator[tuple[str, str, object]]:
    """Each one's name, text and meta."""
    require_many(texts, "texts")
    numbered = ((f"<text {number}>", item) for number, item in enumerate(texts, 1))
    for name, item in texts.items() if isinstance(texts, Mapping) else numbered:
        text, meta = text_and_meta(item, name := str(name))
        try:
            orjson.dumps(meta)
        except TypeError as error:
            raise InputError(
                f"its meta must be JSON data to go to workers: {error}", name
            ) from None
        yield name, text, meta


def text_source(plan: Plan, model: "Model", source: Source, texts: Texts = ()) -> TextSource:
    """A source's files and some texts, split as the plan and its model say."""
    from tds.scoring.model import contents_of

    segmenter = None if plan.tokenized else contents_of(model).segmenter
    reader = SentenceReader(segmenter, plan.line_breaks, notice)
    return TextSource(
        source.paths,
        source.gold,
        text=source.text,
        others=source.others,
        reader=reader,
        texts=texts,
        keeps_white_space=plan.documents,
    )


@dataclass(frozen=True)
class PooledSource(Source):
    """Each file is one parser's output for the same sentences, and has a weight."""

    weights: Sequence[float] = ()

    def _lists(self, depth: int | None) -> Iterator[KBestList]:
        return self.pools(depth)

    def pools(self, depth: int | None) -> Iterator[PooledList]:
        """Each sentence's lists as one."""
        members = [Source([path], (), self.reading)._lists(depth) for path in self.paths]
        gold = () if Source(self.gold).is_pipe else read_tree_texts(self.gold)
        return pooled(members, list(map(source_name, self.paths)), self.weights, gold)
