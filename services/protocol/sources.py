"""A run's input: files of lists or of text, or texts in memory, as a stream of sentences."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import count, islice
from pathlib import Path
from typing import TYPE_CHECKING

import orjson

from tds.evaluation.alignment import with_gold
from tds.formats.files import StrPath, expand_folders, read_lines, source_name
from tds.formats.kbest.lists import KBestList, spotted_words
from tds.formats.kbest.pooling import PooledList, pooled
from tds.formats.kbest.reading import read_lists
from tds.formats.treebank import TreeText, read_tree_texts
from tds.text.sentences import RawSentence, SentenceReader, lines_of, text_and_meta
from tds.trees.errors import InputError, notice, require_many
from tds.trees.spelling import sentence_key

from .options import ListOptions
from .plan import Plan

if TYPE_CHECKING:
    from tds.scoring.model import Model

_COMPARED = 8

Input = tuple[KBestList, TreeText | None]
"""A sentence's list, which for raw text is still empty, and its gold tree."""


Texts = Iterable[str | tuple[str, object]] | Mapping[str, str | tuple[str, object]]
"""Strings, or pairs of one and its meta. A mapping's keys name them."""


def _is_stored(path: StrPath) -> bool:
    return os.fspath(path) != "-" and (os.path.isfile(path) or os.path.isdir(path))


@dataclass(frozen=True)
class Source:
    """k-best files and folders, read one after another, and the gold files that go with them.

    `skipped` is how many files, with how many sentences, to pass over at the start. What comes
    through a pipe is sent on after at most `pause` seconds.
    """

    paths: Sequence[StrPath]
    gold: Sequence[StrPath] = ()
    reading: ListOptions = field(default_factory=ListOptions)
    skipped: tuple[int, int] = field(default=(0, 0), kw_only=True)
    pause: float = field(default=2.0, kw_only=True)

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

    def names(self, by_file: bool = True) -> dict[str, str]:
        """By each file's name in messages, its name in outputs: its path from the folder that was
        given, or else its last part. There are none unless `by_file`."""
        names: dict[str, str] = {}
        for given in self.paths if by_file else ():
            top = given if os.path.isdir(given) else os.path.dirname(given)
            for path in expand_folders([given]):
                names[source_name(path)] = source_name(Path(path).relative_to(top).as_posix())
        return names

    def _files(self) -> Iterator[StrPath]:
        return islice(expand_folders(self.paths), self.skipped[0], None)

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
        if self.gold:
            return with_gold(lists, islice(read_tree_texts(self.gold), self.skipped[1], None))
        return ((kbest, None) for kbest in lists)

    def _lists(self, depth: int | None) -> Iterator[KBestList]:
        for path in self._files():
            for kbest in read_lists(path, **vars(self.reading), blanks=bool(self.gold)):
                yield kbest.top(depth)


@dataclass(frozen=True, kw_only=True)
class TextSource(Source):
    """Files and folders of raw text in the place of k-best files, and then some `texts`. With
    `keeps_white_space`, sentences keep the white space around them."""

    reader: SentenceReader
    texts: Texts = ()
    keeps_white_space: bool = False

    def _lists(self, depth: int | None) -> Iterator[KBestList]:
        self.reader.numbers = count(self.skipped[1] + 1)
        read = self.reader.read_with_white_space if self.keeps_white_space else self.reader.read
        for path in self._files():
            yield from read(read_lines(path, verbatim=True), source_name(path))
        for name, text, meta in _checked(self.texts):
            sentences = list(read(lines_of(text), name))
            if self.keeps_white_space and not sentences:
                number = next(self.reader.numbers)
                sentences = [RawSentence([], None, [], name, 1, number, before="", after=text)]
            yield from (
                (replace(each, meta=meta) for each in sentences)
                if self.keeps_white_space
                else sentences
            )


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
        source.paths, source.gold, reader=reader, texts=texts, keeps_white_space=plan.documents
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
