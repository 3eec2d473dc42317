"""Reading a store in the order of its text, a stretch at a time."""

import sqlite3
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import numpy as np
import orjson

from tds.syntax.sentence import Location, Sentence

from ..columns import Columns
from ..files import StrPath, source_name
from ..flat import Unflattener
from .database import naming_damage, opened
from .rows import ID_BITS, offsets_of

_SENTENCES_AT_ONCE = 4000
_IN_ORDER = """
    SELECT d.source, d.fields, d._first, d.sentences FROM _files f JOIN documents d ON d._file =
    f.id ORDER BY f.position, d.number, d.id
"""
_CHUNKS = """
    SELECT id, size FROM _chunks WHERE id < ?2 AND id >= (SELECT max(id) FROM _chunks WHERE id <=
    ?1)
"""


class Part(NamedTuple):
    """A document, or some of it: so many sentences, with the ids from the `first` on."""

    source: str
    meta: Any
    first: int
    size: int
    is_first: bool
    is_last: bool


class Stretch:
    """Some `parts` in a row. Its sentences count from 0."""

    def __init__(
        self, connection: sqlite3.Connection, chunk: Callable[[int], Columns], parts: list[Part]
    ) -> None:
        self._connection, self._chunk, self.parts = connection, chunk, parts
        self._runs: list[list[int]] = []
        for each in parts:
            if not self._runs or self._runs[-1][1] != each.first:
                self._runs.append([each.first, each.first])
            self._runs[-1][1] += each.size

    def values(self, name: str) -> list[Any]:
        """Each sentence's, in one of the columns of `_sentences`."""
        query = f"SELECT {name} FROM _sentences WHERE id >= ? AND id < ?"
        return [value for run in self._runs for (value,) in self._connection.execute(query, run)]

    @cached_property
    def texts(self) -> list[tuple[str, int]]:
        """Each sentence's text, and where that begins in its document."""
        return list(zip(self.values("text"), self.values("start"), strict=True))

    @cached_property
    def confidences(self) -> list[float]:
        """Each sentence's."""
        return [each / 10_000 for each in self.values("confidence")]

    @cached_property
    def columns(self) -> Columns:
        """Those of all its sentences."""
        pieces = []
        for start, end in self._runs:
            for first, size in self._connection.execute(_CHUNKS, (start, end)).fetchall():
                own = np.arange(max(start, first), min(end, first + size)) - first
                pieces.append(
                    self._chunk(first).only(own) if len(own) < size else self._chunk(first)
                )
        return Columns.joined(pieces)

    def rows(
        self, view: str, names: Sequence[str], tested: Iterable[str]
    ) -> Iterator[tuple[int, dict[str, Any]]]:
        """Those of `_rows` or `mentions` that pass the tests which `stretches` was given, each
        after its sentence. The `tested` columns and all the names must be the view's own."""
        passing = "".join(f' AND test{number}("{name}")' for number, name in enumerate(tested))
        chosen, done = "".join(f'"{name}", ' for name in names), 0
        query = f"""
            SELECT {chosen} (id >> {ID_BITS}) - ?3 FROM {view}
            WHERE id >= ?1 << {ID_BITS} AND id < ?2 << {ID_BITS} {passing} ORDER BY id
        """
        for start, end in self._runs:
            for values in self._connection.execute(query, (start, end, start - done)):
                yield values[-1], dict(zip(names, values, strict=False))
            done += end - start

    def decoded(self, sentence: int, row: dict[str, Any]) -> dict[str, Any]:
        """A proposition's row, with what SQL has no type for."""
        if row.get("negated") is not None:
            row["negated"] = bool(row["negated"])
        if "adjuncts" in row:
            row["adjuncts"] = orjson.loads(row["adjuncts"])
        if "offsets" in row:
            row["offsets"] = offsets_of(row["offsets"], self.texts[sentence][1])
        return row

    @cached_property
    def owners(self) -> list[Part]:
        """Each sentence's part."""
        return [each for each in self.parts for _ in range(each.size)]

    @cached_property
    def _whole(self) -> tuple[Unflattener, list[Any]]:
        firsts = [each.is_first and not n for each in self.parts for n in range(each.size)]
        around = map(self.values, ("before", "after", "page"))
        return Unflattener(self.columns), list(zip(self.owners, firsts, *around, strict=True))

    def sentence(self, number: int, store: str, probabilities: bool = True) -> Sentence:
        """One of them, as it was parsed."""
        (flat, places), (text, start) = self._whole, self.texts[number]
        part, is_first, before, after, page = places[number]
        own = flat.offsets(number, start), before, after, part.meta, page, is_first
        return Sentence(
            flat.structure(number),
            flat.tree(number),
            (store, None),
            location=Location(part.source, text, start, *own),
            confidence=self.confidences[number],
            probabilities=flat.probabilities(number) if probabilities else None,
        )


def stretches(path: StrPath, tests: Iterable[Callable[[Any], bool]] = ()) -> Iterator[Stretch]:
    """All of a store. The `tests` are for `Stretch.rows`; SQLite takes none once it is reading."""
    with opened(path) as connection:
        for number, test in enumerate(tests):
            connection.create_function(f"test{number}", 1, test)

        @lru_cache(4)
        def chunk(first: int) -> Columns:
            [(data,)] = connection.execute("SELECT data FROM _chunks WHERE id = ?", [first])
            return Columns.from_bytes(data)

        parts, room = list[Part](), _SENTENCES_AT_ONCE
        for source, fields, first, size in connection.execute(_IN_ORDER):
            meta, start, end = fields and orjson.loads(fields), first, first + size
            while start < end:
                own = min(room, end - start)
                parts.append(Part(source, meta, start, own, start == first, start + own == end))
                start, room = start + own, room - own
                if not room:
                    yield Stretch(connection, chunk, parts)
                    parts, room = [], _SENTENCES_AT_ONCE
        if parts:
            yield Stretch(connection, chunk, parts)


def stored_sentences(
    path: StrPath, probabilities: bool = True, is_wanted: Callable[[str, Any], bool] | None = None
) -> Iterator[Sentence]:
    """All that a store has, or those of the documents whose source and fields are wanted."""
    with naming_damage(path):
        for stretch in stretches(path):
            for number, part in enumerate(stretch.owners):
                if is_wanted is None or is_wanted(part.source, part.meta):
                    yield stretch.sentence(number, source_name(path), probabilities)
