"""Fitting a few weights exactly, with cross-validation."""

from collections.abc import Mapping, Sequence

import numpy as np
from scipy.optimize import minimize

from ..batch.arrays import Floats, Mask, offsets
from .fitting import Settings
from .folds import FOLDS
from .held_lists import HeldLists, Parts

_OBJECTIVE = Settings(penalty=0)


class FewWeights:
    """The objective of `fitting`, over few enough columns to be solved exactly. Each column is
    scaled by its spread within lists, so that one pull suits all."""

    def __init__(self, held: HeldLists, parts: Sequence[Parts], start: Mapping[str, float]) -> None:
        self.sizes = np.concatenate([each.tables.sentence_candidates for each in held.batches])
        columns = np.column_stack([np.concatenate([p[name] for p in parts]) for name in start])
        means = np.add.reduceat(columns, offsets(self.sizes)[:-1]) / self.sizes[:, None]
        columns -= np.repeat(means, self.sizes, axis=0)
        self._spread = np.maximum(columns.std(axis=0), 1e-6)
        self._columns, self._start = columns / self._spread, np.array([*start.values()])
        self._errors = np.concatenate([each.size - 2.0 * each.matched for each in held.batches])

    def fit(self, pull: float, lists: Mask | None = None) -> Floats:
        """The weights for some of the lists, or for all."""
        lists = self.sizes > 0 if lists is None else lists
        sizes, rows = self.sizes[lists], np.repeat(lists, self.sizes)
        columns, errors, starts = self._columns[rows], self._errors[rows], offsets(sizes)[:-1]

        def log_shares(scores: Floats) -> Floats:
            logs: Floats = scores - np.repeat(np.maximum.reduceat(scores, starts), sizes)
            logs -= np.repeat(np.log(np.add.reduceat(np.exp(logs), starts)), sizes)
            return logs

        target, start = np.exp(log_shares(-_OBJECTIVE.focus * errors)), self._start * self._spread

        def loss(weights: Floats) -> tuple[float, Floats]:
            logs, moved = (
                log_shares(columns @ weights + _OBJECTIVE.margin * errors),
                weights - start,
            )
            gradient = (np.exp(logs) - target) @ columns + pull * moved
            return float(pull * moved @ moved / 2 - target @ logs), gradient

        found: Floats = minimize(loss, start, jac=True, method="L-BFGS-B", tol=1e-7).x
        found /= self._spread
        return found

    def out_of_fold(self, pull: float) -> Floats:
        """Each candidate's score under weights that were fitted without its list."""
        fold = np.arange(len(self.sizes)) * FOLDS // len(self.sizes)
        scores = np.zeros(len(self._errors))
        for each in np.unique(fold):
            rows, others = np.repeat(fold == each, self.sizes), fold != each
            weights = self.fit(pull, others) if others.any() else self._start
            scores[rows] = self._columns[rows] @ (weights * self._spread)
        return scores
