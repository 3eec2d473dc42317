"""Why one candidate scored above another: each event and feature in which the two differ."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..batch.arrays import Floats
from ..batch.tables import Tables
from ..decoding.decode import decode
from ..formats.kbest.lists import KBestList
from ..scoring.component import Evidence
from ..scoring.scorers import BUILT_IN, BatchScorer, Scorers

_NEGLIGIBLE = 1e-9


@dataclass(frozen=True)
class Reason:
    """Something that adds `difference` to our candidate's lead. `side` says which one has it."""

    part: str
    description: str
    word: str
    side: str
    difference: float


@dataclass(frozen=True)
class Explanation:
    """The choice in one list, against the first-best. The reasons add up to `difference`."""

    tables: Tables
    rank: int
    totals: tuple[float, float]
    merits: tuple[float, float]
    reasons: list[Reason]

    @property
    def difference(self) -> float:
        """Our candidate's score less the first-best's."""
        return self.totals[1] - self.totals[0] if self.rank else 0.0

    @property
    def parts(self) -> dict[str, float]:
        """The reasons summed by factor or group of features."""
        sums: defaultdict[str, float] = defaultdict(float)
        for reason in self.reasons:
            sums[reason.part] += reason.difference
        return dict(sorted(sums.items(), key=lambda item: -abs(item[1])))


def explain(kbest: KBestList, scorers: Scorers, scorer: str, aim: str) -> Explanation:
    """Score one list that has candidates, and account for the choice."""
    tables = Tables.from_lists([kbest])
    batch = BatchScorer(tables, scorers, naming=True)
    decision = decode(batch, scorer, None, aim)
    scores, rank = decision.scores, int(tables.best(decision.merit)[0])
    contrast = np.zeros(tables.candidates)
    contrast[rank] += 1
    contrast[0] -= 1
    reasons: list[Reason] = []
    if rank and scorer not in BUILT_IN:
        lead = float(scores.total[rank] - scores.total[0])
        reasons.append(Reason(scorer, "the plug-in's score", "", "both", lead))
    elif rank and (recipe := scorers.recipe(scorer)):
        for component, parts in recipe.uses():
            for evidence in component.reasons(batch.events, parts):
                reasons += _reasons(batch, evidence, recipe.weights[evidence.part], contrast)
        explained = {reason.part for reason in reasons}
        reasons += [
            Reason(name, f"the dense feature '{name}'", "", "both", float(part @ contrast))
            for name, part in scores.parts.items()
            if name not in explained
        ]
    pair = [0, rank]
    totals, merits = (tuple(column[pair].tolist()) for column in (scores.total, decision.merit))
    return Explanation(tables, rank, totals, merits, _merged(reasons))


def _reasons(
    batch: BatchScorer, evidence: Evidence, weight: float, contrast: Floats
) -> Iterator[Reason]:
    part, form, events = evidence.part, evidence.form, batch.events[evidence.family]
    values = weight * evidence.values
    counts = events.counts(contrast)
    differing = np.flatnonzero(counts * values)
    columns = {name: events.column(name)[differing] for text in form[1::2] for name in text.split()}
    names, words = batch.events.view.names or {}, batch.events.tables.words
    for row, (event, position) in enumerate(
        zip(differing, events.position[differing], strict=True)
    ):
        shown = {name: names.get(int(keys[row]), keys[row]) for name, keys in columns.items()}
        description = "".join(
            ", ".join(f"{name} = {shown[name]}" for name in text.split()) if place % 2 else text
            for place, text in enumerate(form)
        )
        side = "ours" if counts[event] > 0 else "parser's"
        word = f"{position + 1} {words[position]}"
        yield Reason(part, description, word, side, float(counts[event] * values[event]))


def _merged(reasons: list[Reason]) -> list[Reason]:
    """Largest first. Events that differ only in columns which a step or template does not look at
    cancel out here."""
    merged: dict[tuple[str, str], list[Reason]] = defaultdict(list)
    for reason in reasons:
        merged[reason.part, reason.description].append(reason)
    kept = []
    for same in merged.values():
        total = sum(reason.difference for reason in same)
        if abs(total) > _NEGLIGIBLE:
            first = next(reason for reason in same if reason.difference * total > 0)
            kept.append(Reason(first.part, first.description, first.word, first.side, total))
    return sorted(kept, key=lambda reason: -abs(reason.difference))
