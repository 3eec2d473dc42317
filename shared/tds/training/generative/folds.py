"""Cutting the tuning lists into folds, each scored by a generative model that has not seen it.

A model that has seen a sentence's gold tree overrates it. Folds are consecutive, because random
ones would leak each article's vocabulary into its own sentences' scores.
"""

import gc
from collections import deque
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from tds.evaluation.gold import BatchGold
from tds.forest.packed_forest import PackedForest
from tds.formats.kbest.lists import KBestList
from tds.formats.kbest.span_lists import AnyList
from tds.ranking.events.families import BatchEvents
from tds.ranking.events.part_scores import PrunedScores
from tds.ranking.scoring.generative.factors import Generative
from tds.syntax.span_tree import SpanTree
from tds.syntax.spelling import sentence_key
from tds.syntax.tree_text import TreeText

from .counting import train_generative

FOLDS = 5
LISTS_A_BATCH = 64
_CANDIDATES_A_BATCH = 4000

TuningExample = tuple[KBestList, TreeText]


def sentence_keys(treebank: Sequence[PackedForest]) -> list[int]:
    """Each sentence's fingerprint."""
    return [sentence_key(p.words[a:z]) for p in treebank for a, z in pairwise(p.first_word)]


@dataclass(frozen=True)
class FoldBatch:
    """Some lists of one fold, with that fold's model."""

    fold: int
    model: Generative
    lists: Sequence[AnyList]
    gold: Sequence[TreeText | SpanTree]
    pruned_scores: PrunedScores | None = None

    @cached_property
    def events(self) -> BatchEvents:
        """Of the lists, converted."""
        packed = PackedForest.from_lists(self.lists)
        return BatchEvents(packed, self.model.known, pruned_scores=self.pruned_scores)

    @cached_property
    def truth(self) -> BatchGold:
        """How each candidate compares with the gold."""
        return BatchGold(self.events.packed, self.gold)


class Folds:
    """Iterating empties `examples`, to save memory. `overlap` counts those in the treebank."""

    def __init__(
        self,
        treebank: Sequence[PackedForest],
        full_model: Generative,
        examples: deque[TuningExample],
    ) -> None:
        self._treebank, self._full_model, self._examples = treebank, full_model, examples
        self._tree_keys = sentence_keys(treebank)
        self._in_treebank = set(self._tree_keys)
        self._list_keys = [sentence_key(gold.words()) for _, gold in examples]
        self.overlap = sum(key in self._in_treebank for key in self._list_keys)

    def __iter__(self) -> Iterator[FoldBatch]:
        bounds = (len(self._list_keys) * fold // FOLDS for fold in range(FOLDS + 1))
        for fold, (start, end) in enumerate(pairwise(bounds)):
            seen = self._in_treebank.intersection(self._list_keys[start:end])
            places = [place for place, key in enumerate(self._tree_keys) if key in seen]
            model = train_excluding(self._treebank, places) if places else self._full_model
            while start < end:
                lists, gold = zip(*self._take(min(LISTS_A_BATCH, end - start)), strict=True)
                start += len(lists)
                yield FoldBatch(fold, model, lists, gold)
            gc.collect()  # A batch's events form cycles, too few to start the collector, and large.

    def _take(self, most: int) -> list[TuningExample]:
        taken: list[TuningExample] = []
        candidates = 0
        while len(taken) < most and candidates < _CANDIDATES_A_BATCH:
            taken.append(self._examples.popleft())
            candidates += len(taken[-1][0].trees)
        return taken


def train_excluding(treebank: Sequence[PackedForest], places: Collection[int]) -> Generative:
    """The generative model of a treebank less some of its sentences."""
    bounds = np.cumsum([packed.candidates for packed in treebank])
    weights = np.ones(bounds[-1])
    weights[list(places)] = 0
    return train_generative(treebank, np.split(weights, bounds[:-1]))
