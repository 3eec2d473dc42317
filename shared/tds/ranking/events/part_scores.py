"""An encoder's scores for the spans, arcs and tags of a batch's words, after pruning."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from tds.core.arrays import Floats, Ints, Mask, decode_column, encode_column
from tds.core.limits import MAX_WORDS

FLOOR = -9.0
"""A part with a lower log-probability, or log-odds, is pruned, and counts as this."""
STEP = 1 / 256
"""The other scores are rounded to multiples of this."""
_LABEL_BITS = 20


@dataclass(frozen=True)
class PartScores:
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
        """The values of some parts, with `FLOOR` for one that is not here."""
        keys = self._keys(left, right, label)
        rows = np.searchsorted(self._own, keys)
        return np.where(self._own[rows] == keys, np.append(self.value, FLOOR)[rows], FLOOR)

    def within(self, start: int, end: int) -> slice:
        """The rows of the sentence that has these words."""
        return slice(*np.searchsorted(self.left, [start, end]).tolist())


PrunedScores = Mapping[str, PartScores]
"""By output layer: the log-probability of a `tag` and of a `governor`, the log-odds of a `phrase`
and of a `junction`, and those of `chain` and `link`, which add to their pair's score the
log-probability of its label."""


def of_words(pruned_scores: PrunedScores, is_kept: Mask) -> PrunedScores:
    """The scores of some whole sentences, as if the batch had only their words."""
    found, dropped = {}, np.cumsum(~is_kept)
    for layer, rows in pruned_scores.items():
        own = np.flatnonzero(is_kept[rows.left])
        shift = dropped[left := rows.left[own]]
        found[layer] = PartScores(
            left - shift, rows.right[own] - shift, rows.label[own], rows.value[own]
        )
    return found


def scores_to_record(pruned_scores: PrunedScores) -> dict[str, Any]:
    """As JSON data, in columns of small numbers."""
    record = {}
    for layer, rows in pruned_scores.items():
        steps, apart = np.diff(rows.left, prepend=0), rows.right - rows.left + MAX_WORDS
        value = ((rows.value - FLOOR) / STEP).astype(np.int64)
        record[layer] = list(map(encode_column, (steps, apart, rows.label, value)))
    return record


def scores_from_record(record: dict[str, Any]) -> PrunedScores:
    """The reverse of `scores_to_record`."""
    pruned_scores = {}
    for layer, columns in record.items():
        steps, apart, label, value = (decode_column(column).astype(np.int64) for column in columns)
        left = np.cumsum(steps)
        pruned_scores[layer] = PartScores(
            left, left + apart - MAX_WORDS, label, FLOOR + value * STEP
        )
    return pruned_scores
