"""The change that decided, and how sure the model was of each side of it."""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

from tds.syntax.probabilities import Probabilities
from tds.syntax.structure import Structure

from .changes import Bracket, Change, Text, head_name, quote


class Side(NamedTuple):
    """What one tree says on a point. `sure` is None if the model gives no probability."""

    text: Text
    sure: float | None
    is_lacking: bool = False


class Point(NamedTuple):
    """An attachment, a phrase or a tag, as the parser's tree has it and as ours does."""

    name: Text
    theirs: Side
    ours: Side

    @property
    def lead(self) -> float:
        """How much surer the model is of ours."""
        return (self.ours.sure or 0) - (self.theirs.sure or 0)


def _attachment(change: Change, structure: Structure, sure: Probabilities | None) -> Point:
    word, links = change.words[0], sure.of_attachments() if sure else None

    def side(head: object) -> Side:
        assert isinstance(head, int)
        odds = None if links is None else links.get((word, word if head < 0 else head), 0)
        if head < 0:
            return Side(("making it the sentence's head",), odds)
        return Side(("attaching it to ", head_name(structure, head)), odds)

    return Point(("Where ", change.text[1], " attaches"), *map(side, change.analyses[:2]))


def _tag(change: Change, sure: Probabilities | None) -> Point:
    tags = {tag: p for word, _, tag, p in sure.tags if word == change.words[0]} if sure else None
    sides = (
        Side((f"the tag {t}",), None if tags is None else tags.get(str(t), 0))
        for t in change.analyses[:2]
    )
    return Point(("The tag of ", change.text[1]), *sides)


def _phrases(change: Change, structure: Structure, sure: Probabilities | None) -> Iterator[Point]:
    """Two versions of a phrase, which share their words or their label and an edge; or one phrase,
    which the other tree lacks."""
    odds = sure.of_brackets() if sure else None

    def side(bracket: Bracket) -> Side:
        label, start, end = bracket
        text = f"the {_LABELS.get(label, 'phrase')} ({label}) ", quote(structure, start, end)
        return Side(text, None if odds is None else odds.get((start, end - 1, label), 0))

    dropped, added = (
        [m.bracket for m in change.brackets if m.is_ours == own] for own in (False, True)
    )
    paired: set[Bracket] = set()
    for old, new in product(dropped, added):
        if sum(a == b for a, b in zip(old, new, strict=True)) == 2:
            paired |= {old, new}
            where = f"Where a phrase {'ends' if old[1] == new[1] else 'starts'}"
            name = "What a phrase is" if old[0] != new[0] else where
            yield Point((name,), side(old), side(new))
    for bracket in (each for each in dropped + added if each not in paired):
        has = side(bracket)
        lacks = Side(("no such phrase",), None if has.sure is None else 1 - has.sure, True)
        yield Point(
            ("Whether this is a phrase",), *((lacks, has) if bracket in added else (has, lacks))
        )


_LABELS = {
    "NP": "noun phrase", "NML": "compound", "VP": "verb phrase", "S": "clause",
    "PP": "prepositional phrase", "SBAR": "subordinate clause", "ADJP": "adjective phrase",
    "ADVP": "adverb phrase", "PRN": "parenthesis", "QP": "quantity",
}  # fmt: skip
_MOST_PHRASES = 2


def _weight(point: Point) -> float:
    """Two versions of a phrase tell more than one that a tree lacks."""
    return -point.lead + 0.2 * (point.lead > 0.4) * (
        point.ours.is_lacking or point.theirs.is_lacking
    )


def points(change: Change, structure: Structure, sure: Probabilities | None) -> list[Point]:
    """Those of a change. Of its phrases only the ones are kept that speak most for ours."""
    if change.is_tag:
        return [_tag(change, sure)]
    own = [_attachment(change, structure, sure)] if change.liking else []
    phrases = sorted(_phrases(change, structure, sure), key=_weight)
    return sorted(own + phrases[:_MOST_PHRASES], key=_weight)


def deciding(
    gains: Sequence[int], shares: Sequence[float], every: Sequence[list[Point]], has_lead: bool
) -> int:
    """The place of the change that does most for the sentence's gain or loss. Among equals, and
    with no gold, it is the one that adds most to our lead. Where ours wins with none, it is the one
    of whose sides the model is most clearly for ours."""
    leads = shares if has_lead else [max((p.lead for p in own), default=-1) for own in every]
    return max(range(len(leads)), key=lambda place: (gains[place] * sum(gains), leads[place]))
