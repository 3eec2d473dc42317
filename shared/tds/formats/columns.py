"""Many sentences as columns of numbers, which patterns search and a store keeps.

A column is called `TABLE.NAME`, and has the rows of each sentence in turn. The column `TABLE` says
how many rows each sentence has. No number depends on the other sentences, so columns can be cut and
joined. A column of text has places in the `strings`.
"""

from collections.abc import Callable, Mapping, Sequence
from itertools import chain
from typing import Any

import numpy as np
import orjson

from tds.core.arrays import Ints, Mask, offsets, owners, ranges

from .compression import zstd

Record = Mapping[str, Any]
"""One sentence's columns, as lists. It can travel as JSON."""
_TEXT = frozenset(
    "form leaf tag xpos lemma label role kind original derived voice negated modal status".split()
)


def _table(name: str) -> str:
    return name.partition(".")[0]


def _is_text(name: str) -> bool:
    return name.partition(".")[2] in _TEXT


class Columns:
    """Each column is made when it is first asked for."""

    def __init__(
        self, names: Sequence[str], strings: list[str], make: Callable[[str], Ints]
    ) -> None:
        self.names, self.strings, self._make = names, strings, make
        self._made: dict[str, Ints] = {}

    def __getitem__(self, name: str) -> Ints:
        if name not in self._made:
            self._made[name] = self._make(name)
        return self._made[name]

    def firsts(self, table: str) -> Ints:
        """Where each sentence's rows begin, and where the last one's end."""
        return offsets(self[table])

    def sentences(self, table: str) -> Ints:
        """That of each row."""
        return owners(self[table])

    def where(self, name: str, test: Callable[[str], object]) -> Mask:
        """The rows whose text passes a test, which is asked once of each."""
        passed = np.zeros(len(self.strings), bool)
        used = np.flatnonzero(np.bincount(self[name], minlength=len(passed))).tolist()
        passed[[number for number in used if test(self.strings[number])]] = True
        return passed[self[name]]

    def texts(self, name: str, rows: Ints | slice) -> list[str]:
        """Those of some rows."""
        return list(map(self.strings.__getitem__, self[name][rows].tolist()))

    @classmethod
    def of(cls, records: Sequence[Record]) -> "Columns":
        """Those of some sentences, which all have the same ones."""
        numbers, made = dict[str, int](), dict[str, Ints]()
        for name in records[0]:
            values = list(chain.from_iterable([each[name] for each in records]))
            if _is_text(name):
                for text in dict.fromkeys(values):
                    numbers.setdefault(text, len(numbers))
                values = list(map(numbers.__getitem__, values))
            made[name] = np.array(values, np.int64)
            if _table(name) not in made:
                made[_table(name)] = np.array([len(each[name]) for each in records])
        return cls(list(made), list(numbers), made.__getitem__)

    @classmethod
    def joined(cls, parts: Sequence["Columns"]) -> "Columns":
        """One after another."""
        strings = list(dict.fromkeys(chain.from_iterable([each.strings for each in parts])))
        numbers = dict(zip(strings, range(len(strings)), strict=True))
        places = [np.fromiter(map(numbers.__getitem__, each.strings), np.int64) for each in parts]

        def make(name: str) -> Ints:
            pairs = zip(parts, places, strict=True)
            return np.concatenate([own[p[name]] if _is_text(name) else p[name] for p, own in pairs])

        return cls(parts[0].names, strings, make)

    def only(self, sentences: Ints, is_kept: Mask | bool = True) -> "Columns":
        """Some of its sentences. One that is not kept stays in its place, with no rows."""

        def make(name: str) -> Ints:
            sizes: Ints = self[_table(name)][sentences] * is_kept
            starts = self.firsts(_table(name))[sentences]
            return self[name][ranges(starts, sizes)] if "." in name else sizes

        return Columns(self.names, self.strings, make)

    def to_bytes(self) -> bytes:
        """A line of JSON with each column's type and size, and then the strings that are in use and
        each column, compressed apart."""
        used = np.unique(np.concatenate([self[name] for name in self.names if _is_text(name)]))
        strings = orjson.dumps([self.strings[number] for number in used.tolist()])
        header, pieces = dict[str, Any](), [zstd.compress(strings, 6)]
        header["strings"] = "", len(pieces[0])
        for name in self.names:
            values = np.searchsorted(used, self[name]) if _is_text(name) else self[name]
            least, most = values.min(initial=0), values.max(initial=0)
            narrow = np.min_scalar_type(min(least, -most - 1) if least else most).newbyteorder("<")
            planes = values.astype(narrow).view(np.uint8).reshape(-1, narrow.itemsize).T
            pieces.append(zstd.compress(planes.tobytes(), 6))
            header[name] = narrow.str, len(pieces[-1])
        return b"".join([orjson.dumps(header), b"\n", *pieces])

    @classmethod
    def from_bytes(cls, data: bytes) -> "Columns":
        """The reverse of `to_bytes`. A column has all its numbers' low bytes first."""
        places, end = {}, data.index(b"\n") + 1
        for name, (kind, size) in orjson.loads(data[:end]).items():
            places[name] = kind, slice(end, end := end + size)

        def make(name: str) -> Ints:
            kind, piece = places[name]
            planes = np.frombuffer(zstd.decompress(data[piece]), np.uint8)
            values = planes.reshape(np.dtype(kind).itemsize, -1).T.copy().view(kind)
            return np.asarray(values.ravel(), np.int64)

        strings = orjson.loads(zstd.decompress(data[places.pop("strings")[1]]))
        return cls(list(places), strings, make)
