"""The evaluator's job."""

from typing import TYPE_CHECKING, Any

import orjson

from tds.decoding.choice import Choice
from tds.evaluation.metrics import Counts

from ..protocol.messages import Batch, Ranking, Result
from ..protocol.plan import Plan
from ..protocol.task import Task

if TYPE_CHECKING:
    from tds.batch.tables import Tables


def run(task: Task) -> Result:
    """The chosen trees as the parser wrote them, and with gold the counts of every system."""
    ranking, batch, plan = task.message(Ranking), task.batch(), task.plan
    trees = list(map(Choice.tree, ranking.picks[0], batch.lists))
    counts = _counts(ranking.tables, ranking.picks, batch, plan) if ranking.tables else []
    return Result(
        trees,
        batch.candidates,
        ranking.scale,
        [sum(system, Counts()).to_row() for system in counts],
        [[each.to_row() for each in system] for system in counts] if plan.by_sentence else [],
        _ranked_lines(ranking, batch) if plan.ranked else [],
    )


def _counts(
    tables: "Tables", picks: list[list[Choice]], batch: Batch, plan: Plan
) -> list[list[Counts]]:
    from tds.evaluation.gold import BatchGold

    gold = BatchGold(tables, batch.gold)
    f_scores = gold.f_scores()
    oracles = (map(Choice.from_record, tables.best(f_scores, k).tolist()) for k in (1, *plan.ks))
    return [
        [gold.counts(sentence, choice.to_record()) for sentence, choice in enumerate(row)]
        for row in (*picks, *oracles)
    ]


def _ranked_lines(ranking: Ranking, batch: Batch) -> list[str]:
    """Each list as a line of our own k-best format, with the chosen candidate first."""
    lines, row = [], 0
    for kbest in batch.lists:
        candidates: list[dict[str, Any]] = []
        for rank, tree in enumerate(kbest.trees):
            numbers = {name: column[row + rank] for name, column in ranking.scores.items()}
            score = kbest.scores and kbest.scores[rank]
            candidates.append({
                "tree": tree,
                "score": score if not score or score - score == 0 else str(score),
                "parser_rank": rank + 1,
                "merit": numbers.pop("merit"),
                "total": None if (total := numbers.pop("total")) == "nan" else total,
                "factors": numbers,
            })  # fmt: skip
        row += len(candidates)
        candidates.sort(key=lambda candidate: float(candidate["merit"]), reverse=True)
        lines.append(orjson.dumps({"id": kbest.id, "candidates": candidates}).decode())
    return lines
