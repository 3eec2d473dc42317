"""Syntactic complexity, by document or by a field."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, product, repeat

from tds.core.errors import notice
from tds.syntax.sentence import Sentence
from tds.syntax.structure import Structure
from tds.syntax.universal_tags import is_punctuation

from .answers import Answer
from .groups import OF_A_DIFFERENCE, OF_AN_INTERVAL, Groups, counted, title
from .l2sca import COUNTS, RATIOS, l2sca_counts
from .rows import Row

_OF_TDS = {
    "distance": "distances/links", "depth": "depths/S", "valency": "actants/verbs",
    "junctions/S": "junctions/S", "transferences/S": "transferences/S",
}  # fmt: skip
MEASURES = (*COUNTS, *RATIOS, "junctions", "transferences", *_OF_TDS)


def _tds_counts(structure: Structure) -> Counter[str]:
    """A conjunct after the first is linked to the first, and is as deep as its junction."""
    places = list(accumulate(not is_punctuation(tag) for tag in structure.tags))
    counts, heads = Counter(W=int(places[-1]), S=1), structure.head_words()
    depths = {id(structure.root): 1}
    for block in structure.blocks():
        depths |= {id(other): depths[id(block)] + 1 for other in block.dependents}
        depths |= {id(other): depths[id(block)] for other in block.conjuncts}
        for other in block.dependents + block.conjuncts[1:]:
            counts["distances"] += abs(places[heads[id(block)]] - places[heads[id(other)]])
            counts["links"] += 1
        counts["junctions"] += len(block.conjuncts) > 1
        counts["transferences"] += block.is_transferred and not block.is_junction
    frames = structure.frames()
    for block in structure.blocks():
        if not block.is_junction and (frame := frames.get(id(block))):
            counts.update(verbs=1, actants=bool(frame.subject) + len(frame.objects))
    counts["depths"] = max(depths.values())
    return counts


def counts_of(parse: Sentence) -> list[Row]:
    """A sentence's, as one row."""
    counts = _tds_counts(parse.structure)
    if not parse.tree:
        notice(f"{parse.place[0]} has no phrase trees, so L2SCA's measures are left empty", "trees")
    return [{**counts, **(l2sca_counts(parse.tree) if parse.tree else {"no tree": 1})}]


def _measures(counts: Counter[str], chosen: Sequence[str]) -> Row:
    """A ratio with nothing below the line is None."""
    lacking = COUNTS[2:] if counts["no tree"] else ()
    found: Row = {}
    for name in chosen:
        above, _, below = (RATIOS | _OF_TDS).get(name, name).partition("/")
        if above in lacking or below in lacking or (below and not counts[below]):
            found[name] = None
        else:
            found[name] = round(counts[above] / counts[below], 4) if below else counts[above]
    return found


def measure(
    answers: Iterable[Answer], by: str | None = None, chosen: Sequence[str] = MEASURES
) -> Iterator[Row]:
    """A row for each document, or for each value of a field. A group's has the interval of each
    ratio, as `MLS_low` and `MLS_high`, and the second of two has their differences."""
    documents = counted(answers, lambda answer: answer.found[0] if answer.found else {}, by)
    if by is None:
        yield from (a.fields(MEASURES) | _measures(counts, chosen) for a, counts in documents)
        return
    ratios = {name: ratio for name, ratio in (RATIOS | _OF_TDS).items() if name in chosen}
    groups = Groups(documents, by, ratios)
    estimates = groups.estimates() if ratios else repeat((dict[str, Row](), None))
    for (value, sums), (found, note) in zip(groups.sums.items(), estimates, strict=False):
        row = {title(by, MEASURES): value, **_measures(sums, chosen)}
        own = ((name, *figure) for name, figures in found.items() for figure in figures.items())
        more = {f"{name}_{end}": None if row[name] is None else v for name, end, v in own}
        yield row | ({"documents": sums["documents"], **more, "note": note} if ratios else {})


def by_measure(groups: Sequence[Row], chosen: Sequence[str]) -> Iterator[Row]:
    """The groups' rows for reading: one for each measure and group."""
    for name, row in product(chosen, groups):
        own = {key: row.get(f"{name}_{key}") for key in OF_AN_INTERVAL + OF_A_DIFFERENCE}
        yield {"measure": name} | dict([next(iter(row.items()))]) | {"value": row[name], **own}
