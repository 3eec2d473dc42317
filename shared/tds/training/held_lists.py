"""The lists on which settings are picked, since no weights have been fitted to them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from ..batch.arrays import Floats, Ints
from ..batch.tables import Tables
from ..events.families import BatchEvents
from ..events.items import Items, posterior
from .folds import FoldBatch

SHARPNESS = (0.35, 0.5, 0.7, 1.0, 1.4, 2.0, 3.0)

Parts = dict[str, Floats]
"""For one batch, each part's value for each candidate."""


def weighted(parts: Sequence[Parts], weights: Mapping[str, float]) -> list[Floats]:
    """For each batch, its candidates' scores."""
    return [np.sum([w * each[name] for name, w in weights.items()], axis=0) for each in parts]


@dataclass(frozen=True)
class HeldBatch:
    """Some lists. For each candidate, `size` is its brackets plus the gold's."""

    tables: Tables
    brackets: Items
    matched: Ints
    size: Ints


@dataclass
class HeldLists:
    """Batches of held-out lists."""

    batches: list[HeldBatch] = field(default_factory=list)

    def observe(self, part: FoldBatch, batch: BatchEvents) -> None:
        """Take in some lists."""
        tables, truth = replace(batch.tables), part.truth  # A copy has none of the cached links.
        size = truth.test_size + truth.gold_size[tables.candidate_sentence]
        brackets = replace(batch.items("f1"), tables=tables)
        self.batches.append(HeldBatch(tables, brackets, truth.matched, size))

    def by_batch(self, values: Floats) -> list[Floats]:
        """The last of some candidates' values, which are those of these lists, cut by batch."""
        bounds = np.cumsum([each.tables.candidates for each in self.batches])
        return np.split(values[-bounds[-1] :], bounds[:-1])

    def f1(self, scores: Sequence[Floats], sharpness: float) -> float:
        """The F1 of choosing by minimum risk under some scores."""
        matched = size = 0
        for each, values in zip(self.batches, scores, strict=True):
            gains = each.brackets.gains(posterior(each.tables, sharpness * values))
            chosen = each.tables.best(gains) + each.tables.first_candidate[:-1]
            matched += int(each.matched[chosen].sum())
            size += int(each.size[chosen].sum())
        return 200 * matched / size if size else 100.0

    def first_best_f1(self) -> float:
        """The F1 of the parser's own choices."""
        firsts = [(each, each.tables.first_candidate[:-1]) for each in self.batches]
        size = sum(int(each.size[first].sum()) for each, first in firsts)
        return 200 * sum(int(each.matched[first].sum()) for each, first in firsts) / (size or 1)


@dataclass(frozen=True)
class Trial:
    """Held-out lists, with the scores that a recipe gave them before it had seen them."""

    held: HeldLists
    scores: Sequence[Floats]

    @property
    def lists(self) -> int:
        """How many there are."""
        return sum(len(each.tables.sentence_words) for each in self.held.batches)
