"""Syntactic complexity, by document or by a field."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import accumulate, chain

from ..core.errors import notice
from ..trees.structure import Structure
from ..trees.universal_tags import is_punctuation
from .l2sca import COUNTS, RATIOS, l2sca_counts
from .questions import Answer, by_document, field_value, no_such_field
from .sentence import CorpusSentence, Row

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


class Counting:
    """Gives a sentence's counts."""

    def __call__(self, sentence: CorpusSentence) -> list[Row]:
        parse, counts = sentence.parse, _tds_counts(sentence.parse.structure)
        if parse.tree:
            counts.update(l2sca_counts(parse.tree))
        else:
            counts["no tree"] = 1
            notice(
                f"{parse.place[0]} has no phrase trees, so L2SCA's measures are left empty", "trees"
            )
        return [dict(counts)]


def _measures(counts: Counter[str]) -> Row:
    """A ratio with nothing below the line is None."""
    lacking = COUNTS[2:] if counts["no tree"] else ()
    found: Row = {}
    for name in MEASURES:
        above, _, below = (RATIOS | _OF_TDS).get(name, name).partition("/")
        if above in lacking or below in lacking or (below and not counts[below]):
            found[name] = None
        else:
            found[name] = round(counts[above] / counts[below], 4) if below else counts[above]
    return found


def measure(answers: Iterable[Answer], by: str | None = None) -> Iterator[Row]:
    """A row for each document, or for each value of a field in the order of their first use."""
    groups: dict[object, Counter[str]] = {}
    first_row: Row = {}
    for own in by_document(answers):
        first, counts = next(own), Counter[str]()
        for answer in chain([first], own):
            counts.update(*answer.found)
        if by is None:
            yield first.fields(MEASURES) | _measures(counts)
        else:
            row = first.fields()
            groups.setdefault(field_value(row, by), Counter()).update(counts)
            first_row = first_row or row
    if by is not None and list(groups) == [None]:
        raise no_such_field(by, first_row)
    for value, counts in groups.items():
        yield {f"meta.{by}" if by in MEASURES else str(by): value, **_measures(counts)}
