"""From a scorer's scores to a choice for each sentence."""

from dataclasses import dataclass

import numpy as np

from ..batch.arrays import Floats
from ..evaluation.metrics import METRICS
from ..events.items import posterior
from ..scoring.contents import Fusion
from ..scoring.encoder.component import Encoder
from ..scoring.lists.features import ListFeatures
from ..scoring.model import Model
from ..scoring.scorers import BatchScorer, Scorers, Scores
from ..trees.errors import ScorerError
from .choice import Choice
from .fusion import Ballot

AIMS = (*METRICS, "none")
"""What a fitted scorer minimises its risk for. With `none` it takes the highest score."""
UNFITTED_SHARPNESS = 0.5
"""What turns the scores of a scorer that was not fitted into log-probabilities, for fusion."""


def check_scorer(name: str, model: Model | None, aim: str = "f1") -> None:
    """Refuse an unknown aim, and a built-in scorer that the model cannot serve."""
    if aim not in AIMS:
        raise ScorerError(f"cannot aim at {aim!r}; choose one of {', '.join(AIMS)}")
    Scorers(model).recipe(name)


@dataclass(frozen=True)
class Decision:
    """Each candidate's scores and `merit`, and each sentence's choice."""

    scores: Scores
    merit: Floats
    choices: list[Choice]


def decode(
    batch: BatchScorer, scorer: str, k: int | None = None, aim: str = "f1", fuse: bool = False
) -> Decision:
    """The highest merit among each list's first `k` wins. That is the score, or for a fitted
    scorer the expected F-score against the list (minimum Bayes risk). With `fuse`, a tree is
    built instead."""
    tables, scores, recipe = batch.tables, batch.scores(scorer, k), batch.scorers.recipe(scorer)
    merit = -tables.candidate_rank.astype(float) if scorer == "parser" else scores.total
    if recipe and recipe.sharpness is not None and aim != "none" and tables.candidates:
        merit = batch.events.items(aim).gains(posterior(tables, recipe.sharpness * scores.total, k))
    if not (fuse and tables.candidates):
        ranks = tables.best(merit, k).tolist()
        return Decision(scores, merit, list(map(Choice.from_record, ranks)))
    ballot, shares, settings = fusing(batch, scorer, k)
    trees = ballot.fuse(shares, settings)
    choices = [
        Choice(rank) if rank >= 0 else Choice(built=tree.text if tree else None)
        for tree, rank in zip(trees, ballot.ranks(trees, k).tolist(), strict=True)
    ]
    return Decision(scores, merit, choices)


def fusing(batch: BatchScorer, scorer: str, k: int | None) -> tuple[Ballot, Floats, Fusion]:
    """What a scorer fuses: the ballot, each candidate's share of its list, and the settings."""
    tables, recipe, total = (
        batch.tables,
        batch.scorers.recipe(scorer),
        batch.scores(scorer, k).total,
    )
    if scorer == "parser":
        total = ListFeatures(typical_gap=1.0).margins(tables)
    sharpness = UNFITTED_SHARPNESS if recipe is None else recipe.sharpness or UNFITTED_SHARPNESS
    # A plug-in may give infinities, whose differences would be no numbers.
    shares = posterior(tables, sharpness * np.clip(total, -1e300, 1e300), k)
    ballot = Ballot(batch.events, recipe.component(Encoder) if recipe else None)
    return ballot, shares, (recipe and recipe.fusion) or Fusion()
