"""The claims about a batch's words that the encoder finds at all likely, whatever its lists hold.

Scoring, fusion and parsing all work from these few rows, so the network runs once a sentence.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ...batch.arrays import Floats, Ints, packed, unpacked
from ...trees.limits import MAX_WORDS
from .reading import Array, Reading

FLOOR = -9.0
"""A claim with a lower log-probability, or log-odds, is not kept, and counts as this."""
HEADS = ("tag", "phrase", "chain", "governor", "link", "junction")
_PAIRS_A_WORD, _ROWS_A_WORD = 12, 40
_STEP = 1 / 256
_LABEL_BITS = 20


@dataclass(frozen=True)
class Claims:
    """Rows in order of their two words and label, each with its `value`."""

    left: Ints
    right: Ints
    label: Ints
    value: Floats

    @staticmethod
    def _keys(left: Ints, right: Ints, label: Ints | int) -> Ints:
        pairs: Ints = left * 2 * MAX_WORDS + right - left + MAX_WORDS
        return (pairs << _LABEL_BITS) + label

    @cached_property
    def _own(self) -> Ints:
        return np.append(self._keys(self.left, self.right, self.label), np.iinfo(np.int64).max)

    def find(self, left: Ints, right: Ints, label: Ints | int = 0) -> Floats:
        """The values of some claims, with `FLOOR` for one that is not here."""
        keys = self._keys(left, right, label)
        rows = np.searchsorted(self._own, keys)
        return np.where(self._own[rows] == keys, np.append(self.value, FLOOR)[rows], FLOOR)

    def within(self, start: int, end: int) -> slice:
        """The rows of the sentence that has these words."""
        return slice(*np.searchsorted(self.left, [start, end]).tolist())


Beliefs = Mapping[str, Claims]
"""For each of `HEADS`: the log-probability of a `tag` and of a `governor`, the log-odds of a
`phrase` and of a `junction`, and those of `chain` and `link`, which add to their pair's number the
log-probability of its label."""

_Rows = tuple[Ints, Ints, Ints, Array]


def _labelled(left: Ints, right: Ints, values: Array, most: int) -> _Rows:
    """Every pair keeps its likeliest label."""
    least = FLOOR
    if (values > least).sum() > most:
        least = np.partition(values, -most, axis=None)[-most]
    kept = values > least
    kept[np.arange(len(values)), values.argmax(axis=1)] = True
    pair, label = np.nonzero(kept)
    return left[pair], right[pair], label, values[pair, label]


def _sentence_rows(reading: Reading) -> dict[str, _Rows]:
    words, most = np.arange(reading.words), _ROWS_A_WORD * reading.words
    rows = {"tag": _labelled(words, words, reading.tags, most)}
    for head, labeller in ("phrase", "chain"), ("governor", "link"), ("junction", None):
        left, right, values = reading.likely(head, FLOOR, _PAIRS_A_WORD * reading.words)
        rows[head] = left, right, np.zeros_like(left), values
        if labeller:
            joint = values[:, None] + reading.labels(labeller, left, right)
            rows[labeller] = _labelled(left, right, joint, most)
    return rows


def gather_beliefs(readings: Iterable[Reading]) -> Beliefs:
    """Words are counted through the whole batch."""
    nothing = np.zeros(0, np.int64)
    found: dict[str, list[Any]] = {head: [(nothing,) * 4] for head in HEADS}
    start = 0
    for reading in readings:
        for head, (left, right, label, value) in _sentence_rows(reading).items():
            found[head].append((left + start, right + start, label, value))
        start += reading.words
    beliefs = {}
    for head, parts in found.items():
        left, right, label, logs = map(np.concatenate, zip(*parts, strict=True))
        rounded = np.rint(np.maximum(logs, FLOOR, dtype=np.float64) / _STEP) * _STEP
        beliefs[head] = Claims(left, right, label, rounded)
    return beliefs


def beliefs_record(beliefs: Beliefs) -> dict[str, Any]:
    """As JSON data, in columns of small numbers."""
    return {
        head: [
            packed(column)
            for column in (
                np.diff(rows.left, prepend=0),
                rows.right - rows.left + MAX_WORDS,
                rows.label,
                ((rows.value - FLOOR) / _STEP).astype(np.int64),
            )
        ]
        for head, rows in beliefs.items()
    }


def read_beliefs(record: dict[str, Any]) -> Beliefs:
    """The reverse of `beliefs_record`."""
    beliefs = {}
    for head, columns in record.items():
        steps, apart, label, value = (unpacked(column).astype(np.int64) for column in columns)
        left = np.cumsum(steps)
        beliefs[head] = Claims(left, left + apart - MAX_WORDS, label, FLOOR + value * _STEP)
    return beliefs
