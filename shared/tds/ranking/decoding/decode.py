"""From a scorer's scores to a choice for each sentence."""

from dataclasses import dataclass

import numpy as np

from tds.core.arrays import Floats

from ..events.items import posterior
from ..scoring.contents import Fusion, LinearModel
from ..scoring.encoder.component import Encoder
from ..scoring.lists.features import ListFeatures
from ..scoring.scorers import BatchScorer, Scores
from .choice import Choice
from .fusion import SpanPosteriors

NO_MODEL = LinearModel((), {})
_INVERSE_TEMPERATURE = 0.5
"""What turns the scores of a scorer that was not fitted into log-probabilities, for fusion."""


@dataclass(frozen=True)
class Decision:
    """Each candidate's scores and `expected_gain`, and each sentence's choice."""

    scores: Scores
    expected_gain: Floats
    choices: list[Choice]


def decode(
    batch: BatchScorer, scorer: str, k: int | None = None, aim: str = "f1", fuse: bool = False
) -> Decision:
    """The highest expected gain among a list's first `k` wins. That is the score, or for a fitted
    scorer the expected F-score against the list (minimum Bayes risk). With `fuse`, a tree is
    built instead."""
    packed = batch.packed
    scores = batch.scores(scorer, k)
    linear_model = batch.scorers.linear_model(scorer)
    expected_gain = -packed.candidate_rank.astype(float) if scorer == "parser" else scores.total
    inverse_temperature = linear_model and linear_model.inverse_temperature
    if inverse_temperature and aim != "none" and packed.candidates:
        shares = posterior(packed, inverse_temperature * scores.total, k)
        expected_gain = batch.events.items(aim).gains(shares)
    if not (fuse and packed.candidates):
        ranks = packed.best(expected_gain, k).tolist()
        return Decision(scores, expected_gain, list(map(Choice.from_record, ranks)))
    posteriors, list_posteriors, settings = fusing(batch, scorer, k)
    trees = posteriors.fuse(list_posteriors, settings)
    choices = [
        Choice(rank) if rank >= 0 else Choice(built=fused.tree if fused else None)
        for fused, rank in zip(trees, posteriors.ranks(trees, k).tolist(), strict=True)
    ]
    return Decision(scores, expected_gain, choices)


def fusing(batch: BatchScorer, scorer: str, k: int | None) -> tuple[SpanPosteriors, Floats, Fusion]:
    """What a scorer fuses: span posteriors, each candidate's share of its list, and settings."""
    model, total = batch.scorers.linear_model(scorer) or NO_MODEL, batch.scores(scorer, k).total
    if scorer == "parser":
        total = ListFeatures(typical_gap=1.0).margins(batch.packed)
    posteriors = SpanPosteriors(batch.events, model.component(Encoder))
    return posteriors, shares_of(batch, model, total, k), model.fusion or Fusion()


def shares_of(batch: BatchScorer, model: LinearModel, total: Floats, k: int | None) -> Floats:
    """Each candidate's, of its list. A plug-in may give infinities, whose differences would be no
    numbers."""
    scale = model.inverse_temperature or _INVERSE_TEMPERATURE
    return posterior(batch.packed, scale * np.clip(total, -1e300, 1e300), k)
