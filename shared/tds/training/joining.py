"""Fitting the few weights that join components, on lists that none of the components has seen.

The weights are pulled towards a start, as hard as does best in five-fold cross-validation. The
sharpness, the settings of fusion and the held-out F1 come from those same out-of-fold scores.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import product

import numpy as np
from scipy.optimize import minimize

from ..batch.arrays import Floats, Mask, offsets
from ..decoding.fusion import Ballot
from ..evaluation.gold import BatchGold
from ..evaluation.metrics import Match
from ..events.families import BatchEvents
from ..events.items import posterior
from ..scoring.component import Component
from ..scoring.contents import Fusion, Recipe
from ..scoring.encoder.component import Encoder
from .fitting import Settings
from .folds import FOLDS, FoldBatch
from .held_lists import SHARPNESS, HeldLists, Parts

_PULLS = (3000.0, 300.0, 30.0, 3.0)
_MIXES = (0.3, 0.5, 0.7, 0.85)
_THRESHOLDS = (0.35, 0.4, 0.45, 0.5)
_OBJECTIVE = Settings(penalty=0)


class Joiner:
    """Gathers some lists, with their candidates' parts."""

    def __init__(self) -> None:
        self.held = HeldLists()
        self.parts: list[Parts] = []
        self._batches: list[tuple[BatchEvents, BatchGold]] = []

    def observe(self, part: FoldBatch, batch: BatchEvents, components: Sequence[Component]) -> None:
        """Take in some lists, as these components score them."""
        found: Parts = {}
        for component in components:
            for name, values in component.score(batch, component.parts, None).items():
                relative = component.against_first_best
                found[name] = values - (batch.tables.of_first_best(values) if relative else 0)
        self.held.observe(part, batch)
        self.parts.append(found)
        self._batches.append((batch, part.truth))

    def add_parts(self, parts: Parts) -> None:
        """Put in parts that were scored elsewhere, for lists whose last ones are these."""
        for name, values in parts.items():
            for own, each in zip(self.parts, self._by_batch(values), strict=True):
                own[name] = each

    def _by_batch(self, values: Floats) -> list[Floats]:
        bounds = np.cumsum([each.tables.candidates for each in self.held.batches])
        return np.split(values[-bounds[-1] :], bounds[:-1])

    def join(self, start: Recipe) -> tuple[Recipe, dict[str, float]]:
        """The recipe with new weights and settings, and a record of how it does."""
        problem = _Problem(self.held, self.parts, start.weights)
        trials = {pull: self._by_batch(problem.out_of_fold(pull)) for pull in _PULLS}
        f1 = {(p, s): self.held.f1(trials[p], s) for p, s in product(trials, SHARPNESS)}
        pull, sharpness = max(f1, key=f1.__getitem__)
        weights = dict(zip(start.weights, problem.fit(pull).tolist(), strict=True))
        fusion, fused = self._fusion(trials[pull], sharpness, start.component(Encoder))
        return replace(start, weights=weights, sharpness=sharpness, fusion=fusion), {
            "joined_lists": len(problem.sizes),
            "pull": pull,
            "sharpness": sharpness,
            "held_out_first_best_f1": self.held.first_best_f1(),
            "held_out_f1": f1[pull, sharpness],
            "held_out_fused_f1": fused,
        }

    def _fusion(
        self, scores: Sequence[Floats], sharpness: float, encoder: Encoder | None
    ) -> tuple[Fusion, float]:
        """The mix is picked first, and then the threshold."""
        ballots = [Ballot(batch, encoder) for batch, _ in self._batches]
        tried: dict[Fusion, float] = {}

        def f1(settings: Fusion) -> float:
            if settings not in tried:
                total = Match()
                for ballot, (batch, gold), each in zip(ballots, self._batches, scores, strict=True):
                    trees = ballot.fuse(posterior(batch.tables, sharpness * each), settings)
                    for sentence, tree in enumerate(trees):
                        total = total.plus(gold.brackets(sentence, tree.text if tree else "(())"))
                tried[settings] = total.f_score or 0.0
            return tried[settings]

        mixed = max((Fusion(mix) for mix in (_MIXES if encoder else (0.0,))), key=f1)
        best = max((mixed._replace(threshold=threshold) for threshold in _THRESHOLDS), key=f1)
        return best, f1(best)


class _Problem:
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
