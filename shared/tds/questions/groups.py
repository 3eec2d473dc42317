"""Comparing groups of documents."""

import math
from array import array
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import chain, groupby
from typing import Any

from tds.core.errors import InputError

from .answers import Answer
from .rows import Row, grouping_by, no_such_field

PER = {"words": "count/thousands", "sentence": "count/sentences"}
"""What a rate of matches may be counted against."""
OF_AN_INTERVAL = ("low", "high")
OF_A_DIFFERENCE = ("difference", "difference_low", "difference_high", "effect_size", "p")


def counted(
    answers: Iterable[Answer], count: Callable[[Answer], Mapping[str, float]]
) -> Iterator[tuple[Answer, Counter[str]]]:
    """Each document's first answer, and its sums."""
    for _, own in groupby(answers, lambda answer: answer.document):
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
            value, first_row = group_of(row := answer.fields(taken)), first_row or row
            self.sums.setdefault(value, Counter()).update(counts, documents=1)
            self._rows.setdefault(value, array("d")).extend(counts[name] for name in self._names)
        if list(self.sums) == [None] and by not in first_row:
            raise no_such_field(by, first_row)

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


def rates(answers: Iterable[Answer], by: str, per: str = "words") -> Iterator[Row]:
    """For each group, also one with no match: its matches, and their rate per thousand words or per
    sentence."""
    if per not in PER:
        raise InputError(f"a rate is per {' or '.join(PER)}")

    def count(answer: Answer) -> dict[str, float]:
        size = {"words": answer.words, "thousands": answer.words / 1000}
        return size | {"count": len(answer.found), "sentences": int(answer.words > 0)}

    groups = Groups(counted(answers, count), by, {"rate": PER[per]})
    if not groups.sums:
        raise InputError("no sentence is left to put in a group")
    sizes = ("sentences", "words", "count")
    name = title(by, (*sizes, "rate", *OF_AN_INTERVAL, *OF_A_DIFFERENCE))
    for (value, sums), (found, note) in zip(groups.sums.items(), groups.estimates(), strict=True):
        below = sums[PER[per].partition("/")[2]]
        row = {name: value} | {each: sums[each] for each in ("documents", *sizes)}
        rate = round(sums["count"] / below, 4) if below else None
        yield row | {"rate": rate, **found["rate"], "note": note}


def tally(rows: Iterable[Row], name: str) -> list[Row]:
    """How many rows have each value of a field, the commonest first."""
    counts, first, group_of = Counter[object](), Row(), grouping_by(name)
    for row in rows:
        counts[group_of(row)] += 1
        first = first or row
    if list(counts) == [None] and name not in first:
        raise no_such_field(name, first)
    title = f"meta.{name}" if name == "count" else name
    return [{title: value, "count": count} for value, count in counts.most_common()]
