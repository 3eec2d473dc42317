"""Learning a parse combination's vote weights and threshold, from some sentences with gold."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..batch.packed_forest import PackedForest
from ..decoding.combining import ParseCombination
from ..evaluation.gold import BatchGold
from ..evaluation.metrics import Match
from ..formats.kbest.pooling import PooledList
from ..formats.treebank import TreeText
from ..scoring.scorers import BatchScorer, Scorers
from ..trees.forest import Phrase
from ..trees.span_tree import SpanTree

MOST_SENTENCES = 1000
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
    """One weight at a time is raised or lowered while F1 gains. The pools have weights of 1."""
    packed = PackedForest.from_lists(pools)
    combination, truth = (
        ParseCombination(BatchScorer(packed, scorers), scorer),
        BatchGold(packed, gold),
    )
    member = np.array([m for pool in pools for m, n in enumerate(pool.sizes) for _ in range(n)])
    tried: dict[VoteWeights, float] = {}
    matches: dict[tuple[int, tuple[Phrase, ...]], Match] = {}

    def f1(votes: VoteWeights) -> float:
        if votes not in tried:
            logs = packed.parser_scores + np.log(np.maximum(votes.weights, 1e-12))[member]
            total = Match()
            for sentence, fused in enumerate(
                combination.trees(logs, votes.vote_weight, votes.threshold)
            ):
                tree = fused.tree if fused else SpanTree()
                key = sentence, tuple(tree.phrases)
                matches[key] = matches.get(key) or truth.brackets(sentence, tree)
                total = total.plus(matches[key])
            tried[votes] = total.f_score or 0.0
        return tried[votes]

    best = start
    for factor in _ROUNDS:
        for place in range(len(best.weights)):
            before, own, after = (
                best.weights[:place],
                best.weights[place],
                best.weights[place + 1 :],
            )
            moved = [(*before, own * step, *after) for step in (1, factor, 1 / factor)]
            best = max((best._replace(weights=weights) for weights in moved), key=f1)
        best = max((best._replace(threshold=t) for t in (best.threshold, *_THRESHOLDS)), key=f1)
    return best, f1(best)
