"""How much each candidate agrees with its list, in the items that a metric matches."""

from collections.abc import Hashable
from dataclasses import dataclass

import numpy as np

from tds.core.arrays import Floats, Ints, ints, offsets, quantise, sums
from tds.evaluation.gold import Brackets
from tds.evaluation.metrics import STRUCTURE_ITEMS, UNSPANNED
from tds.forest.packed_forest import PackedForest

from .view import BatchAttributes


def posterior(packed: PackedForest, scores: Floats, k: int | None = None) -> Floats:
    """Each candidate's share of its list's first `k`, taking the scores as logs."""
    if k is not None:
        scores = np.where(packed.candidate_rank < k, scores, -np.inf)
    weights = quantise(np.exp(scores - packed.list_maximum(scores)))
    return quantise(weights / _list_sums(packed, weights))


def _list_sums(packed: PackedForest, values: Floats) -> Floats:
    sentence = packed.candidate_sentence
    return sums(sentence, values, len(packed.sentence_words)).take(sentence)


@dataclass(frozen=True)
class MetricItems:
    """The items that a metric matches, such as brackets, paired with their candidates."""

    packed: PackedForest
    candidate: Ints
    item: Ints

    @classmethod
    def brackets(cls, view: BatchAttributes) -> "MetricItems":
        """The brackets, with punctuation decided by the first-best's tags."""
        packed = view.packed
        places = offsets(~np.isin(view.words["tag"][:-1], view.symbols(sorted(UNSPANNED))))
        start, end = places[packed.node_start], places[packed.node_start + packed.node_length]
        found = Brackets.of(packed, start, end)
        return cls(packed, found.candidate, found.bracket)

    @classmethod
    def of_structures(cls, packed: PackedForest, metric: str) -> "MetricItems":
        """The items of UAS, BDS, BAS or JDS."""
        numbers: dict[tuple[int, Hashable], int] = {}
        by_root: dict[int, list[int]] = {}
        found: list[int] = []
        sizes = np.zeros(packed.candidates, np.int64)
        tags: tuple[str, ...] = ()
        rows = zip(packed.candidate_sentence.tolist(), packed.candidate_block.tolist(), strict=True)
        for candidate, (sentence, root) in enumerate(rows):
            if root not in by_root:
                structure = packed.structure(candidate)
                tags = tags if packed.candidate_rank[candidate] else structure.tags
                items = STRUCTURE_ITEMS[metric](structure, tags)
                by_root[root] = [numbers.setdefault((sentence, i), len(numbers)) for i in items]
            found += by_root[root]
            sizes[candidate] = len(by_root[root])
        return cls(packed, np.repeat(np.arange(packed.candidates), sizes), ints(found))

    def gains(self, shares: Floats) -> Floats:
        """Each candidate's F-score against the list: expected matches over expected sizes.

        One smoothing match makes a candidate with no items right when the list expects none.
        """
        count = self.packed.candidates
        likelihood = np.bincount(self.item, shares.take(self.candidate))
        matched = sums(self.candidate, likelihood.take(self.item), count)
        size = np.bincount(self.candidate, minlength=count)
        return (2 * matched + 1) / (size + _list_sums(self.packed, shares * size) + 1)

    def support(self, shares: Floats) -> Floats:
        """The sum over each candidate's items of their probability less a half."""
        likelihood = np.bincount(self.item, shares.take(self.candidate)) - 0.5
        return sums(self.candidate, likelihood.take(self.item), self.packed.candidates)
