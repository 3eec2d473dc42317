"""From a scorer's scores to a choice for each sentence."""

from dataclasses import dataclass

from ..batch.arrays import Floats
from ..evaluation.metrics import METRICS
from ..events.items import posterior
from ..scoring.model import Model
from ..scoring.scorers import BatchScorer, Scorers, Scores
from ..trees.errors import ScorerError
from .choice import Choice

AIMS = (*METRICS, "none")
"""What a fitted scorer minimises its risk for. With `none` it takes the highest score."""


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


def decode(batch: BatchScorer, scorer: str, k: int | None = None, aim: str = "f1") -> Decision:
    """The highest merit among each list's first `k` wins. That is the score, or for a fitted
    scorer the expected F-score against the list (minimum Bayes risk)."""
    tables, scores, recipe = batch.tables, batch.scores(scorer, k), batch.scorers.recipe(scorer)
    merit = -tables.candidate_rank.astype(float) if scorer == "parser" else scores.total
    if recipe and recipe.sharpness is not None and aim != "none" and tables.candidates:
        merit = batch.events.items(aim).gains(posterior(tables, recipe.sharpness * scores.total, k))
    return Decision(scores, merit, list(map(Choice.from_record, tables.best(merit, k).tolist())))
