"""Stacking whole components: scoring a dev set with them, and fitting weights and fusion."""

from collections.abc import Sequence

from ...batch.arrays import Floats
from ...decoding.fusion import SpanPosteriors
from ...evaluation.gold import BatchGold
from ...evaluation.metrics import Match
from ...events.families import BatchEvents
from ...events.items import posterior
from ...scoring.component import Component
from ...scoring.contents import Fusion, LinearModel
from ...scoring.encoder.component import Encoder
from ...trees.span_tree import SpanTree
from ..generative.folds import FoldBatch
from .dev_set import DevSet, FeatureValues, OutOfFoldScores
from .objective import stack

_MIXES = (0.3, 0.5, 0.7, 0.85)
_THRESHOLDS = (0.35, 0.4, 0.45, 0.5)


class Stacker:
    """Gathers some lists, with their candidates' features."""

    def __init__(self) -> None:
        self.dev = DevSet()
        self.features: list[FeatureValues] = []
        self._batches: list[tuple[BatchEvents, BatchGold]] = []

    def observe(
        self, fold_batch: FoldBatch, batch: BatchEvents, components: Sequence[Component]
    ) -> None:
        """Take in some lists, as these components score them."""
        found: FeatureValues = {}
        for component in components:
            for name, values in component.score(batch, component.features, None).items():
                relative = component.against_first_best
                found[name] = values - (batch.packed.of_first_best(values) if relative else 0)
        self.dev.observe(fold_batch, batch)
        self.features.append(found)
        self._batches.append((batch, fold_batch.truth))

    def add_features(self, features: FeatureValues) -> None:
        """Put in features that were scored elsewhere, for lists whose last ones are these."""
        for name, values in features.items():
            for own, each in zip(self.features, self.dev.by_batch(values), strict=True):
                own[name] = each

    def fit(self, start: LinearModel) -> tuple[LinearModel, dict[str, float], OutOfFoldScores]:
        """The model with new weights and settings, and a record of how it does."""
        stacked = stack(self.dev, self.features, start.weights)
        out_of_fold = stacked.out_of_fold
        fusion, fused = self._fusion(
            out_of_fold.scores, stacked.inverse_temperature, start.component(Encoder)
        )
        record = {"joined_lists": out_of_fold.lists, **stacked.record, "held_out_fused_f1": fused}
        fitted = LinearModel(start.components, stacked.weights, stacked.inverse_temperature, fusion)
        return fitted, record, out_of_fold

    def _fusion(
        self, scores: Sequence[Floats], inverse_temperature: float, encoder: Encoder | None
    ) -> tuple[Fusion, float]:
        """The mix is picked first, and then the threshold."""
        batch_posteriors = [SpanPosteriors(batch, encoder) for batch, _ in self._batches]
        tried: dict[Fusion, float] = {}

        def f1(settings: Fusion) -> float:
            if settings not in tried:
                total = Match()
                for posteriors, (batch, gold), each in zip(
                    batch_posteriors, self._batches, scores, strict=True
                ):
                    trees = posteriors.fuse(
                        posterior(batch.packed, inverse_temperature * each), settings
                    )
                    for sentence, fused in enumerate(trees):
                        tree = fused.tree if fused else SpanTree()
                        total = total.plus(gold.brackets(sentence, tree))
                tried[settings] = total.f_score or 0.0
            return tried[settings]

        mixed = max((Fusion(mix) for mix in (_MIXES if encoder else (0.0,))), key=f1)
        best = max((mixed._replace(threshold=threshold) for threshold in _THRESHOLDS), key=f1)
        return best, f1(best)
