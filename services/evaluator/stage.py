"""The evaluator as a plain function."""

from typing import TYPE_CHECKING, Any

import orjson

from tds.evaluation.metrics import Counts
from tds.formats.treebank import NO_PARSE

from ..protocol.messages import Batch, Ranking, Result
from ..protocol.plan import Plan

if TYPE_CHECKING:
    from tds.batch.tables import Tables


def evaluate_batch(ranking: Ranking, batch: Batch, plan: Plan) -> Result:
    """The chosen trees as the parser wrote them, and with gold the counts of every system."""
    chosen = zip(batch.lists, ranking.picks[0], strict=True)
    trees = [kbest.trees[rank] if rank >= 0 else NO_PARSE for kbest, rank in chosen]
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
    tables: "Tables", picks: list[list[int]], batch: Batch, plan: Plan
) -> list[list[Counts]]:
    from tds.evaluation.gold import BatchGold

    gold = BatchGold(tables, batch.gold)
    f_scores = gold.f_scores()
    ranks = [*picks, *(tables.best(f_scores, k).tolist() for k in (1, *plan.ks))]
    return [[gold.counts(sentence, rank) for sentence, rank in enumerate(row)] for row in ranks]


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
