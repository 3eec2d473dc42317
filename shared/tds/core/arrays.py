"""Array tools for ragged tables and 64-bit keys."""

import struct
from base64 import b64decode, b64encode
from dataclasses import dataclass
from functools import lru_cache
from hashlib import blake2b
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Ints: TypeAlias = NDArray[np.int64]
Keys: TypeAlias = NDArray[np.uint64]
Array: TypeAlias = NDArray[np.float32]
Floats: TypeAlias = NDArray[np.float64]
Mask: TypeAlias = NDArray[np.bool_]

_GRID = float(1 << 24)


def ints(values: list[int]) -> Ints:
    """A list as an array; `struct` does this faster than `np.array`."""
    return np.frombuffer(struct.Struct(f"{len(values)}q").pack(*values), np.int64)


def encode_column(column: Ints | Floats) -> dict[str, str]:
    """A column for JSON: floats as they are, or counts in the narrowest type that holds them.

    Reading this takes a tenth of the time that a JSON array takes, and it can hold infinities.

    >>> encode_column(np.array([1, 2, 300]))
    {'type': '<u2', 'base64': 'AQACACwB'}
    """
    narrow = column.dtype if column.dtype.kind == "f" else np.min_scalar_type(column.max(initial=0))
    values = column.astype(narrow.newbyteorder("<"))
    return {"type": values.dtype.str, "base64": b64encode(values.tobytes()).decode()}


def decode_column(record: dict[str, str]) -> NDArray[Any]:
    """The reverse of `encode_column`."""
    return np.frombuffer(b64decode(record["base64"]), record["type"])


def offsets(sizes: Ints | Mask) -> Ints:
    """Where each of some consecutive runs starts, and where the last ends.

    >>> offsets(np.array([2, 0, 3])).tolist()
    [0, 2, 2, 5]
    """
    starts = np.zeros(len(sizes) + 1, np.int64)
    np.cumsum(sizes, out=starts[1:])
    return starts


def owners(sizes: Ints) -> Ints:
    """For each item of some consecutive runs, the run that it is in."""
    return np.repeat(np.arange(len(sizes)), sizes)


def ranges(starts: Ints, sizes: Ints) -> Ints:
    """Several ranges, end to end.

    >>> ranges(np.array([10, 20]), np.array([2, 3])).tolist()
    [10, 11, 20, 21, 22]
    """
    bounds = offsets(sizes)
    return np.repeat(starts - bounds[:-1], sizes) + np.arange(bounds[-1])


def previous(values: Ints, groups: Ints, back: int = 1) -> Ints:
    """The value `back` places earlier in the same run of `groups`, or -1."""
    found = np.full(len(values), -1)
    found[back:] = np.where(groups[back:] == groups[:-back], values[:-back], -1)
    return found


def sums(groups: Ints, values: NDArray[Any], size: int) -> Floats:
    """The sum of the values in each of `size` groups."""
    return np.bincount(groups, values, size).astype(np.float64, copy=False)


def quantise(values: NDArray[Any]) -> Floats:
    """Round to multiples of 2**-24, so that sums are exact and do not depend on their order."""
    return np.rint(np.asarray(values, np.float64) * _GRID) / _GRID


@lru_cache(maxsize=1 << 14)
def symbol(text: str) -> int:
    """A string's 64-bit key, the same on every machine."""
    return int.from_bytes(blake2b(text.encode(), digest_size=8).digest(), "little")


def scramble(keys: Keys) -> Keys:
    """Mix the bits of keys, so that sums of the results do not collide."""
    mixed = keys * np.uint64(0x9E3779B97F4A7C15)
    mixed ^= mixed >> np.uint64(32)
    mixed *= np.uint64(0xD6E8FEB86659FD93)
    return mixed


def hash_columns(*columns: NDArray[Any]) -> Keys:
    """One key for each row of some integer columns."""
    keys = np.zeros(len(columns[0]), np.uint64)
    for place, column in enumerate(columns):
        keys += as_keys(column) * np.uint64(symbol(str(place)) | 1)
    return keys


