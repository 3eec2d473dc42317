"""Fitting the few weights that join components, on lists that none of the components has seen.

The weights are pulled towards a start, as hard as does best in five-fold cross-validation. The
sharpness, the settings of fusion and the held-out F1 come from those same out-of-fold scores.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import product

from ..batch.arrays import Floats
from ..decoding.fusion import Ballot
from ..evaluation.gold import BatchGold
from ..evaluation.metrics import Match
from ..events.families import BatchEvents
from ..events.items import posterior
from ..scoring.component import Component
from ..scoring.contents import Fusion, Recipe
from ..scoring.encoder.component import Encoder
from .few_weights import FewWeights
from .folds import FoldBatch
from .held_lists import SHARPNESS, HeldLists, Parts, Trial

_PULLS = (3000.0, 300.0, 30.0, 3.0)
_MIXES = (0.3, 0.5, 0.7, 0.85)
_THRESHOLDS = (0.35, 0.4, 0.45, 0.5)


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
            for own, each in zip(self.parts, self.held.by_batch(values), strict=True):
                own[name] = each

    def join(self, start: Recipe) -> tuple[Recipe, dict[str, float], Trial]:
        """The recipe with new weights and settings, and a record of how it does."""
        problem = FewWeights(self.held, self.parts, start.weights)
        trials = {pull: self.held.by_batch(problem.out_of_fold(pull)) for pull in _PULLS}
        f1 = {(p, s): self.held.f1(trials[p], s) for p, s in product(trials, SHARPNESS)}
        pull, sharpness = max(f1, key=f1.__getitem__)
        weights = dict(zip(start.weights, problem.fit(pull).tolist(), strict=True))
        fusion, fused = self._fusion(trials[pull], sharpness, start.component(Encoder))
        joined = replace(start, weights=weights, sharpness=sharpness, fusion=fusion)
        record = {
            "joined_lists": len(problem.sizes),
            "pull": pull,
            "sharpness": sharpness,
            "held_out_first_best_f1": self.held.first_best_f1(),
            "held_out_f1": f1[pull, sharpness],
            "held_out_fused_f1": fused,
        }
        return joined, record, Trial(self.held, trials[pull])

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
