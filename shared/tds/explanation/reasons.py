"""Why one candidate scored above another: each event and feature in which the two differ."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..batch.arrays import Floats
from ..batch.tables import Tables
from ..events.columns import Events
from ..formats.kbest.lists import KBestList
from ..scoring.model import Model
from ..scoring.scorers import BUILT_IN, GENERATIVE_SCORERS, BatchScorer, Scorers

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
    scores = batch.scores(scorer, None, aim)
    rank = int(tables.best(scores.merit)[0])
    contrast = np.zeros(tables.candidates)
    contrast[rank] += 1
    contrast[0] -= 1
    reasons: list[Reason] = []
    if rank and scorer not in BUILT_IN:
        lead = float(scores.total[rank] - scores.total[0])
        reasons.append(Reason(scorer, "the plug-in's score", "", "both", lead))
    elif rank and scorers.model:
        model = scorers.model
        weights = dict.fromkeys(GENERATIVE_SCORERS.get(scorer, ()), 1.0)
        if scorer == "tuned" and model._tuned:
            weights = model._tuned.dense
            reasons += _features(model, batch, contrast)
        reasons += _events(model, batch, contrast, weights)
        explained = {reason.part for reason in reasons}
        reasons += [
            Reason(name, f"the dense feature '{name}'", "", "both", float(part @ contrast))
            for name, part in scores.parts.items()
            if name not in explained
        ]
    pair = [0, rank]
    totals, merits = (tuple(column[pair].tolist()) for column in (scores.total, scores.merit))
    return Explanation(tables, rank, totals, merits, _merged(reasons))


def _events(
    model: Model, batch: BatchScorer, contrast: Floats, weights: dict[str, float]
) -> Iterator[Reason]:
    for distribution in model._generative.distributions:
        step = distribution.step
        if step.factor in weights:
            events = batch.events[step.family]
            values = weights[step.factor] * distribution.log_probabilities(events)
            form = f"{step.name}: ", step.outcome, " given ", step.contexts[0]
            yield from _reasons(batch, events, values, contrast, step.factor, form)


def _features(model: Model, batch: BatchScorer, contrast: Floats) -> Iterator[Reason]:
    assert model._tuned is not None
    network = model._tuned.network
    for family, scores in (network.judge(batch.events) if network else {}).items():
        form = f"the network on {family}: ", "claim from.word to.word"
        values = model._tuned.dense[family] * scores
        yield from _reasons(batch, batch.events[family], values, contrast, family, form)
    for weights in model._tuned.sparse:
        group, family, _, columns = weights.template
        events = batch.events[family]
        form = f"{family}: ", columns
        yield from _reasons(batch, events, weights.of(events), contrast, f"{group} features", form)


def _reasons(
    batch: BatchScorer,
    events: Events,
    values: Floats,
    contrast: Floats,
    part: str,
    form: tuple[str, ...],
) -> Iterator[Reason]:
    """`form` alternates plain text with lists of the columns to show."""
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
