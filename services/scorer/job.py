"""The scorer's job."""

import math

from tds.decoding.decode import Decision, decode
from tds.scoring.scorers import BatchScorer

from ..protocol.messages import Converted, Ranking
from ..protocol.task import Task


def run(task: Task) -> Ranking:
    """Choose a tree for each sentence, for each scorer and k of the plan."""
    plan, tables = task.plan, task.message(Converted).tables
    batch = BatchScorer(tables, task.scorers())
    decisions = [decode(batch, scorer, k, plan.aim) for scorer, k in plan.choices]
    return Ranking(
        [decision.choices for decision in decisions],
        batch.scale_counts(plan.scorers),
        _columns(decisions[0]) if plan.ranked else {},
        tables if plan.gold else None,
        tables.candidates,
    )


def _columns(decision: Decision) -> dict[str, list[float | str]]:
    columns = {"merit": decision.merit, "total": decision.scores.total, **decision.scores.parts}
    return {
        name: [value if math.isfinite(value) else str(value) for value in column.tolist()]
        for name, column in columns.items()
    }
