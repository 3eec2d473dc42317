"""Stacking whole components: scoring a dev set with them, and fitting weights and fusion."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from tds.evaluation.gold import BatchGold
from tds.evaluation.metrics import Match
from tds.formats.kbest.lists import in_batches
from tds.ranking.decoding.fusion import SpanPosteriors
from tds.ranking.events.families import BatchEvents
from tds.ranking.events.items import posterior
from tds.ranking.scoring.component import Component
from tds.ranking.scoring.contents import Fusion, LinearModel
from tds.ranking.scoring.encoder.component import Encoder
from tds.ranking.scoring.generative.factors import Generative
from tds.syntax.span_tree import SpanTree

from ..generative.folds import LISTS_A_BATCH, FoldBatch, TuningExample
from ..progress import Progress
from .dev_set import DevSet, FeatureValues, OutOfFoldScores, joined
from .objective import Stacked, stack

_MIXES = (0.3, 0.5, 0.7, 0.85)
_THRESHOLDS = (0.35, 0.4, 0.45, 0.5)


class Stacker:
    """Gathers some lists, with their candidates' features."""

    def __init__(self) -> None:
        self.dev = DevSet()
        self._features: list[FeatureValues] = []
        self._batches: list[tuple[BatchEvents, BatchGold]] = []

    @classmethod
    def of_lists(
        cls,
        examples: Sequence[TuningExample],
        generative: Generative,
        components: Sequence[Component],
        progress: Progress,
    ) -> "Stacker":
        """Of another parser's lists."""
        stacker = cls()
        for number, group in enumerate(in_batches(examples, LISTS_A_BATCH)):
            progress.step("Scoring the lists", number * LISTS_A_BATCH, len(examples))
            lists, gold = zip(*group, strict=True)
            stacker.observe(FoldBatch(0, generative, lists, gold), components)
        return stacker

    def observe(self, fold_batch: FoldBatch, components: Sequence[Component]) -> None:
        """Take in some lists, as these components score them."""
        batch, found = fold_batch.events, FeatureValues()
        for component in components:
            for name, values in component.score(batch, component.features, None).items():
                relative = component.against_first_best
                found[name] = values - (batch.packed.of_first_best(values) if relative else 0)
        self.dev.observe(fold_batch)
        self._features.append(found)
        self._batches.append((batch, fold_batch.truth))

    def fit(
        self, start: LinearModel, more: FeatureValues | None = None
    ) -> tuple[LinearModel, dict[str, float], OutOfFoldScores]:
        """The model with new weights and settings, and a record of how it does. `more` features
        were scored elsewhere, for lists whose last ones are these."""
        own = {name: np.concatenate(self.dev.by_batch(v)) for name, v in (more or {}).items()}
        stacked = stack(self.dev, joined(self._features) | own, start.weights)
        out_of_fold = stacked.out_of_fold
        fusion, fused = self._fusion(stacked, start.component(Encoder))
        record = {"joined_lists": out_of_fold.lists, **stacked.record, "held_out_fused_f1": fused}
        fitted = LinearModel(start.components, stacked.weights, stacked.inverse_temperature, fusion)
        return fitted, record, out_of_fold

    def _fusion(self, stacked: Stacked, encoder: Encoder | None) -> tuple[Fusion, float]:
        """The mix is picked first, and then the threshold."""
        scaled = (stacked.inverse_temperature * each for each in stacked.out_of_fold.scores)
        batches = [
            (SpanPosteriors(batch, encoder), posterior(batch.packed, scores), gold)
            for (batch, gold), scores in zip(self._batches, scaled, strict=True)
        ]

        @cache
        def f1(settings: Fusion) -> float:
            total = Match()
            for posteriors, shares, gold in batches:
                for sentence, fused in enumerate(posteriors.fuse(shares, settings)):
                    total = total.plus(gold.brackets(sentence, fused.tree if fused else SpanTree()))
            return total.f_score or 0.0

        mixed = max((Fusion(mix) for mix in (_MIXES if encoder else (0.0,))), key=f1)
        best = max((mixed._replace(threshold=threshold) for threshold in _THRESHOLDS), key=f1)
        return best, f1(best)
