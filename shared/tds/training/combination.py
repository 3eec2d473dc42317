"""Learning a parse combination's vote weights and threshold, from some sentences with gold."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from tds.core.arrays import Ints, Mask
from tds.evaluation.gold import BatchGold
from tds.evaluation.metrics import Match
from tds.forest.packed_forest import PackedForest
from tds.formats.kbest.pooling import PooledList
from tds.ranking.decoding.combining import ParseCombination
from tds.ranking.scoring.scorers import BatchScorer, Scorers
from tds.syntax.forest import Phrase
from tds.syntax.span_tree import SpanTree
from tds.syntax.tree_text import TreeText

MOST_SENTENCES = 1000
_FOLDS = 4
_ROUNDS = (4.0, 2.0, 1.4)
_THRESHOLDS = (0.35, 0.4, 0.45, 0.5)


class VoteWeights(NamedTuple):
    """A weight for each member and then for the model, and the threshold."""

    weights: tuple[float, ...]
    threshold: float

    @property
    def vote_weight(self) -> float:
        """The model's share of the vote."""
        return self.weights[-1] / sum(self.weights)


def learn_votes(
    pools: Sequence[PooledList],
    gold: Sequence[TreeText],
    scorers: Scorers,
    scorer: str,
    start: VoteWeights,
) -> tuple[VoteWeights, float]:
    """The best votes, and the F1 of such tuning on sentences that it has not seen, by
    cross-validation. The pools have weights of 1."""
    packed = PackedForest.from_lists(pools)
    combination = ParseCombination(BatchScorer(packed, scorers), scorer)
    truth = BatchGold(packed, gold)
    member = np.array([m for pool in pools for m, n in enumerate(pool.sizes) for _ in range(n)])
    matches: dict[tuple[int, tuple[Phrase, ...]], Match] = {}

    @cache
    def by_sentence(votes: VoteWeights) -> Ints:
        logs, rows = packed.parser_scores + np.log(np.maximum(votes.weights, 1e-12))[member], []
        for n, fused in enumerate(combination.trees(logs, votes.vote_weight, votes.threshold)):
            tree = fused.tree if fused else SpanTree()
            key = n, tuple(tree.phrases)
            rows.append(matches.get(key) or matches.setdefault(key, truth.brackets(n, tree)))
        return np.array(rows)

    def best_on(sentences: Mask) -> VoteWeights:
        return _search(start, lambda votes: _f1(by_sentence(votes)[sentences]))

    folds = np.arange(len(pools)) * _FOLDS // len(pools)
    held_out = [by_sentence(best_on(folds != fold))[folds == fold] for fold in range(_FOLDS)]
    return best_on(folds >= 0), _f1(np.concatenate(held_out))


def _f1(counts: Ints) -> float:
    return Match(*counts.sum(axis=0).tolist()).f_score or 0.0


def _search(best: VoteWeights, f1: Callable[[VoteWeights], float]) -> VoteWeights:
    """One weight at a time is raised or lowered while F1 gains."""
    for factor in _ROUNDS:
        for place in range(len(best.weights)):
            before, (own, *after) = best.weights[:place], best.weights[place:]
            moved = [(*before, own * step, *after) for step in (1, factor, 1 / factor)]
            best = max((best._replace(weights=weights) for weights in moved), key=f1)
        best = max((best._replace(threshold=t) for t in (best.threshold, *_THRESHOLDS)), key=f1)
    return best
