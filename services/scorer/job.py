"""The scorer's job."""

import math
from collections import Counter

from tds.batch.tables import Tables
from tds.decoding.choice import Choice
from tds.decoding.combining import combine
from tds.decoding.confidence import confidences
from tds.decoding.decode import Decision, decode
from tds.events.families import NO_WORDS, BatchEvents
from tds.formats.kbest.lists import KBestList
from tds.scoring.checks import check_batch, seen_tallies
from tds.scoring.encoder.beliefs import read_beliefs
from tds.scoring.encoder.component import Encoder
from tds.scoring.scorers import BatchScorer

from ..protocol.messages import Converted, Ranking
from ..protocol.task import Task


def run(task: Task) -> Ranking:
    """Choose a tree for each sentence, in each way of the plan."""
    plan, converted = task.plan, task.message(Converted)
    checked = check_batch(
        converted.tables, task.scorers(), plan.scorers, lambda: task.batch().lists
    )
    batch, tables = checked.batch, checked.batch.tables
    seen = seen_tallies(tables, batch.scorers, plan.scorers) if plan.gold else Counter[str]()
    if converted.beliefs:
        batch.events.notes[Encoder.kind] = read_beliefs(converted.beliefs)
    if plan.members:
        decisions = [combine(batch, plan.scorers[0], plan.say, plan.threshold)]
    else:
        decisions = [decode(batch, name, k, plan.aim, fused) for name, k, fused in plan.choices]
    return Ranking(
        [decision.choices for decision in decisions],
        batch.scale_counts([] if plan.members else plan.scorers),
        _columns(decisions[0]) if plan.ranked else {},
        tables if plan.gold or plan.is_text else None,
        tables.candidates,
        _confidences(batch, decisions[0].choices)
        if converted.beliefs and plan.to != "trees"
        else [],
        dict(checked.tallies + seen),
        list(checked.tags.items()),
    )


def _confidences(batch: BatchScorer, choices: list[Choice]) -> list[float]:
    tables = batch.tables
    trees = [
        [choice.built or tables.tree(first + (choice.rank or 0))] if choice != Choice() else []
        for first, choice in zip(tables.first_candidate.tolist(), choices, strict=False)
    ]
    chosen = BatchEvents(
        Tables.from_lists(KBestList(t, None, [0] * len(t)) for t in trees), NO_WORDS
    )
    chosen.notes[Encoder.kind] = batch.events.notes[Encoder.kind]
    found = iter(confidences(chosen, batch.scorers.encoder()).round(4).tolist())
    return [next(found) if tree else 0.0 for tree in trees]


def _columns(decision: Decision) -> dict[str, list[float | str]]:
    columns = {"merit": decision.merit, "total": decision.scores.total, **decision.scores.parts}
    return {
        name: [value if math.isfinite(value) else str(value) for value in column.tolist()]
        for name, column in columns.items()
    }
