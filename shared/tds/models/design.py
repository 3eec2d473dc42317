"""Tuning lists as matrices: which candidates have which events, and which features those fire.

Only differences within a list matter. So events that all its candidates share are dropped, and a
candidate's row holds what it has more or less of than the first-best.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from ..arrays import Floats, Ints, Keys, KeyTable, combine, distinct
from ..events.columns import Events
from ..events.families import BatchEvents
from ..gold import BatchGold
from ..tables import Tables
from .features import Template
from .risk import Items

Matrix = sparse.csr_array


def _ones(rows: Ints, columns: Ints, shape: tuple[int, int]) -> Matrix:
    places = rows.astype(np.int32), columns.astype(np.int32)
    return sparse.csr_array((np.ones(len(rows), np.float32), places), shape=shape)


@dataclass
class Lesson:
    """One batch of tuning lists. `fired` is replaced by `features` once the features are chosen."""

    tables: Tables
    brackets: Items | None
    """Kept only for the lists that are held out."""
    dense: Floats
    matched: Ints
    size: Ints
    """For each candidate, its brackets plus the gold's."""
    events: Matrix
    fired: list[tuple[NDArray[np.int32], Keys]]
    """For each template, the events that it applies to and their keys."""
    event_sentence: Ints
    features: Matrix | None = None
    feature_numbers: Ints | None = None
    """The number, among all features, of each column of `features`."""


def _differences(events: Events, tables: Tables) -> tuple[Matrix, Ints]:
    """Candidates by the events in which they differ from their first-best, and those events."""
    uses = events.uses
    lists = tables.sentence_candidates.take(tables.word_sentence.take(events.position))
    varies = events.counts(np.ones(uses.candidates)) != lists
    kept = varies.take(events.event)
    numbers = np.cumsum(varies) - 1
    shape = uses.rows, int(varies.sum())
    rows = _ones(uses.candidate, uses.row, (uses.candidates, uses.rows))
    rows = rows - rows[tables.first_candidate.take(tables.candidate_sentence)]
    return rows @ _ones(events.owner[kept], numbers[events.event[kept]], shape), np.flatnonzero(
        varies
    )


def lesson(
    batch: BatchEvents,
    brackets: Items,
    dense: Floats,
    gold: BatchGold,
    templates: Sequence[Template],
) -> Lesson:
    """Everything that fitting needs of one batch, and nothing that it does not."""
    tables = batch.tables
    matrices, sentences, start = [], [], 0
    varying: dict[str, tuple[int, Ints]] = {}
    for family in dict.fromkeys(template.family for template in templates):
        matrix, chosen = _differences(batch[family], tables)
        matrices.append(matrix)
        sentences.append(tables.word_sentence[batch[family].position[chosen]])
        varying[family] = start, chosen
        start += len(chosen)
    fired = []
    for template in templates:
        events, (start, chosen) = batch[template.family], varying[template.family]
        allowed = events.select(template.condition)
        places = (
            np.arange(len(chosen)) if allowed is None else np.flatnonzero(np.isin(chosen, allowed))
        )
        keys = events.keys("feature", template.columns, chosen[places])
        fired.append(((start + places).astype(np.int32), keys))
    bare = tables.lists_only()
    empty = sparse.csr_array((tables.candidates, 0), dtype=np.float32)
    return Lesson(
        bare,
        replace(brackets, tables=bare),
        dense,
        gold.matched,
        gold.test_size + gold.gold_size[tables.candidate_sentence],
        sparse.csr_array(sparse.hstack([empty, *matrices], format="csr")),
        fired,
        np.concatenate([np.zeros(0, np.int64), *sentences]),
    )


def choose_features(lessons: Sequence[Lesson], templates: int, least: int) -> list[Keys]:
    """For each template, the keys that vary in at least `least` lists. Fills in each lesson."""
    chosen = []
    for template in range(templates):
        found = []
        for each in lessons:
            events, keys = each.fired[template]
            found.append(keys[distinct(combine(keys, each.event_sentence[events]))[0]])
        keys, lists = np.unique(np.concatenate(found), return_counts=True)
        chosen.append(keys[lists >= least])
    starts = np.cumsum([0, *map(len, chosen)])
    numbering = [KeyTable(k, s + np.arange(len(k))) for k, s in zip(chosen, starts, strict=False)]
    for each in lessons:
        rows, columns = [np.zeros(0, np.int64)], [np.zeros(0, np.int64)]
        for table, (events, keys) in zip(numbering, each.fired, strict=True):
            hits, numbers = table.find(keys)
            rows.append(events[hits].astype(np.int64))
            columns.append(numbers)
        numbers = np.concatenate(columns)
        used = np.zeros(starts[-1], bool)
        used[numbers] = True
        each.feature_numbers = np.flatnonzero(used)
        shape = each.events.shape[1], len(each.feature_numbers)
        each.features = _ones(np.concatenate(rows), (np.cumsum(used) - 1)[numbers], shape)
        each.fired = []
    return chosen
