"""Comparing groups of documents."""

import math
from array import array
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import chain, groupby
from typing import Any

from tds.core.errors import InputError

from .answers import Answer, rows_of
from .kinds import Extract, Listing
from .row_tests import passing
from .rows import FACT, HOLDING, Row, grouping_by, holding, no_such_field

PER = {"words": "count/thousands", "sentence": "count/sentences"}
"""What a rate of matches may be counted against."""
_A_FACT = {HOLDING: FACT, "status": "asserted", "negated": False} | dict.fromkeys(
    ["modal", "duty", "tense"]
)
OF_AN_INTERVAL = ("low", "high")
OF_A_DIFFERENCE = ("difference", "difference_low", "difference_high", "effect_size", "p")


def counted(
    answers: Iterable[Answer], count: Callable[[Answer], Mapping[str, float]], by: str | None
) -> Iterator[tuple[Answer, Counter[str]]]:
    """Each document's first answer, and its sums. Where groups are `by` page, a page stands for a
    document."""
    for _, own in groupby(answers, lambda answer: (answer.document, by == "page" and answer.page)):
        first, counts = next(own), Counter[str]()
        for answer in chain([first], own):
            counts.update(count(answer))
        yield first, counts


class Groups:
    """The documents with each value of a field, in the order of the values' first use. `ratios` has
    each measure as two of the counts, such as `W/S`."""

    def __init__(
        self, documents: Iterable[tuple[Answer, Counter[str]]], by: str, ratios: Mapping[str, str]
    ) -> None:
        self._ratios = {name: ratio.split("/") for name, ratio in ratios.items()}
        self._names = sorted({*chain(*self._ratios.values())})
        self._rows: dict[object, array[float]] = {}
        self.sums: dict[object, Counter[str]] = {}
        first_row, taken = Row(), [by.removeprefix("meta.")] * by.startswith("meta.")
        group_of = grouping_by(by)
        for answer, counts in documents:
            row = answer.fields(taken) | ({"page": answer.page} if answer.page else {})
            value, first_row = group_of(row), first_row or row
            self.sums.setdefault(value, Counter()).update(counts, documents=1)
            self._rows.setdefault(value, array("d")).extend(counts[name] for name in self._names)
        if list(self.sums) == [None] and by not in first_row:
            raise InputError(f"{no_such_field(by, first_row)}. To tally rows, give --count")

    def estimates(self) -> Iterator[tuple[dict[str, Row], str | None]]:
        """For each group: each measure's interval, and for the second of two its difference from
        the first; and a note if it has too few documents for that."""
        import numpy as np

        from .intervals import FEWEST_DOCUMENTS, Ratios, differences, interval, resampled

        ratios = Ratios(*([self._names.index(r[n]) for r in self._ratios.values()] for n in (0, 1)))
        groups = [np.reshape(own, (-1, len(self._names))) for own in self._rows.values()]
        titles, samples = OF_AN_INTERVAL + OF_A_DIFFERENCE * (len(groups) == 2), list[Any]()
        note = f"too few documents for an interval or a test: under {FEWEST_DOCUMENTS}"
        for seed, counts in enumerate(groups):
            found = np.full((len(self._ratios), len(titles)), np.nan)
            if is_enough := len(counts) >= FEWEST_DOCUMENTS:
                samples = [*samples[-1:], resampled(counts, ratios, seed)]
                found[:, :2] = list(map(interval, samples[-1].T))
            if len(groups) == len(samples) == 2:
                found[:, 2:] = differences(groups, samples, ratios)
            rows = (dict(zip(titles, map(_rounded, row), strict=True)) for row in found.tolist())
            yield dict(zip(self._ratios, rows, strict=True)), None if is_enough else note


def _rounded(value: float) -> float | None:
    return None if math.isnan(value) else round(value, 4)


def title(by: str, taken: Sequence[str]) -> str:
    """That of the groups' column."""
    return f"meta.{by}" if by in (*taken, "documents", "note") else by


def _rates(answers: Iterable[Answer], by: str, per: str, only_facts: bool | None) -> Iterator[Row]:
    """For each group, also one with no match: its matches, and their rate per thousand words or per
    sentence. Propositions that are no facts are counted apart, and `only_facts` leaves them out."""
    if per not in PER:
        raise InputError(f"a rate is per {' or '.join(PER)}")

    def count(answer: Answer) -> dict[str, float]:
        size = {"words": answer.words, "thousands": answer.words / 1000}
        others = (
            sum([holding(row) != FACT for row in answer.found]) if only_facts is not None else 0
        )
        sentences = int(answer.words > 0) if answer.sentences is None else answer.sentences
        return size | {
            "count": len(answer.found) - others * bool(only_facts),
            "no_facts": others,
            "sentences": sentences,
        }

    groups = Groups(counted(answers, count, by), by, {"rate": PER[per]})
    if not groups.sums:
        raise InputError("no sentence is left to put in a group")
    sizes = ("sentences", "words", "count", *["no_facts"] * (only_facts is not None))
    name = title(by, (*sizes, "rate", *OF_AN_INTERVAL, *OF_A_DIFFERENCE))
    for (value, sums), (found, note) in zip(groups.sums.items(), groups.estimates(), strict=True):
        below = sums[PER[per].partition("/")[2]]
        row = {name: value} | {each: sums[each] for each in ("documents", *sizes)}
        rate = round(sums["count"] / below, 4) if below else None
        yield row | {"rate": rate, **found["rate"], "note": note}


def _tally(answers: Iterable[Answer], names: list[str], question: Listing) -> list[Row]:
    """How many rows have each combination of some fields' values, the commonest first. Propositions
    that are held differently are never added up: unless all are facts, a column tells them
    apart."""
    is_added = isinstance(question, Extract) and HOLDING not in names
    every = [*names, HOLDING] if is_added else names
    counts, first, groupings = Counter[tuple[object, ...]](), Row(), list(map(grouping_by, every))
    taken = {*question.tested_columns, *question.columns}
    unknown = {*every} - taken
    are_own, unknown = not unknown, unknown - {"file", "folder"}
    for answer in answers:
        rows = answer.found if are_own else list(rows_of([answer], taken))
        counts.update(zip(*[map(group_of, rows) for group_of in groupings], strict=True))
        if unknown:
            fields = answer.place(taken)
            unknown, first = unknown - {*fields}, first or fields
    if unknown and first:
        raise no_such_field(min(unknown), first | dict.fromkeys(question.columns))
    shown = names if is_added and all(values[-1] == FACT for values in counts) else every
    titles = [f"meta.{name}" if name == "count" else name for name in shown]
    return [dict(zip(titles, own, strict=False), count=n) for own, n in counts.most_common()]


def counts(question: Listing, answers: Iterator[Answer]) -> Iterator[Row]:
    """Its table. A rate of propositions is that of facts, unless a test lets no fact pass."""
    if tests := question.tests:
        answers = passing(answers, tests, question.tested_columns)
    if question.by:
        facts = [dict(_A_FACT, tense=tense) for tense in ("past", "present")]
        asks_for_others = any(t.name in _A_FACT and not any(map(t, facts)) for t in tests)
        only_facts = not asks_for_others if isinstance(question, Extract) else None
        return _rates(answers, question.by, question.per or "words", only_facts)
    if question.count:
        return iter(_tally(answers, question.counted, question))
    return rows_of(answers, question.tested_columns)
