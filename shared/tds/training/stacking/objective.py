"""Fitting the few weights that add up some features, on a dev set that none of them has seen.

The weights are regularised towards a start, and five-fold cross-validation sets the strength. The
inverse temperature and the held-out F1 come from the same out-of-fold scores.
"""

from collections.abc import Mapping
from itertools import product
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

from tds.core.arrays import Floats, Mask, offsets

from ..generative.folds import FOLDS
from ..loglinear.adagrad import Hyperparameters
from .dev_set import INVERSE_TEMPERATURES, DevSet, FeatureValues, OutOfFoldScores

_OBJECTIVE = Hyperparameters(penalty=0)
_L2_STRENGTHS = (3000.0, 300.0, 30.0, 3.0)
_BASE = "the model so far"


class StackingObjective:
    """The log-linear model's objective, over few enough columns to be solved exactly. Each column
    is scaled by its spread within lists, so that one L2 strength suits all."""

    def __init__(self, dev: DevSet, features: FeatureValues, start: Mapping[str, float]) -> None:
        self.sizes = np.concatenate([each.packed.sentence_candidates for each in dev.batches])
        columns = np.column_stack([features[name] for name in start])
        means = np.add.reduceat(columns, offsets(self.sizes)[:-1]) / self.sizes[:, None]
        columns -= np.repeat(means, self.sizes, axis=0)
        self._spread = np.maximum(columns.std(axis=0), 1e-6)
        self._columns, self._start = columns / self._spread, np.array([*start.values()])
        self._errors = np.concatenate([each.size - 2.0 * each.matched for each in dev.batches])

    def fit(self, l2_strength: float, lists: Mask | None = None) -> Floats:
        """The weights for some of the lists, or for all."""
        lists = self.sizes > 0 if lists is None else lists
        sizes, rows = self.sizes[lists], np.repeat(lists, self.sizes)
        columns, errors, starts = self._columns[rows], self._errors[rows], offsets(sizes)[:-1]

        def log_shares(scores: Floats) -> Floats:
            logs: Floats = scores - np.repeat(np.maximum.reduceat(scores, starts), sizes)
            logs -= np.repeat(np.log(np.add.reduceat(np.exp(logs), starts)), sizes)
            return logs

        target = np.exp(log_shares(-_OBJECTIVE.target_sharpness * errors))
        start = self._start * self._spread

        def loss(weights: Floats) -> tuple[float, Floats]:
            logs = log_shares(columns @ weights + _OBJECTIVE.margin * errors)
            moved = weights - start
            gradient = (np.exp(logs) - target) @ columns + l2_strength * moved
            return float(l2_strength * moved @ moved / 2 - target @ logs), gradient

        found: Floats = minimize(loss, start, jac=True, method="L-BFGS-B", tol=1e-7).x
        found /= self._spread
        return found

    def out_of_fold(self, l2_strength: float) -> Floats:
        """Each candidate's score under weights that were fitted without its list."""
        fold = np.arange(len(self.sizes)) * FOLDS // len(self.sizes)
        scores = np.zeros(len(self._errors))
        for each in np.unique(fold):
            rows, others = np.repeat(fold == each, self.sizes), fold != each
            weights = self.fit(l2_strength, others) if others.any() else self._start
            scores[rows] = self._columns[rows] @ (weights * self._spread)
        return scores


class Stacked(NamedTuple):
    """Fitted weights, the settings that were picked, and the cross-validated `f1`."""

    weights: dict[str, float]
    l2_strength: float
    inverse_temperature: float
    f1: float
    out_of_fold: OutOfFoldScores

    @property
    def record(self) -> dict[str, float]:
        """For `Model.tuning`, under the keys that it has always had."""
        return {
            "pull": self.l2_strength,
            "sharpness": self.inverse_temperature,
            "held_out_first_best_f1": self.out_of_fold.dev.first_best_f1(),
            "held_out_f1": self.f1,
        }


def stack(dev: DevSet, features: FeatureValues, start: Mapping[str, float]) -> Stacked:
    """Fit a weight for each feature of `start`."""
    objective = StackingObjective(dev, features, start)
    scores = {l2: dev.by_batch(objective.out_of_fold(l2)) for l2 in _L2_STRENGTHS}
    f1 = {(l2, t): dev.f1(scores[l2], t) for l2, t in product(scores, INVERSE_TEMPERATURES)}
    best = max(f1, key=f1.__getitem__)
    weights = dict(zip(start, objective.fit(best[0]).tolist(), strict=True))
    return Stacked(weights, *best, f1[best], OutOfFoldScores(dev, scores[best[0]]))


def stack_onto(
    weights: Mapping[str, float],
    base: OutOfFoldScores,
    more: FeatureValues,
    start: Mapping[str, float],
) -> Stacked:
    """Add features to a model that has these `weights`, all of which change by one factor."""
    stacked = stack(base.dev, more | {_BASE: np.concatenate(base.scores)}, {_BASE: 1.0, **start})
    factor = stacked.weights.pop(_BASE)
    scaled = {feature: factor * weight for feature, weight in weights.items()}
    return stacked._replace(weights=scaled | stacked.weights)
