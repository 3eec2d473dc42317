"""The scorer as a plain function."""

import math

from tds.batch.tables import Tables
from tds.scoring.scorers import BatchScorer, Scorers, Scores

from ..protocol.messages import Ranking
from ..protocol.plan import Plan


def score_batch(tables: Tables, plan: Plan, scorers: Scorers) -> Ranking:
    """Pick a candidate for each sentence, for each scorer and k of the plan."""
    batch = BatchScorer(tables, scorers)
    scores = [batch.scores(scorer, k, plan.aim) for scorer, k in plan.choices]
    picks = [
        tables.best(s.merit, k).tolist() for s, (_, k) in zip(scores, plan.choices, strict=True)
    ]
    scale = batch.scale_counts() if "tuned" in plan.scorers else [0, 0, 0]
    columns = _columns(scores[0]) if plan.ranked else {}
    return Ranking(picks, scale, columns, tables if plan.gold else None)


def _columns(scores: Scores) -> dict[str, list[float | str]]:
    columns = {"merit": scores.merit, "total": scores.total, **scores.parts}
    return {
        name: [value if math.isfinite(value) else str(value) for value in column.tolist()]
        for name, column in columns.items()
    }
