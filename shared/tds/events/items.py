"""How much each candidate agrees with its list, in the items that a metric matches."""

from collections.abc import Hashable
from dataclasses import dataclass

import numpy as np

from ..batch.arrays import Floats, Ints, ints, offsets, on_grid, sums
from ..batch.tables import Tables
from ..evaluation.gold import Brackets
from ..evaluation.metrics import STRUCTURE_ITEMS, UNSPANNED
from .view import View


def posterior(tables: Tables, scores: Floats, k: int | None = None) -> Floats:
    """Each candidate's share of its list's first `k`, taking the scores as logs."""
    if k is not None:
        scores = np.where(tables.candidate_rank < k, scores, -np.inf)
    weights = on_grid(np.exp(scores - tables.list_maximum(scores)))
    return on_grid(weights / _list_sums(tables, weights))


def _list_sums(tables: Tables, values: Floats) -> Floats:
    sentence = tables.candidate_sentence
    return sums(sentence, values, len(tables.sentence_words)).take(sentence)


@dataclass(frozen=True)
class Items:
    """The items that a metric matches, such as brackets, paired with their candidates."""

    tables: Tables
    candidate: Ints
    item: Ints

    @classmethod
    def brackets(cls, view: View) -> "Items":
        """The brackets, with punctuation decided by the first-best's tags."""
        tables = view.tables
        places = offsets(~np.isin(view.words["tag"][:-1], view.symbols(sorted(UNSPANNED))))
        start, end = places[tables.node_start], places[tables.node_start + tables.node_length]
        found = Brackets.of(tables, start, end)
        return cls(tables, found.candidate, found.bracket)

    @classmethod
    def of_structures(cls, tables: Tables, metric: str) -> "Items":
        """The items of UAS, BDS, BAS or JDS."""
        numbers: dict[tuple[int, Hashable], int] = {}
        by_root: dict[int, list[int]] = {}
        found: list[int] = []
        sizes = np.zeros(tables.candidates, np.int64)
        tags: tuple[str, ...] = ()
        rows = zip(tables.candidate_sentence.tolist(), tables.candidate_block.tolist(), strict=True)
        for candidate, (sentence, root) in enumerate(rows):
            if root not in by_root:
                structure = tables.structure(candidate)
                tags = tags if tables.candidate_rank[candidate] else structure.tags
                items = STRUCTURE_ITEMS[metric](structure, tags)
                by_root[root] = [numbers.setdefault((sentence, i), len(numbers)) for i in items]
            found += by_root[root]
            sizes[candidate] = len(by_root[root])
        return cls(tables, np.repeat(np.arange(tables.candidates), sizes), ints(found))

    def gains(self, shares: Floats) -> Floats:
        """Each candidate's F-score against the list: expected matches over expected sizes.

        One smoothing match makes a candidate with no items right when the list expects none.
        """
        count = self.tables.candidates
        likelihood = np.bincount(self.item, shares.take(self.candidate))
        matched = sums(self.candidate, likelihood.take(self.item), count)
        size = np.bincount(self.candidate, minlength=count)
        return (2 * matched + 1) / (size + _list_sums(self.tables, shares * size) + 1)

    def support(self, shares: Floats) -> Floats:
        """The sum over each candidate's items of their probability less a half."""
        likelihood = np.bincount(self.item, shares.take(self.candidate)) - 0.5
        return sums(self.candidate, likelihood.take(self.item), self.tables.candidates)