def as_keys(column: NDArray[Any]) -> Keys:
    """Integers or booleans as unsigned 64-bit values."""
    return column.view(np.uint64) if column.itemsize == 8 else column.astype(np.uint64)


def distinct(keys: Keys) -> tuple[Ints, Ints]:
    """One row for each distinct key, and for each key its place among those rows.

    The keys' high bits must be well spread. Each key tries one slot of a table; only those that
    lose their slot to another key are sorted.
    """
    bits, rows = max(len(keys), 2).bit_length(), np.arange(len(keys))
    slots = (keys >> np.uint64(64 - bits)).view(np.int64)
    table = np.empty(1 << bits, np.int64)
    table[slots] = rows
    chosen = table.take(slots)
    lost = np.flatnonzero(keys.take(chosen) != keys)
    _, first, inverse = np.unique(keys[lost], return_index=True, return_inverse=True)
    chosen[lost] = lost[first][inverse]
    kept = np.flatnonzero(chosen == rows)
    rows[kept] = np.arange(len(kept))
    return kept, rows.take(chosen)


class KeyTable:
    """A read-only map from 64-bit keys to numbers, looked up many keys at a time.

    Sorted keys are laid out by their high bits with linear probing. A run of slots stays sorted,
    so a search stops at the first key that is not smaller.
    """

    def __init__(self, keys: Keys, values: NDArray[Any]) -> None:
        self._slots = 2 * len(keys) + 1
        steps = np.arange(len(keys))
        places = np.maximum.accumulate(self._home(keys) - steps) + steps
        size = max(self._slots, int(places[-1]) + 1 if len(keys) else 0) + 1
        self._keys = np.full(size, np.iinfo(np.uint64).max, np.uint64)
        self._values = np.zeros(size, values.dtype)
        self._keys[places] = keys
        self._values[places] = values

    def _home(self, keys: Keys) -> Ints:
        home = keys >> np.uint64(32)
        home *= np.uint64(self._slots)
        home >>= np.uint64(32)
        return home.view(np.int64)

    def find(self, keys: Keys) -> tuple[Ints, NDArray[Any]]:
        """The places in `keys` of those that are here, and their values."""
        slots = self._home(keys)
        found = self._keys.take(slots)
        searching = np.flatnonzero(found < keys)
        while len(searching):
            slots[searching] = moved = slots.take(searching) + 1
            found[searching] = seen = self._keys.take(moved)
            searching = searching[seen < keys.take(searching)]
        hits = np.flatnonzero(found == keys)
        return hits, self._values.take(slots.take(hits))


class Keyed:
    """A part of a model that is sorted keys with a value each."""

    keys: Keys
    values: NDArray[np.float32]

    def table(self) -> KeyTable:
        """Built on first use. Python 3.11's `cached_property` would make threads take turns."""
        if "_table" not in vars(self):
            vars(self)["_table"] = KeyTable(self.keys, self.values)
        table: KeyTable = vars(self)["_table"]
        return table


@dataclass(frozen=True)
class Uses:
    """Which rows of a table each candidate has, as parallel arrays of pairs."""

    candidate: Ints
    row: Ints
    candidates: int
    rows: int

    def totals(self, values: NDArray[Any]) -> Floats:
        """For each candidate, the sum of its rows' values."""
        return sums(self.candidate, values.take(self.row), self.candidates)

    def spread(self, weights: NDArray[Any]) -> Floats:
        """For each row, the sum of the weights of the candidates that have it."""
        return sums(self.row, weights.take(self.candidate), self.rows)


def reachable(roots: Ints, arity: Ints, children: Ints) -> Uses:
    """The rows under each root, itself included, found a level at a time."""
    starts = offsets(arity)
    candidates, rows = [np.arange(len(roots))], [roots]
    while len(rows[-1]):
        sizes = arity.take(rows[-1])
        candidates.append(np.repeat(candidates[-1], sizes))
        rows.append(children.take(ranges(starts.take(rows[-1]), sizes)))
    return Uses(np.concatenate(candidates), np.concatenate(rows), len(roots), len(arity))
