"""The dev set: the lists on which settings are picked, since no weights have been fitted to
them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from tds.core.arrays import Floats, Ints
from tds.forest.packed_forest import PackedForest
from tds.ranking.events.items import MetricItems, posterior

from ..generative.folds import FoldBatch

INVERSE_TEMPERATURES = (0.35, 0.5, 0.7, 1.0, 1.4, 2.0, 3.0)

FeatureValues = dict[str, Floats]
"""For some lists, each feature's value for each candidate."""


def weighted(features: FeatureValues, weights: Mapping[str, float]) -> Floats:
    """Each candidate's score."""
    scores: Floats = np.sum([w * features[name] for name, w in weights.items()], axis=0)
    return scores


def joined(batches: Sequence[FeatureValues]) -> FeatureValues:
    """Several batches' as one."""
    return {name: np.concatenate([each[name] for each in batches]) for name in batches[0]}


@dataclass(frozen=True)
class DevBatch:
    """Some lists. For each candidate, `size` is its brackets plus the gold's."""

    packed: PackedForest
    brackets: MetricItems
    matched: Ints
    size: Ints


@dataclass
class DevSet:
    """Batches of held-out lists."""

    batches: list[DevBatch] = field(default_factory=list)

    def observe(self, fold_batch: FoldBatch) -> None:
        """Take in some lists."""
        batch, truth = fold_batch.events, fold_batch.truth
        packed = replace(batch.packed)  # A copy has none of the cached links.
        size = truth.test_size + truth.gold_size[packed.candidate_sentence]
        brackets = replace(batch.items("f1"), packed=packed)
        self.batches.append(DevBatch(packed, brackets, truth.matched, size))

    def by_batch(self, values: Floats) -> list[Floats]:
        """The last of some candidates' values, which are those of these lists, cut by batch."""
        bounds = np.cumsum([each.packed.candidates for each in self.batches])
        return np.split(values[-bounds[-1] :], bounds[:-1])

    def f1(self, scores: Sequence[Floats], inverse_temperature: float) -> float:
        """The F1 of choosing by minimum risk under some scores."""
        matched = size = 0
        for each, values in zip(self.batches, scores, strict=True):
            gains = each.brackets.gains(posterior(each.packed, inverse_temperature * values))
            chosen = each.packed.best(gains) + each.packed.first_candidate[:-1]
            matched += int(each.matched[chosen].sum())
            size += int(each.size[chosen].sum())
        return 200 * matched / size if size else 100.0

    def first_best_f1(self) -> float:
        """The F1 of the parser's own choices."""
        firsts = [(each, each.packed.first_candidate[:-1]) for each in self.batches]
        size = sum(int(each.size[first].sum()) for each, first in firsts)
        return 200 * sum(int(each.matched[first].sum()) for each, first in firsts) / (size or 1)


@dataclass(frozen=True)
class OutOfFoldScores:
    """Held-out lists, with the scores that a model gave them before it had seen them."""

    dev: DevSet
    scores: Sequence[Floats]

    @property
    def lists(self) -> int:
        """How many there are."""
        return sum(len(each.packed.sentence_words) for each in self.dev.batches)
