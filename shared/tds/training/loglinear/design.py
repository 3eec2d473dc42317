"""Tuning lists as matrices: which candidates have which events, and which features those fire.

Only differences within a list matter. So events that all its candidates share are dropped, and a
candidate's row holds what it has more or less of than the first-best.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from tds.core.arrays import Floats, Ints, Keys, KeyTable, distinct, hash_columns, sums
from tds.evaluation.gold import BatchGold
from tds.forest.packed_forest import PackedForest
from tds.ranking.events.columns import Events
from tds.ranking.events.families import BatchEvents
from tds.ranking.scoring.sparse.templates import Template

Matrix = sparse.csr_array
_NONE = np.zeros(0, np.int64)


def _ones(rows: Ints, columns: Ints, shape: tuple[int, int]) -> Matrix:
    places = rows.astype(np.int32), columns.astype(np.int32)
    return sparse.csr_array((np.ones(len(rows), np.float32), places), shape=shape)


@dataclass
class DesignMatrix:
    """Some tuning lists: their `dense` columns, and the sparse ones as `events @ features`."""

    packed: PackedForest
    dense: Floats
    matched: Ints
    size: Ints
    """For each candidate, its brackets plus the gold's."""
    events: Matrix
    features: Matrix
    fired: list[tuple[Keys, NDArray[np.uint8]]]
    """Until features are chosen: for each template, its columns' keys and in how many lists."""
    feature_numbers: Ints = field(init=False)
    """Once they are chosen: the number, among all features, of each column of `features`."""


def _differences(events: Events, packed: PackedForest) -> tuple[Matrix, Ints]:
    """Candidates by the events in which they differ from their first-best, and those events."""
    uses = events.uses
    rows = _ones(uses.candidate, uses.row, (uses.candidates, uses.rows))
    rows = rows - rows[packed.first_candidate.take(packed.candidate_sentence)]
    differences = rows @ _ones(events.owner, events.event, (uses.rows, events.size))
    differences.eliminate_zeros()
    varying = np.flatnonzero(np.bincount(differences.indices, minlength=events.size))
    return differences[:, varying.astype(np.int32)], varying


def design_matrix(
    batch: BatchEvents, dense: Floats, gold: BatchGold, templates: Sequence[Template]
) -> DesignMatrix:
    """The matrices of one batch, with a column for every feature that varies in it."""
    packed = batch.packed
    by_family, events_so_far = [_ones(_NONE, _NONE, (packed.candidates, 0))], 0
    rows, columns, fired, features_so_far = [_NONE], [_NONE], [], 0
    varying: dict[str, tuple[int, Ints, Ints]] = {}
    for template in templates:
        events = batch[template.family]
        if template.family not in varying:
            matrix, chosen = _differences(events, packed)
            by_family.append(matrix)
            varying[template.family] = events_so_far, chosen, packed.word_sentence[events.position]
            events_so_far += len(chosen)
        start, chosen, sentence = varying[template.family]
        allowed = events.select(template.condition)
        places = np.flatnonzero(np.isin(chosen, chosen if allowed is None else allowed))
        keys = events.keys("feature", template.columns, chosen[places])
        kept, feature = distinct(keys)
        once_a_list, _ = distinct(hash_columns(keys, sentence[chosen[places]]))
        fired.append((keys[kept], np.bincount(feature[once_a_list]).astype(np.uint8)))
        rows.append(start + places)
        columns.append(features_so_far + feature)
        features_so_far += len(kept)
    return DesignMatrix(
        packed.lists_only(),
        dense,
        gold.matched,
        gold.test_size + gold.gold_size[packed.candidate_sentence],
        sparse.csr_array(sparse.hstack(by_family, format="csr")),
        _ones(np.concatenate(rows), np.concatenate(columns), (events_so_far, features_so_far)),
        fired,
    )


def choose_features(matrices: Sequence[DesignMatrix], least: int) -> list[Keys]:
    """For each template, the keys that vary in at least `least` lists. Only those are kept."""
    chosen = []
    for found in zip(*(each.fired for each in matrices), strict=True):
        keys, inverse = np.unique(np.concatenate([k for k, _ in found]), return_inverse=True)
        chosen.append(
            keys[sums(inverse, np.concatenate([n for _, n in found]), len(keys)) >= least]
        )
    starts = np.cumsum([0, *map(len, chosen)])
    numbering = [KeyTable(k, s + np.arange(len(k))) for k, s in zip(chosen, starts, strict=False)]
    for each in matrices:
        columns, numbers, start = [_NONE], [_NONE], 0
        for table, (keys, _) in zip(numbering, each.fired, strict=True):
            hits, values = table.find(keys)
            columns.append(start + hits)
            numbers.append(values)
            start += len(keys)
        each.features = each.features[:, np.concatenate(columns).astype(np.int32)]
        each.feature_numbers, each.fired = np.concatenate(numbers), []
    return chosen
